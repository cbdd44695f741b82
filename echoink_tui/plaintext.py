"""Text from notes and agents as mere text: it acts on no terminal and is read as no markup."""

import re
import unicodedata

_STRING_START = r"(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])"
# Bounded, so that an escape which is never closed cannot swallow the rest of an answer.
_STRING_BODY = r"[^\x07\x1b\x90\x98\x9c-\x9f\n]{0,4096}"
_CONTROL_START = r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}"
_UNSAFE = re.compile(
    rf"{_STRING_START}{_STRING_BODY}(?:\x07|\x1b\\|\x9c)|{_CONTROL_START}[@-~]|\x1b[0-~]"
    # Other controls, overrides of the text's direction, and halves of surrogate pairs.
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_UNFINISHED = re.compile(rf"(?:{_STRING_START}{_STRING_BODY}\x1b?|{_CONTROL_START}|\x1b)\Z")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|#&~$^]|(?<=[=%])[=%]")


def plain(text: str) -> str:
    """`text` without escape sequences or control characters, apart from newline and tab."""
    return text if text.isprintable() else _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    """`plain` text for a title or a label."""
    return " ".join(plain(text).split())


def literal(text: str) -> str:
    """`one_line` text that Markdown shows as it is."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def fence_for(code: str, shortest: int = 3) -> str:
    """More backticks than any run of them in `code`."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def folded(text: str) -> str:
    """For comparing words, whatever their case, width or Unicode form."""
    return unicodedata.normalize("NFKC", text).casefold()


class PlainStream:
    """`plain` for text that comes in chunks, which may split an escape sequence."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, chunk: str) -> str:
        text, self._held = self._held + chunk, ""
        if not text.isprintable() and (unfinished := _UNFINISHED.search(text)):
            text, self._held = text[: unfinished.start()], unfinished[0]
        return plain(text)

    def finish(self) -> str:
        held, self._held = self._held, ""
        return plain(held)
