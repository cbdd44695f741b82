"""Which lines of a comparison are shown, beside which others, and on which rows."""

from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Literal, NamedTuple

from echoink_tui.changes.diff import Edit, diff_lines, split_lines
from echoink_tui.tui.editor.wrapping import count_rows

SIDE_BY_SIDE_FROM = 76
_CONTEXT = 2
_BATCH = 400
_MOST_PAIRS_TRIED = 400
_LIKE_ENOUGH = 50

Pair = tuple[int | None, int | None]


@dataclass(frozen=True)
class Comparison:
    old: Sequence[str] = ()
    new: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    remarks: Sequence[str] = ()
    """Shown first: a rename, a changed property, or why there is no text to show."""

    @classmethod
    def of_texts(cls, old: str, new: str, remarks: Sequence[str] = ()) -> "Comparison":
        old_lines, new_lines = split_lines(old), split_lines(new)
        return cls(old_lines, new_lines, diff_lines(old_lines, new_lines), remarks)

    def texts(self, old: int | None, new: int | None) -> tuple[str, str]:
        """Without their line ends, unless those are all that differs."""
        was, now = "" if old is None else self.old[old], "" if new is None else self.new[new]
        bare = was.rstrip("\r\n"), now.rstrip("\r\n")
        return (was, now) if was and now and was != now and bare[0] == bare[1] else bare


class Item(NamedTuple):
    """`old` and `new` are a line's place on each side. A fold hides the old lines from `old` up
    to `new`. In one column, a pair of changed lines is two items: `removed` and `added`."""

    kind: Literal["remark", "fold", "title", "same", "pair", "removed", "added"]
    old: int | None = None
    new: int | None = None
    hunk: int = -1


class Layout:
    def __init__(
        self, comparison: Comparison, width: int, unfolded: Container[int], titled: bool
    ) -> None:
        self.comparison, self.width = comparison, width
        self.two_columns = width >= SIDE_BY_SIDE_FROM and all(
            (comparison.old, comparison.new, comparison.edits)
        )
        self.digits = len(str(max(len(comparison.old), len(comparison.new))))
        self.column_width = (width - 2) // 2 if self.two_columns else width - 1
        self.text_width = max(self.column_width - self.digits - 3, 4)
        self.remark_width = max(width - 2, 4)
        self._unfolded, self._titled = unfolded, titled
        self._waiting = self._items()
        self._placed: list[Item] = []
        self._tops = [0]
        self._hunk_rows: dict[int, range] = {}

    @property
    def height(self) -> int:
        """Of what has been placed so far."""
        return self._tops[-1]

    def advance(self) -> bool:
        """Place a few milliseconds' worth of items. Says whether there may be more."""
        batch = list(islice(self._waiting, _BATCH))
        for item in batch:
            top = self.height
            self._tops.append(top + self._height(item))
            if item.hunk >= 0:
                known = self._hunk_rows.get(item.hunk)
                self._hunk_rows[item.hunk] = range(known.start if known else top, self.height)
        self._placed += batch
        return len(batch) == _BATCH

    def rows_of(self, hunk: int) -> range | None:
        """Of a very long hunk, at least the start."""
        while hunk >= 0 and hunk not in self._hunk_rows and self.advance():
            pass
        self.advance()
        return self._hunk_rows.get(hunk)

    def at_row(self, row: int) -> tuple[Item, int] | None:
        """The item on a row, and which of its own rows that is."""
        if not 0 <= row < self.height:
            return None
        at = bisect_right(self._tops, row) - 1
        return self._placed[at], row - self._tops[at]

    def _items(self) -> Iterator[Item]:
        comparison = self.comparison
        yield from (Item("remark", at) for at in range(len(comparison.remarks)))
        old_at = new_at = 0
        for hunk, edit in enumerate(comparison.edits):
            yield from self._unchanged(old_at, edit.old_start, new_at, hunk > 0, True)
            if self._titled:
                yield Item("title", hunk=hunk)
            pairs = _paired(comparison, edit)
            if self.two_columns:
                yield from (Item("pair", *pair, hunk) for pair in pairs)
            else:
                yield from (Item("removed", *pair, hunk) for pair in pairs if pair[0] is not None)
                yield from (Item("added", *pair, hunk) for pair in pairs if pair[1] is not None)
            old_at, new_at = edit.old_end, edit.new_end
        yield from self._unchanged(old_at, len(comparison.old), new_at, old_at + new_at > 0, False)

    def _unchanged(
        self, start: int, end: int, new_start: int, trails: bool, leads: bool
    ) -> Iterator[Item]:
        hidden = range(start + _CONTEXT * trails, end - _CONTEXT * leads)
        if len(hidden) < 2 or hidden.start in self._unfolded or not self.comparison.edits:
            hidden = range(end, end)
        yield from (Item("same", at, at - start + new_start) for at in range(start, hidden.start))
        if hidden:
            yield Item("fold", hidden.start, hidden.stop)
        yield from (Item("same", at, at - start + new_start) for at in range(hidden.stop, end))

    def _height(self, item: Item) -> int:
        if item.kind in ("fold", "title"):
            return 1
        if item.kind == "remark":
            return count_rows(self.comparison.remarks[item.old or 0], self.remark_width)
        old, new = self.comparison.texts(item.old, item.new)
        if item.kind == "pair":
            return max(count_rows(old, self.text_width), count_rows(new, self.text_width))
        return count_rows(old if item.kind == "removed" else new, self.text_width)


def _paired(comparison: Comparison, edit: Edit) -> list[Pair]:
    """Each rewritten line beside its earlier self, even with lines put in between."""
    olds, news = range(edit.old_start, edit.old_end), range(edit.new_start, edit.new_end)
    if 1 < len(olds) * len(news) <= _MOST_PAIRS_TRIED:
        from rapidfuzz.fuzz import ratio

        likeness, old, new = max(
            (
                ratio(comparison.old[old][:300].strip(), comparison.new[new][:300].strip()),
                -old,
                -new,
            )
            for old in olds
            for new in news
        )
        if likeness >= _LIKE_ENOUGH:
            old, new = -old, -new
            above = _paired(comparison, edit._replace(old_end=old, new_end=new))
            below = _paired(comparison, edit._replace(old_start=old + 1, new_start=new + 1))
            return [*above, (old, new), *below]
    return list(zip_longest(olds, news))
