"""Finds the links, tags, headings and blocks of a note's Markdown, as Obsidian does."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

from echoink_tui.vault.links import WIKILINK, Link, Span, markdown_link, wikilink

TAG_NAME = re.compile(
    r"""[^\s'!"#$%&()*+,.:;<=>?@^`{|}~\[\]\\\x00-\x1f\u2000-\u200c\u200e-\u206f\u2e00-\u2e7f"""
    r"\u3001-\u3003\u3008-\u3011！（），：；？]+"
)
_TAG = re.compile(rf"#(?:(?<![^\s*~>\ufeff]#)|(?<=\\\[#))({TAG_NAME.pattern})")
_BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)([A-Za-z0-9-]+)[ \t\r]*$", re.MULTILINE)
_ATX_MARKS = re.compile(r"^#{1,6}(?:[ \t]+|$)|(?<![ \t])[ \t]++#++$")
_VERBATIM = frozenset(("Code", "InlineMath", "DisplayMath", "InlineHtml", "Html"))


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    """As written, markup included."""
    level: int
    line: int
    start: int


@dataclass(frozen=True, slots=True)
class Block:
    id: str
    line: int


class _Spans:
    """Stretches of text, given in order, that don't overlap."""

    def __init__(self, spans: list[Span]) -> None:
        self._edges = [edge for span in spans for edge in span]

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1


class Body:
    def __init__(self, text: str, start: int) -> None:
        self._text, self._start = text, start
        self._headings: list[tuple[Span, int]] = []
        self._markdown_links: list[Span] = []
        self._verbatim = _Spans(self._read_structure())
        self._comments, self._hidden = self._find_comments()

    def headings(self) -> Iterator[Heading]:
        for (start, end), level in self._headings:
            if start not in self._hidden:
                *above, last = self._text[start:end].strip().split("\n")
                text = " ".join(map(str.strip, above)) if above else _ATX_MARKS.sub("", last)
                yield Heading(text.strip(), level, self._line(start), start)

    def blocks(self) -> Iterator[Block]:
        for found in _BLOCK_ID.finditer(self._text, self._start):
            if self._counts(found.start()):
                yield Block(found[1], self._line(found.start()))

    def links(self) -> list[Link]:
        places = [(span, markdown_link) for span in self._markdown_links]
        places += [(span, wikilink) for span in self._wikilinks]
        found = (
            read(self._text, span, self._line(span[0]), in_comment=span[0] in self._comments)
            for span, read in sorted(places, key=lambda place: place[0])
            if span[0] not in self._hidden
        )
        return [link for link in found if link]

    def tags(self) -> Iterator[tuple[str, bool]]:
        """Each tag, and whether it counts: one in a comment block does not."""
        in_wikilinks = _Spans(self._wikilinks)
        for found in _TAG.finditer(self._text, self._start):
            at = found.start()
            if not found[1].isdigit() and at not in self._verbatim and at not in in_wikilinks:
                yield found[1], at not in self._hidden

    @cached_property
    def _wikilinks(self) -> list[Span]:
        return [
            found.span()
            for found in WIKILINK.finditer(self._text, self._start)
            if self._text[found.start() - 1 : found.start()] != "\\"
            and found.start() not in self._verbatim
            and found.end() - 1 not in self._verbatim
        ]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _counts(self, offset: int) -> bool:
        return offset not in self._verbatim and offset not in self._hidden

    def _read_structure(self) -> list[Span]:
        """Note the headings and Markdown links. Returns the code, maths and HTML."""
        text, base = self._text, self._start
        # The parser counts bytes. It is given one harmless byte for each other character.
        shape = text[base:].encode("ascii", "replace").replace(b"?", b",").decode()
        verbatim: list[Span] = []
        for event, place in _parser().events_with_range(shape):
            if "Text" in event or "End" in event or isinstance(event, str):
                continue
            span = (base + place["start"], base + place["end"])
            started = event.get("Start")
            if started is None:
                is_price = "InlineMath" in event and text[span[1] : span[1] + 1].isdigit()
                if not is_price and not _VERBATIM.isdisjoint(event):
                    verbatim.append(span)
            elif isinstance(started, str):
                continue
            elif "CodeBlock" in started:
                verbatim.append(span)
            elif "Heading" in started:
                self._headings.append((span, int(started["Heading"]["level"][1])))
            elif _may_be_local(started.get("Link") or started.get("Image")):
                self._markdown_links.append(span)
        return verbatim

    def _find_comments(self) -> tuple[_Spans, _Spans]:
        """Comments within a line, whose content counts, and blocks, whose content is hidden."""
        text = self._text
        inline: list[Span] = []
        blocks: list[Span] = []
        start = text.find("%%", self._start)
        while start >= 0:
            end = start
            if start not in self._verbatim:
                closer = text.find("%%", start + 2)
                if closer >= 0 and text.find("\n", start, closer) < 0:
                    inline.append((start, end := closer))
                elif not text[text.rfind("\n", 0, start) + 1 : start].strip(" \t\ufeff"):
                    blocks.append((start, end := closer if closer >= 0 else len(text)))
            start = text.find("%%", end + 2)
        return _Spans(inline), _Spans(blocks)


def _may_be_local(link: dict[str, Any] | None) -> bool:
    return bool(link and link["link_type"] == "Inline" and link["dest_url"][:6] != "https:")


@cache
def _parser() -> Any:
    from pyromark import Markdown, Options

    # Tables stay off: they would cut `[[Note|text]]` in two.
    return Markdown(
        options=Options.ENABLE_WIKILINKS | Options.ENABLE_MATH | Options.ENABLE_FOOTNOTES
    )
