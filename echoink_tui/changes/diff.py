"""Differences between two texts, by line and by word."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, AnyStr, NamedTuple

_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U000323af"
_WORD = re.compile(rf"[^\W{_CJK}]+[\u0300-\u036f]*|[^\S\n]+|.[\ufe0f\u0300-\u036f]*", re.DOTALL)
# In cells of the comparison table. Past the first, the exact method needs over 10 MB;
# past the second, any method needs seconds, and the stretch counts as rewritten.
_EXACT_CELLS = 80_000_000
_MOST_CELLS = 20_000_000_000


class Edit(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def split_lines(text: AnyStr) -> list[AnyStr]:
    """Lines with their ends. Unlike `splitlines`, only a line feed ends one."""
    feed: Any = "\n" if isinstance(text, str) else b"\n"
    *lines, last = text.split(feed)
    return [line + feed for line in lines] + ([last] if last else [])


def is_binary(data: bytes) -> bool:
    """A stray NUL in a note does not make it binary; a picture or an archive is."""
    head = data[:8192]
    if b"\0" not in head:
        return head.startswith(b"%PDF-")
    return head.count(b"\0") * 50 > len(head) or "\ufffd" in head.decode(errors="replace")[:-1]


def diff_lines(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    """The edits, in order, that turn one list of lines into the other.

    Lines that occur once on each side anchor the comparison, which keeps paragraphs with
    their own earlier selves and makes the time near linear.
    """
    whole = _trimmed(old, new, Edit(0, len(old), 0, len(new)))
    if not (old and new):
        return [whole] if old or new else []
    edits: list[Edit] = []
    old_at, new_at = whole.old_start, whole.new_start
    for old_next, new_next in [*_anchors(old, new, whole), (whole.old_end, whole.new_end)]:
        if old_next > old_at or new_next > new_at:
            edits += _shortest_edits(old, new, Edit(old_at, old_next, new_at, new_next))
        old_at, new_at = old_next + 1, new_next + 1
    return edits


def diff_words(old: str, new: str) -> list[Edit]:
    """The changed words, as offsets of characters. Chinese and Japanese go by character."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    old_at, new_at = _offsets(old_words), _offsets(new_words)
    edits: list[Edit] = []
    for a, b, c, d in _shortest_edits(
        old_words, new_words, Edit(0, len(old_words), 0, len(new_words))
    ):
        edit = Edit(old_at[a], old_at[b], new_at[c], new_at[d])
        # A run of changed words reads as one change, spaces included.
        if edits and not old[edits[-1].old_end : edit.old_start].strip(" \t"):
            last = edits.pop()
            edit = edit._replace(old_start=last.old_start, new_start=last.new_start)
        edits.append(edit)
    return edits


def count_lines(edits: Sequence[Edit]) -> tuple[int, int]:
    """How many lines were added, and how many removed."""
    return sum(e.new_end - e.new_start for e in edits), sum(e.old_end - e.old_start for e in edits)


def _offsets(words: list[str]) -> list[int]:
    offsets = [0]
    for word in words:
        offsets.append(offsets[-1] + len(word))
    return offsets


def _trimmed(old: Sequence[Hashable], new: Sequence[Hashable], span: Edit) -> Edit:
    a, b, c, d = span
    while a < b and c < d and old[a] == new[c]:
        a, c = a + 1, c + 1
    while a < b and c < d and old[b - 1] == new[d - 1]:
        b, d = b - 1, d - 1
    return Edit(a, b, c, d)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable], span: Edit) -> list[tuple[int, int]]:
    """The longest run of unique lines that both sides have in the same order."""
    old_part, new_part = old[span.old_start : span.old_end], new[span.new_start : span.new_end]
    in_old, in_new = Counter(old_part), Counter(new_part)
    places = {line: at for at, line in enumerate(new_part, span.new_start) if in_new[line] == 1}
    pairs = [
        (at, places[line])
        for at, line in enumerate(old_part, span.old_start)
        if line in places and in_old[line] == 1
    ]
    tails: list[int] = []
    lengths = []
    for _old_at, new_at in pairs:
        length = bisect_left(tails, new_at)
        tails[length : length + 1] = [new_at]
        lengths.append(length)
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(run) - 1:
            run.append(pair)
    return run[::-1]


def _shortest_edits(old: Sequence[Hashable], new: Sequence[Hashable], span: Edit) -> Iterator[Edit]:
    a, b, c, d = span = _trimmed(old, new, span)
    cells = (b - a) * (d - c)
    if cells > _MOST_CELLS or set(old[a:b]).isdisjoint(new[c:d]):
        if a < b or c < d:
            yield span
        return
    from rapidfuzz.distance import Indel, Levenshtein

    # Numbered, because the library would compare hashes, and hashes can collide.
    numbers: dict[Hashable, int] = {}
    left = [numbers.setdefault(item, len(numbers)) for item in old[a:b]]
    right = [numbers.setdefault(item, len(numbers)) for item in new[c:d]]
    align = Indel.editops if cells <= _EXACT_CELLS else Levenshtein.editops
    old_at, new_at = a, c
    for block in align(left, right).as_matching_blocks():
        if a + block.a > old_at or c + block.b > new_at:
            yield Edit(old_at, a + block.a, new_at, c + block.b)
        old_at, new_at = a + block.a + block.size, c + block.b + block.size
