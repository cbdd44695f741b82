"""A view of one Markdown text, such as a note."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from textual.message import Message

from echoink_tui.i18n import _
from echoink_tui.tui.markdown.document import Block, Position, Section
from echoink_tui.tui.markdown.layout import Options
from echoink_tui.tui.markdown.lines import Line, Link, Span
from echoink_tui.tui.markdown.links import LinkedView
from echoink_tui.tui.markdown.properties import property_lines
from echoink_tui.tui.markdown.selection import unpack
from echoink_tui.tui.markdown.text import MarkdownText
from echoink_tui.tui.markdown.tree import parse

_BODY = 1
_DEEPEST_EMBED = 3
_EMBEDDED_LINES, _EMBEDDED_CHARACTERS = 300, 60_000
_UNDERLINE = re.compile(r"^ {0,3}(?:=+|-+)\s*$", re.MULTILINE)


class MarkdownView(LinkedView):
    @dataclass
    class LinkFollowed(Message):
        link: Link
        line: int
        """Of the file; 0 in the header or footer."""

    def __init__(
        self,
        embed: Callable[[str], str | None] | None = None,
        is_broken: Callable[[str], bool] | None = None,
        *,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        """`embed` gives the Markdown that an embed stands for, or None to leave it a link."""
        super().__init__(id=id, classes=classes)
        self._read_embedded, self._is_broken = embed, is_broken
        self._body = MarkdownText()
        self._first_line = 1
        self._wanted_line: tuple[int, bool] | None = None

    def show(
        self,
        text: str | MarkdownText,
        *,
        first_line: int = 1,
        header: str = "",
        properties: Mapping[str, str] | None = None,
        footer: str = "",
        keep_position: bool = False,
    ) -> None:
        """`text` starts at `first_line` of its file. `header` and `footer` are Markdown too.

        A long text is best made a `MarkdownText` on a thread.
        """
        options = self._options(())
        self._body = MarkdownText(text) if isinstance(text, str) else text
        self._body.options, self._first_line = options, first_line
        head, foot = MarkdownText(header, options).blocks, MarkdownText(footer, options).blocks
        if properties:
            head = [*head, Block(partial(property_lines, properties, options))]
        self.document.sections = [Section(head), Section(self._body.blocks), Section(foot)]
        self.document.sections.append(Section([Block(lambda _width: [Line()])]))
        if not keep_position:
            self.top, self.cursor, self.found, self._wanted_line = Position(0), None, None, None
        self.redraw()

    @property
    def top_line(self) -> int:
        """The line of the file at the top of the view; 0 while the header shows."""
        if self.top.section < _BODY or not self.rows or not self._body.chunks:
            return 0
        if self.top.section > _BODY:
            return self._first_line + self._body.chunks[-1].start.line
        start = self._body.chunks[self.top.block].start
        return self._first_line + start.line + max(self.rows[0][1].source, 0)

    @property
    def selected_lines(self) -> tuple[int, int]:
        """The first and last line of the file; zeros unless both ends are in the text itself."""
        ends = [unpack(end.y) for end in self.text_selection or () if end]
        if [end.section for end in ends] != [_BODY, _BODY]:
            return 0, 0
        return self._line_at(ends[0]), self._line_at(ends[1])

    def scroll_to_line(self, line: int, highlight: bool = True) -> None:
        """Show a line of the file, counted from 1. With no highlight it goes to the very top."""
        self.found = None
        self._wanted_line = None if self.rows else (line, highlight)
        wanted = line - self._first_line
        above = [i for i, chunk in enumerate(self._body.chunks) if chunk.start.line <= wanted]
        if not above:
            self.go_to(Position(0))
            return
        index = above[-1]
        wanted -= self._body.chunks[index].start.line
        lines = self.document.lines(self.document.sections[_BODY], self._body.blocks[index])
        source = max((x.source for x in lines if x.source <= wanted), default=0)
        hits = [Position(_BODY, index, i) for i, x in enumerate(lines) if x.source == source]
        if hits and highlight:
            self.found = hits[0], hits[-1]
        self.go_to(hits[0] if hits else Position(_BODY, index), 2 if highlight else 0)

    def scroll_to_heading(self, heading: str, highlight: bool = True) -> bool:
        """Case and punctuation are ignored, so `#my-heading` finds "My heading"."""
        for chunk in self._body.chunks:
            if chunk.start.kind == "heading" or _UNDERLINE.search(chunk.text):
                for node in parse(chunk.text, chunk.start.line):
                    if node.kind == "Heading" and _letters(node.text) == _letters(heading):
                        self.scroll_to_line(self._first_line + node.line, highlight)
                        return True
        return False

    def redrawn(self) -> None:
        # A line that was asked for before the view had a width.
        if self._wanted_line and self.rows:
            self.scroll_to_line(*self._wanted_line)

    def follow(self, position: Position, link: Link) -> None:
        line = self._line_at(position) if position.section == _BODY else 0
        self.post_message(self.LinkFollowed(link, line))

    def _line_at(self, position: Position) -> int:
        found, line = next(self.document.rows_from(position))
        return self._first_line + self._body.chunks[found.block].start.line + max(line.source, 0)

    def _options(self, outer: tuple[str, ...]) -> Options:
        embed = partial(self._embedded, outer) if self._read_embedded else None
        return Options(is_broken=self._is_broken, embed=embed, hides_comments=True)

    def _embedded(self, outer: tuple[str, ...], target: str, width: int) -> list[Line] | None:
        if not self._read_embedded or target in outer or len(outer) >= _DEEPEST_EMBED:
            return None
        if (text := self._read_embedded(target)) is None:
            return None
        blocks = MarkdownText(text[:_EMBEDDED_CHARACTERS], self._options((*outer, target))).blocks
        every_line = chain.from_iterable(block.lines(width) for block in blocks)
        lines = list(islice(every_line, _EMBEDDED_LINES))
        if len(text) > _EMBEDDED_CHARACTERS or next(every_line, None):
            lines.append(
                Line([Span(_("Open the note for the rest"), "link", Link(target, "wiki"))])
            )
        return lines[1:] if lines and not lines[0].text else lines


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text.strip()
