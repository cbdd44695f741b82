"""Lines of styled text, and wrapping them by terminal cells.

A span names its look by roles, such as "strong link"; the palette turns them into colours, so a
change of theme lays nothing out again.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

from rich.cells import cell_len, get_character_cell_size, set_cell_size, split_graphemes


class Link(NamedTuple):
    target: str
    kind: Literal["wiki", "path", "url", "tag", "action"]


class Span(NamedTuple):
    text: str
    roles: str = ""
    link: Link | None = None


@dataclass(slots=True)
class Line:
    """Never changed once it is laid out."""

    spans: Sequence[Span] = ()
    margin: Sequence[Span] = ()
    """Bars and indents before the spans, which are left out of copied text."""
    joiner: str = "\n"
    """What stood between the line above and this one before wrapping."""
    source: int = 0
    """The line of the Markdown text that it shows, counted from its block's first."""
    fill: str = ""
    """The role that tints the spans and the rest of the row."""

    @property
    def text(self) -> str:
        return "".join([span.text for span in (*self.margin, *self.spans)])


# Wide scripts break between any two characters, except around this punctuation.
NEVER_FIRST = frozenset("，。、；：！？）】》」』〉〕｝…—ー々”’％,.;:!?)]}%")
NEVER_LAST = frozenset("（【《「『〈〔｛“‘([{")


def width_of(spans: Iterable[Span]) -> int:
    return sum([cell_len(span.text) for span in spans])


def wrap(
    spans: Sequence[Span], width: int, *, source: int = 0, fill: str = "", words: bool = True
) -> list[Line]:
    """One line of text as lines of at most `width` cells. Without `words`, every space stays."""
    text = "".join([span.text for span in spans])
    if len(text) * (1 if text.isascii() else 2) <= width:
        return [Line(spans, (), "\n", source, fill)]
    ends = list(accumulate([len(span.text) for span in spans]))
    lines: list[Line] = []
    previous_end = 0
    for start, end in _rows(text, max(width, 2), words):
        joiner = text[previous_end:start] if lines else "\n"
        lines.append(Line(_slice(spans, ends, start, end), (), joiner, source, fill))
        previous_end = end
    return lines


def paragraphs(text: str, roles: str, width: int, link: Link | None = None) -> list[Line]:
    """Plain text, wrapped, with its line breaks kept."""
    rows = text.expandtabs(4).split("\n")
    return [line for row in rows for line in wrap([Span(row, roles, link)], width)]


def indent(lines: Iterable[Line], *margin: Span) -> list[Line]:
    return [Line(x.spans, (*margin, *x.margin), x.joiner, x.source, x.fill) for x in lines]


def hang(marker: Span, lines: Sequence[Line]) -> list[Line]:
    """`lines` with `marker` before the first, and the rest aligned under it."""
    first = lines[0] if lines else Line()
    if first.fill:
        head = indent([first], marker)[0]
    else:
        head = Line((marker, *first.margin, *first.spans), source=first.source)
    return [head, *indent(lines[1:], Span(" " * cell_len(marker.text)))]


def shorten(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"


def _rows(text: str, width: int, words: bool) -> Iterator[tuple[int, int]]:
    edges = None if text.isascii() else list(accumulate(_cell_sizes(text), initial=0))
    start, size = 0, len(text)
    while start < size:
        limit = bisect_right(edges, edges[start] + width) - 1 if edges else start + width
        if limit >= size:
            yield start, size
            return
        limit = max(limit, start + 1)
        end = _last_break(text, start, limit, bool(edges)) if words else limit
        yield start, end
        start = end
        while words and start < size and text[start] == " ":
            start += 1


def _cell_sizes(text: str) -> Iterable[int]:
    if "\u200d" not in text and "\ufe0f" not in text:
        return map(get_character_cell_size, text)
    sizes = [0] * len(text)
    for start, _end, cells in split_graphemes(text)[0]:
        sizes[start] = cells
    return sizes


def _last_break(text: str, start: int, limit: int, unspaced: bool) -> int:
    space = text.rfind(" ", start + 1, limit + 1)
    if unspaced:
        for at in range(limit, max(space, start), -1):
            before, after = text[at - 1], text[at]
            allowed = after not in NEVER_FIRST and before not in NEVER_LAST
            sizes = get_character_cell_size(before), get_character_cell_size(after)
            if allowed and 2 in sizes and sizes[1] and before != "\u200d":
                return at
    return space if space > 0 and not text[start:space].isspace() else limit


def _slice(spans: Sequence[Span], ends: list[int], start: int, end: int) -> list[Span]:
    pieces = []
    for index in range(bisect_right(ends, start), len(spans)):
        text, roles, link = spans[index]
        offset = ends[index] - len(text)
        if offset >= end:
            break
        pieces.append(Span(text[max(start - offset, 0) : end - offset], roles, link))
    return pieces
