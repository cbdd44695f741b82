"""Draws the rows of a layout. Words are compared only once their line comes into view."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from echoink_tui.changes.diff import diff_words
from echoink_tui.i18n import ngettext
from echoink_tui.tui.diff.layout import Item, Layout
from echoink_tui.tui.editor.wrapping import breaks, shown

Spans = Sequence[tuple[int, int]]
_SIGNS = {"same": " ", "removed": "-", "added": "+"}
# Past this share of a line, marks would only be noise.
_MOST_MARKED = 0.75


class Painter:
    def __init__(self, layout: Layout, styles: Mapping[str, Style]) -> None:
        self._layout, self._styles = layout, styles

    def paint(self, item: Item, row: int, *, current: bool, title: str, faded: bool) -> Strip:
        layout, styles = self._layout, self._styles
        segments = [Segment("▌" if current else " ", styles["cursor"])]
        match item.kind:
            case "remark":
                text = layout.comparison.remarks[item.old or 0]
                start, end = _row_span(text, layout.remark_width, row)
                segments.append(Segment(shown(text[start:end]), styles["remark"]))
            case "fold":
                count = (item.new or 0) - (item.old or 0)
                text = ngettext("{count:,} unchanged line", "{count:,} unchanged lines", count)
                indent = " " * (layout.digits + 1)
                segments.append(Segment(f"{indent}⋯ {text.format(count=count)}", styles["muted"]))
            case "title":
                segments.append(Segment(shown(title), styles["cursor" if current else "muted"]))
            case _:
                segments += self._lines(item, row, faded)
        return Strip(segments).adjust_cell_length(layout.width, styles["same"])

    def _lines(self, item: Item, row: int, faded: bool) -> list[Segment]:
        old, new = self._layout.comparison.texts(item.old, item.new)
        same = item.kind == "same"
        old_marks, new_marks = ((), ()) if same or not (old and new) else _changed_words(old, new)
        left = ("same" if same else "removed", item.old, old, old_marks, row, False)
        right = ("same" if same else "added", item.new, new, new_marks, row, faded)
        if self._layout.two_columns:
            return [*self._cell(*left), Segment("│", self._styles["rule"]), *self._cell(*right)]
        return self._cell(*(left if item.kind == "removed" else right))

    def _cell(
        self, kind: str, line: int | None, text: str, marks: Spans, row: int, faded: bool
    ) -> list[Segment]:
        layout, styles = self._layout, self._styles
        if line is None:
            return [Segment(" " * layout.column_width, styles["same"])]
        style, marked = styles[kind], styles.get(f"{kind}-word")
        if faded:
            style = marked = styles["faded"]
        at, end = _row_span(text, layout.text_width, row)
        number, sign = ("", " ") if row else (str(line + 1), _SIGNS[kind])
        segments = [
            Segment(f"{number:>{layout.digits}} ", styles["muted"]),
            Segment(f"{sign} ", style + Style(strike=False)),
        ]
        for start, stop in marks:
            start, stop = max(start, at), min(stop, end)
            if start < stop:
                segments.append(Segment(shown(text[at:start]), style))
                segments.append(Segment(shown(text[start:stop]), marked))
                at = stop
        segments.append(Segment(shown(text[at:end]), style))
        filler = style + Style(strike=False)
        return Segment.adjust_line_length(segments, layout.column_width, filler)


def _row_span(text: str, width: int, row: int) -> tuple[int, int]:
    starts = breaks(text, width)
    if row > len(starts):
        return len(text), len(text)
    return starts[row - 1] if row else 0, starts[row] if row < len(starts) else len(text)


@lru_cache(256)
def _changed_words(old: str, new: str) -> tuple[Spans, Spans]:
    edits = diff_words(old, new)
    removed = [(edit.old_start, edit.old_end) for edit in edits]
    added = [(edit.new_start, edit.new_end) for edit in edits]
    shares = (
        sum(end - start for start, end in spans) / len(text)
        for spans, text in ((removed, old), (added, new))
    )
    return ((), ()) if min(shares) > _MOST_MARKED else (removed, added)
