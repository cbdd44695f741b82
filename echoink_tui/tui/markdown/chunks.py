"""Cuts Markdown into small chunks that can each be laid out alone.

Where a chunk starts depends only on the text up to the end of its first line. So text that grows
is cut again only from its last chunks on, and comes out as if it had arrived whole.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_LINE = re.compile(r"[^\n]{0,8191}\n|[^\n]{1,8192}")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r"#{1,6}(?:\s|$)")
_ITEM = re.compile(r"(?:[-*+]|(\d{1,9})[.)])[ \t]+\S")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+\r?\n")
_CLOSERS = {"<!--": "-->", "%%": "%%", "$$": "$$"}
# A long stretch is cut anyway, where it does least harm, so that no chunk is slow to lay out.
_LONG_LINES, _MOST_LINES, _MOST_CHARACTERS = 60, 200, 16_000


class Start(NamedTuple):
    """Where a chunk starts, and all that it needs to know of the text before it."""

    offset: int = 0
    line: int = 0
    kind: Literal["text", "heading", "item", "fence"] = "text"
    spaced: bool = False
    """A blank row goes above it."""
    number: int | None = None
    """Of an item in a numbered list, whatever number the writer gave it."""
    lead: str = ""
    """The opening of the fence or table that it continues."""


class Chunk(NamedTuple):
    start: Start
    text: str
    is_open: bool = False
    """A fence whose end has not come yet."""


def split(text: str, start: Start) -> Iterator[Chunk]:
    """The chunks of `text` from `start` on."""
    start = start if start.offset else Start()
    cutter = _Cutter(start, mid_line=start.offset > 0 and text[start.offset - 1] != "\n")
    for found in _LINE.finditer(text, start.offset):
        if cutter.take(found[0], found.start()):
            if found.start():
                yield Chunk(start, text[start.offset : found.start()])
            start = cutter.start
    if rest := text[start.offset :]:
        yield Chunk(start, rest, bool(cutter.fence))


class _Cutter:
    def __init__(self, start: Start, mid_line: bool) -> None:
        self._line = start.line
        self._after_blank = start.offset == 0
        self._mid_line = mid_line
        self._resumed = start.offset > 0
        self._previous = ""
        self._begin(start)

    def _begin(self, start: Start) -> None:
        self.start = start
        self._lead = start.lead
        opening = _FENCE.match(start.lead)
        self.fence = opening[1] if opening else ""
        self._closer = ""
        self._rows = 0

    def take(self, row: str, offset: int) -> bool:
        """Read one line, and say whether it starts a chunk."""
        is_blank = row.isspace() and not self._mid_line
        stays = self._resumed or (is_blank and self._rows < _MOST_LINES)
        start = None if stays else self._cut_before(row, offset)
        if start:
            self._begin(start)
        self._resumed = False
        self._rows += 1
        if not is_blank and not self._mid_line:
            self._follow(row)
        self._after_blank, self._previous = is_blank, row
        self._mid_line = row[-1] != "\n"
        self._line += not self._mid_line
        return start is not None

    def _follow(self, row: str) -> None:
        """Keep track of the fence, comment or table that is open."""
        if self.fence:
            mark = row.strip()
            if mark.startswith(self.fence) and not mark.strip(mark[0]) and _FENCE.match(row):
                self.fence = self._lead = ""
        elif self._closer:
            self._closer = "" if self._closer in row else self._closer
        elif self.start.kind != "item" and (opening := _FENCE.match(row)):
            self.fence, self._lead = opening[1], row
        elif self._after_blank and self._rows > 1:
            self._lead = ""
        elif "|" in self._previous and self._rows > 1 and _TABLE_RULE.fullmatch(row):
            self._lead = self._previous + row
        elif self._rows == 1 and row[0] in "<%$":
            for opener, closer in _CLOSERS.items():
                if row.startswith(opener) and closer not in row[len(opener) :]:
                    self._closer = closer

    def _cut_before(self, row: str, offset: int) -> Start | None:
        current, line = self.start, self._line
        at_edge = row[0] not in " \t" and not self._mid_line
        too_long = self._rows >= _MOST_LINES or offset - current.offset >= _MOST_CHARACTERS
        if self.fence:
            if too_long or (self._rows >= _LONG_LINES and at_edge and self._after_blank):
                return Start(offset, line, "fence", lead=self._lead)
            return None
        if at_edge and not self._closer:
            ended = self._after_blank or current.kind in ("heading", "fence")
            if item := _ITEM.match(row):
                if current.kind == "item":
                    continues = item[1] and current.number is not None
                    number = (current.number or 0) + 1 if continues else _number(item)
                    return Start(offset, line, "item", self._after_blank, number)
                if ended or item[1] in (None, "1"):
                    return Start(offset, line, "item", True, _number(item))
            if (kind := _kind(row)) != "text" or ended:
                return Start(offset, line, kind, True)
        if too_long or (self._rows >= _LONG_LINES and at_edge and row[0] not in "|>"):
            return Start(offset, line, spaced=self._after_blank, lead=self._lead)
        return None


def _number(item: re.Match[str]) -> int | None:
    return int(item[1]) if item[1] else None


def _kind(row: str) -> Literal["text", "heading", "fence"]:
    return "heading" if _HEADING.match(row) else "fence" if _FENCE.match(row) else "text"
