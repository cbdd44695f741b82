"""Turns a line into the strip that Textual shows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual.strip import Strip

from echoink_tui.tui.markdown.lines import Line, Link, Span
from echoink_tui.tui.markdown.palette import Palette


class Marks(NamedTuple):
    """What the view lays over a line."""

    cursor: Link | None = None
    found: bool = False
    selected: tuple[int, int] | None = None
    """Characters of the line's text."""


def paint(line: Line, marks: Marks, palette: Palette, inset: int, width: int) -> Strip:
    """A strip of `width` cells, of which `inset` on each side stay empty."""
    fill = f"{line.fill} found" if marks.found else line.fill
    spans = [*line.margin, *line.spans]
    if fill or marks.cursor:
        spans[len(line.margin) :] = [
            Span(text, f"{fill} {roles}{' cursor' if link and link == marks.cursor else ''}")
            for text, roles, link in line.spans
        ]
    if marks.selected:
        spans = list(_select(spans, *marks.selected))
    edge = Segment(" " * inset, palette[""])
    segments = [Segment(text, palette[roles]) for text, roles, _link in spans if text]
    spare = width - 2 * inset - cell_len("".join([segment.text for segment in segments]))
    if spare < 0:
        return Strip([edge, *segments]).adjust_cell_length(width, palette[""])
    return Strip([edge, *segments, Segment(" " * spare, palette[fill]), edge], width)


def link_at(line: Line, cell: int) -> Link | None:
    for text, _roles, link in (*line.margin, *line.spans):
        if 0 <= cell < cell_len(text):
            return link
        cell -= cell_len(text)
    return None


def _select(spans: Sequence[Span], start: int, end: int) -> Iterator[Span]:
    for text, roles, _link in spans:
        low, high = max(start, 0), max(end, 0)
        yield Span(text[:low], roles)
        yield Span(text[low:high], f"{roles} selected")
        yield Span(text[high:], roles)
        start, end = start - len(text), end - len(text)
