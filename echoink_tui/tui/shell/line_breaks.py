"""Lets Textual's labels and text areas break Chinese between characters.

Both break only at spaces, so a sentence after a Latin word would move to the next line whole.
Each finds its words by one pattern, which is private.
"""

import re

import rich._wrap
import textual._wrap

from echoink_tui.tui.markdown.lines import NEVER_FIRST, NEVER_LAST

_UNSPACED = r"\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60\U00020000-\U0003ffff"
_MODIFIERS = r"\u3099\u309a\ufe00-\ufe0f"


def break_between_characters() -> None:
    closing, opening = (re.escape("".join(marks)) for marks in (NEVER_FIRST, NEVER_LAST))
    word = rf"\S(?:(?<![{_UNSPACED}])[^\s{_UNSPACED}]+|[{closing}{_MODIFIERS}]|(?<=[{opening}])\S)*"
    rich._wrap.re_word = re.compile(rf"\s*{word}\s*")
    textual._wrap.re_chunk = re.compile(rf"{word}\s*|\s+")
