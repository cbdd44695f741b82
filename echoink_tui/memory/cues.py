"""The words by which a message asks for something to be remembered."""

import re

from echoink_tui.harness.commands import split_command

_START = r"(?:^|(?<=[.!?,;]\s)|(?<=[。！？，；]))[ \t]*"
_CUE = re.compile(
    rf"(?im){_START}(?:(?:please |also |and )*(?:remember|keep in mind|don['’]t forget|note that)\b"
    r"(?!\s+(?:when|what|how|where|who|why)\b)(?:\s+that\b)?[\s:,]*"
    r"|(?:请|帮我|你要|麻烦)*(?:记住|记一下|别忘了)[\s:：,，]*"
    r"|(?=from now on\b|从现在起|以后都|(?:preference|decision|constraint|rule|lesson|to-?do"
    r"|偏好|决定|约束|规则|教训|待办)\s*[:：]))(?P<said>.+)"
)
_LOOKED_AT = 12_000


def cued(message: str) -> list[str]:
    """What follows each cue, to the end of its line."""
    message = (split_command(message) or ("", message))[1]
    return [cue["said"].strip() for cue in _CUE.finditer(message[:_LOOKED_AT])]
