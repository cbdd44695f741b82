"""Markdown text, whole or still growing, as the blocks of a document."""

import re
from functools import partial

from echoink_tui.tui.markdown.chunks import Chunk, Start, split
from echoink_tui.tui.markdown.document import Block
from echoink_tui.tui.markdown.layout import Options, lay_out
from echoink_tui.tui.markdown.lines import Line

_DEFINITION = re.compile(r"^\[(?!\^)[^\]\n]{1,200}\]: +\S+ *(?:[\"'(].*)?\r?\n", re.MULTILINE)
_USUAL_WIDTH = 90


def guess_height(text: str) -> int:
    return text.count("\n") + len(text) // _USUAL_WIDTH + (not text.endswith("\n"))


class MarkdownText:
    def __init__(self, text: str = "", options: Options | None = None) -> None:
        self.chunks: list[Chunk] = []
        self.blocks: list[Block] = []
        self.options = options or Options()
        self._text = ""
        self._definitions: dict[int, list[str]] = {}
        self.update(text)

    def update(self, text: str) -> None:
        """Take the whole new text. The blocks that it leaves unchanged stay laid out."""
        if text is self._text:
            return
        # The last chunk may start with half a line, which can yet turn out to continue the other.
        kept = max(len(self.chunks) - 2, 0) if text.startswith(self._text) else 0
        start = self.chunks[kept].start if kept else Start()
        earlier = dict(zip(self.chunks[kept:], self.blocks[kept:], strict=True))
        self._text = text
        self.chunks[kept:] = chunks = list(split(text, start))
        self.blocks[kept:] = [
            earlier.get(chunk) or Block(partial(self._draw, chunk), guess_height(chunk.text))
            for chunk in chunks
        ]
        self._collect_definitions(kept)

    def lines(self, width: int) -> list[Line]:
        return [line for block in self.blocks for line in block.lines(width)]

    def _collect_definitions(self, first_new: int) -> None:
        found = {index: rows for index, rows in self._definitions.items() if index < first_new}
        for index, chunk in enumerate(self.chunks[first_new:], first_new):
            if "]: " in chunk.text and chunk.start.kind != "fence":
                found[index] = _DEFINITION.findall(chunk.text)
        if [*filter(None, found.values())] != [*filter(None, self._definitions.values())]:
            for block in self.blocks:
                block.forget()
        self._definitions = found

    def _draw(self, chunk: Chunk, width: int) -> list[Line]:
        wanted = chunk.text.lower() if self._definitions else ""
        definitions = [
            row
            for rows in self._definitions.values()
            for row in rows
            if row[: row.index("]") + 1].lower() in wanted
        ]
        return lay_out(chunk, width, self.options, "".join(definitions))
