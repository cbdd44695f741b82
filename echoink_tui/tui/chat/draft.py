"""What a draft is, apart from the widget that edits it: its mode, and its folded pastes."""

import re
from typing import Literal

from echoink_tui.i18n import _

DraftMode = Literal["message", "shell", "instruction"]

FOLD_FROM = 8_000
_FOLDED = re.compile(r"⟦(\d+): [^⟦⟧\n]*⟧")


def mode_of(text: str, first_was_typed: bool) -> DraftMode:
    """`![[embed]]`, `#tag` and anything pasted, such as a heading, are ordinary messages."""
    if first_was_typed and text.startswith("!") and not text.startswith("!["):
        return "shell"
    if first_was_typed and text.startswith("# ") and "\n" not in text:
        return "instruction"
    return "message"


class Pastes:
    """A long text stands in the editor as a short token, so typing beside it stays fast."""

    def __init__(self) -> None:
        self._texts: list[str] = []

    def folded(self, text: str) -> str:
        if len(text) < FOLD_FROM:
            return text
        self._texts.append(text)
        size = _("{count:,} pasted characters").format(count=len(text))
        return f"⟦{len(self._texts)}: {size}⟧"

    def unfolded(self, text: str) -> str:
        def whole(token: re.Match[str]) -> str:
            number = int(token[1])
            return self._texts[number - 1] if 0 < number <= len(self._texts) else token[0]

        return _FOLDED.sub(whole, text) if self._texts else text
