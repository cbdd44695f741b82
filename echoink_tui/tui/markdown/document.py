"""A long document of which only the blocks that are looked at are ever laid out."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from echoink_tui.tui.markdown.lines import Line

_BLOCKS_KEPT = 400


class Block:
    """Content that is laid out as one piece. When the content changes, so does the block."""

    __slots__ = ("_draw", "_lines", "height", "width")

    def __init__(self, draw: Callable[[int], Sequence[Line]], height: int = 1) -> None:
        self._draw = draw
        self._lines: Sequence[Line] = ()
        self.height = height
        """A guess until the block is laid out."""
        self.width = 0
        """That it is laid out for, or 0."""

    def lines(self, width: int) -> Sequence[Line]:
        if width != self.width:
            self._lines, self.width = self._draw(width), width
            self.height = len(self._lines)
        return self._lines

    def forget(self) -> None:
        self._lines, self.width = (), 0


class Section:
    """A run of blocks, such as a turn. A subclass builds its own when they are first needed."""

    def __init__(self, blocks: Sequence[Block] = (), height: int | None = None) -> None:
        self._blocks = blocks
        self._height = height

    @property
    def blocks(self) -> Sequence[Block]:
        return self._blocks

    @property
    def height(self) -> int:
        if self._height is None:
            self._height = sum([block.height for block in self.blocks])
        return self._height

    def remeasure(self) -> None:
        self._height = None


class Position(NamedTuple):
    """Names a line whatever the heights of the blocks above it turn out to be."""

    section: int
    block: int = 0
    line: int = 0


Row = tuple[Position, Line]


class Document:
    def __init__(self) -> None:
        self.sections: list[Section] = []
        self.width = 80
        self._laid_out: deque[Block] = deque()

    @property
    def height(self) -> int:
        return sum([section.height for section in self.sections])

    @property
    def end(self) -> Position:
        """Just past the last line."""
        return Position(len(self.sections))

    def lines(self, section: Section, block: Block) -> Sequence[Line]:
        if block.width != self.width:
            section.remeasure()
            self._laid_out.append(block)
            if len(self._laid_out) > _BLOCKS_KEPT:
                self._laid_out.popleft().forget()
        return block.lines(self.width)

    def forget_layout(self) -> None:
        """A laid-out block keeps its whole text alive, also when its section has gone."""
        while self._laid_out:
            self._laid_out.pop().forget()

    def rows_from(self, start: Position) -> Iterator[Row]:
        first_block, first_line = start.block, start.line
        for at_section in range(start.section, len(self.sections)):
            section = self.sections[at_section]
            blocks = section.blocks
            for at_block in range(first_block, len(blocks)):
                lines = self.lines(section, blocks[at_block])
                for at_line in range(first_line, len(lines)):
                    yield Position(at_section, at_block, at_line), lines[at_line]
                first_line = 0
            first_block = first_line = 0

    def rows_before(self, end: Position) -> Iterator[Row]:
        """Upwards from the line above `end`."""
        for at_section in range(min(end.section, len(self.sections) - 1), -1, -1):
            section = self.sections[at_section]
            blocks = section.blocks
            count = end.block + 1 if at_section == end.section else len(blocks)
            for at_block in range(min(count, len(blocks)) - 1, -1, -1):
                lines = self.lines(section, blocks[at_block])
                above = end.line if (at_section, at_block) == end[:2] else len(lines)
                for at_line in range(min(above, len(lines)) - 1, -1, -1):
                    yield Position(at_section, at_block, at_line), lines[at_line]

    def block_at(self, position: Position) -> Block | None:
        blocks = self.sections[position.section].blocks if position < self.end else ()
        return blocks[position.block] if position.block < len(blocks) else None

    def offset_of(self, position: Position) -> int:
        """About how many lines are above `position`."""
        above = sum([section.height for section in self.sections[: position.section]])
        blocks = self.sections[position.section].blocks if position < self.end else ()
        return above + sum([block.height for block in blocks[: position.block]]) + position.line

    def position_at(self, offset: int) -> Position:
        """The line about `offset` lines down."""
        for at_section, section in enumerate(self.sections):
            if offset < section.height:
                for at_block, block in enumerate(section.blocks):
                    if offset < block.height:
                        return Position(at_section, at_block, offset)
                    offset -= block.height
                return Position(at_section + 1)
            offset -= section.height
        return self.end
