"""Puts pieces side by side on the lines of a board."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from echoink_tui.tui.registry import Done
from echoink_tui.tui.shell.segments import Piece, piece, width_of

Line = list[Piece]

RULE = "$foreground 15%"


def spread(left: Piece, right: Sequence[Piece], width: int, fill: str = " ") -> Line:
    """`right` ends at the edge, and `left` is cut to leave it room."""
    room = width - width_of(right) - 1
    left = replace(left, content=left.content.truncate(max(room, 1), ellipsis=True))
    between = " " + fill * (room - left.content.cell_length)
    return [left, piece(between[:-1] + " " if right else between, RULE), *right]


def heading(title: str, width: int, *right: Piece, run: Callable[[], Done] | None = None) -> Line:
    return spread(piece(title, "bold", run), right, width, "─")


def beside(left: Iterable[Line], right: Iterable[Line], column: int) -> Iterator[Line]:
    """`right` starts at `column`."""
    for first, second in zip_longest(left, right):
        yield [*(first or ()), piece(" " * (column - width_of(first or ()))), *(second or ())]
