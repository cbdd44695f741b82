"""A parsed note. Parsing never fails and touches no file."""

import re
from dataclasses import dataclass
from typing import Any

from echoink_tui.plaintext import shortened
from echoink_tui.vault.body import TAG_NAME, Block, Body, Heading
from echoink_tui.vault.links import Link
from echoink_tui.vault.names import name_of
from echoink_tui.vault.properties import Frontmatter, body_start, read_frontmatter
from echoink_tui.vault.prose import first_prose, strip_markup
from echoink_tui.vault.resolve import find_heading

_SUMMARY_KEYS = ("summary", "摘要", "description", "描述")
_SUMMARY_LENGTH = 96
_LONE_CR = re.compile(r"\r(?!\n)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")


@dataclass(frozen=True)
class Note:
    """Lines count from 1. Offsets are into `text`, which keeps its BOM and CRLF.

    A lone CR ends a line too, and stands in `text` as LF: edit the file's own text, not this.
    """

    text: str
    frontmatter: Frontmatter
    links: tuple[Link, ...]
    """Links and embeds in order, those in properties first."""
    headings: tuple[Heading, ...]
    blocks: tuple[Block, ...]
    tags: tuple[str, ...]
    """Without `#`, each once."""
    possible_tags: tuple[str, ...]
    """`tags`, and whatever else was meant as one, as in broken YAML. Privacy goes by these."""

    @property
    def properties(self) -> dict[str, Any]:
        return self.frontmatter.values

    @property
    def aliases(self) -> list[str]:
        return self.frontmatter.strings("aliases")

    @property
    def body(self) -> str:
        return self.text[self.frontmatter.end :]

    @property
    def body_line(self) -> int:
        return self.text.count("\n", 0, self.frontmatter.end) + 1

    def title(self, path: str) -> str:
        """The first heading if it is a top-level one, else the file's name."""
        opening = self.headings[0] if self.headings else None
        return (opening and opening.level == 1 and strip_markup(opening.text)) or name_of(path)

    def summary(self) -> str:
        stated = (text for key in _SUMMARY_KEYS for text in self.frontmatter.strings(key))
        summary = strip_markup(next(stated, "")) or first_prose(self.body)
        return shortened(summary, _SUMMARY_LENGTH)

    def lines_of(self, anchor: str) -> range | None:
        """The lines that `Heading`, `Heading#Sub` or `^block` stands for."""
        if anchor.startswith("^"):
            block = next((b for b in self.blocks if b.id.lower() == anchor[1:].lower()), None)
            return self._block_lines(block) if block else None
        index = find_heading([(heading.text, heading.level) for heading in self.headings], anchor)
        if index is None:
            return None
        heading = self.headings[index]
        after = (other.line for other in self.headings[index + 1 :] if other.level <= heading.level)
        return range(heading.line, next(after, self.text.count("\n") + 2))

    def excerpt(self, anchor: str) -> str | None:
        """What an embed of the anchor shows: the whole body for an empty one."""
        if not anchor:
            return self.body
        if lines := self.lines_of(anchor):
            return "\n".join(self.text.split("\n")[lines.start - 1 : lines.stop - 1])
        return None

    def _block_lines(self, block: Block) -> range:
        lines = ["", *self.text.split("\n")]
        first = last = block.line
        if lines[last].lstrip().startswith("^"):  # on its own line, after a list, quote or table
            while first > self.body_line and (first == block.line or not lines[first].strip()):
                first = last = first - 1
        headings = {heading.line for heading in self.headings}
        while first > self.body_line and lines[first - 1].strip() and first - 1 not in headings:
            if last == block.line and _LIST_ITEM.match(lines[first]):
                break
            first -= 1
        return range(first, last + 1)


def parse_links(text: str) -> list[Link]:
    """Those of `parse_note`, for less."""
    text = _LONE_CR.sub("\n", text)
    start = body_start(text)
    header = read_frontmatter(text).links if "[" in text[:start] else ()
    return [*header, *Body(text, start).links()]


def parse_note(text: str) -> Note:
    text = _LONE_CR.sub("\n", text) if "\r" in text else text
    frontmatter = read_frontmatter(text)
    body = Body(text, frontmatter.end)
    stated = [tag.removeprefix("#") for tag in frontmatter.strings("tags")]
    written = list(body.tags())
    tags = [tag for tag in stated if TAG_NAME.fullmatch(tag)]
    tags += [tag for tag, counts in written if counts]
    possible = (*tags, *frontmatter.tag_words, *(tag for tag, _counts in written))
    return Note(
        text,
        frontmatter,
        (*frontmatter.links, *body.links()),
        tuple(body.headings()),
        tuple(body.blocks()),
        tuple(dict.fromkeys(tags)),
        tuple(dict.fromkeys(tag for tag in possible if tag != "-")),
    )
