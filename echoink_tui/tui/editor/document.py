"""The text and its rows, in place of Textual's own.

Textual's document also ends lines at form feeds and other separators, which a save would turn
into line feeds, and its layout does work for every line of the note at each key.
"""

from bisect import bisect_right
from itertools import accumulate

from textual.document._document import Document, EditResult, Location, Selection
from textual.document._wrapped_document import WrappedDocument
from textual.geometry import Offset, clamp

from echoink_tui.tui.editor.highlight import Blocks
from echoink_tui.tui.editor.wrapping import breaks, cell_ends, count_cells, count_rows

_UNWRAPPED = 1 << 30


class NoteDocument(Document):
    """Also knows how many rows each line takes, and keeps that true through every edit."""

    def __init__(self, text: str) -> None:
        super().__init__("")
        self._lines = text.split("\n")
        self.width = _UNWRAPPED
        self.blocks = Blocks(self._lines)
        self._heights = [1] * len(self._lines)
        self._tops: list[int] | None = None

    @property
    def tops(self) -> list[int]:
        """The first row of each line, and at the end the number of all rows."""
        if self._tops is None:
            self._tops = list(accumulate(self._heights, initial=0))
        return self._tops

    def copy(self) -> "NoteDocument":
        twin = NoteDocument("")
        twin._lines[:], twin._heights, twin.width = self._lines, self._heights.copy(), self.width
        return twin

    def wrap(self, width: int) -> None:
        if width and width != self.width:
            self.width, self._tops = width, None
            self._heights = [count_rows(line, width) for line in self._lines]

    def breaks(self, row: int) -> list[int]:
        return breaks(self._lines[row], self.width) if self._heights[row] > 1 else []

    def line_at(self, y: int) -> tuple[int, int]:
        """The line that row `y` belongs to, and which of its rows that is."""
        y = clamp(y, 0, self.tops[-1] - 1)
        row = bisect_right(self.tops, y) - 1
        return row, y - self.tops[row]

    def section(self, row: int, number: int) -> tuple[int, int]:
        edges = [0, *self.breaks(row), len(self._lines[row])]
        number %= len(edges) - 1
        return edges[number], edges[number + 1]

    def replace_range(self, start: Location, end: Location, text: str) -> EditResult:
        (top, left), (bottom, right) = sorted((start, end))
        if bottom >= len(self._lines):
            (top, left), (bottom, right) = min((top, left), self.end), self.end
        replaced = self.get_text_range((top, left), (bottom, right))
        lines = (self._lines[top][:left] + text).split("\n")
        ending = (top + len(lines) - 1, len(lines[-1]))
        lines[-1] += self._lines[bottom][right:]
        self.blocks.replacing(top, self._lines[top : bottom + 1], lines)
        self._lines[top : bottom + 1] = lines
        heights = [count_rows(line, self.width) for line in lines]
        if heights != self._heights[top : bottom + 1]:
            self._heights[top : bottom + 1], self._tops = heights, None
        return EditResult(ending, replaced)

    def get_index_from_location(self, location: Location) -> int:
        row, column = location
        return sum(map(len, self._lines[:row])) + row + column


def selection_in(text: str, start: int, end: int) -> Selection:
    return Selection(
        *((text.count("\n", 0, at), at - text.rfind("\n", 0, at) - 1) for at in (start, end))
    )


class NoteLayout(WrappedDocument):
    """Answers what Textual's cursor movement asks, from the document's own rows."""

    def __init__(self, document: NoteDocument) -> None:
        self.document = self._note = document

    @property
    def height(self) -> int:
        return self._note.tops[-1]

    def wrap(self, width: int, tab_width: int | None = None) -> None:
        self._note.wrap(width)

    def wrap_range(self, start: Location, old_end: Location, new_end: Location) -> None:
        """The document has done it already."""

    def get_offsets(self, line_index: int) -> list[int]:
        return self._note.breaks(line_index)

    def get_sections(self, line_index: int) -> list[str]:
        line, offsets = self._note[line_index], self.get_offsets(line_index)
        return [line[a:b] for a, b in zip([0, *offsets], [*offsets, len(line)], strict=True)]

    def get_target_document_column(self, line_index: int, x_offset: int, y_offset: int) -> int:
        line = self._note[line_index]
        start, end = self._note.section(line_index, y_offset)
        column = start + bisect_right(cell_ends(line[start:end]), x_offset)
        return min(column, end - (end < len(line)))

    def offset_to_location(self, offset: Offset) -> Location:
        row, section = self._note.line_at(offset.y)
        return row, self.get_target_document_column(row, max(offset.x, 0), section)

    def location_to_offset(self, location: Location) -> Offset:
        row, column = min(location, self._note.end)
        section = bisect_right(self._note.breaks(row), column)
        start, _end = self._note.section(row, section)
        return Offset(count_cells(self._note[row][start:column]), self._note.tops[row] + section)
