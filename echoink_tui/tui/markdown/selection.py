"""Textual's text selection, over a document whose heights are only guessed.

Textual knows a selection's ends by the offsets that a widget puts on its lines. Ours hold a packed
`Position` in place of a row number, so a selection stays on its text while blocks are measured.
"""

from textual.geometry import Offset
from textual.selection import Selection

from echoink_tui.tui.markdown.document import Document, Position
from echoink_tui.tui.markdown.lines import Line

_BASE = 1 << 24


def pack(position: Position) -> int:
    return (position.section * _BASE + position.block) * _BASE + position.line


def unpack(y: int) -> Position:
    return Position(y // _BASE**2, y // _BASE % _BASE, y % _BASE)


def selected_range(
    selection: Selection, position: Position, line: Line, inset: int
) -> tuple[int, int] | None:
    """Which characters of `line` are selected, leaving its margin out."""
    y = pack(position)
    start, end = selection.start or Offset(0, 0), selection.end
    if y < start.y or (end is not None and y > end.y):
        return None
    margin = sum([len(span.text) for span in line.margin])
    low = max(margin, start.x - inset if y == start.y else 0)
    return low, max(low, end.x - inset if end is not None and y == end.y else len(line.text))


def selected_text(document: Document, selection: Selection, inset: int) -> str:
    """Wrapped lines are joined again, so that copied code and prose are as they were written."""
    pieces: list[str] = []
    for position, line in document.rows_from(unpack(selection.start.y if selection.start else 0)):
        span = selected_range(selection, position, line, inset)
        if span is None:
            break
        pieces += [line.joiner, line.text[span[0] : span[1]]]
    return "".join(pieces[1:]).strip("\n")
