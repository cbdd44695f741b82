"""A diff made for prose: wrapped, with changed words marked and unchanged stretches folded."""

import asyncio
from collections.abc import Collection, Sequence
from typing import ClassVar

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from echoink_tui.i18n import _
from echoink_tui.tui.diff.layout import Comparison, Layout
from echoink_tui.tui.diff.painting import Painter
from echoink_tui.tui.diff.remarks import property_remarks

_PARTS = "same removed added removed-word added-word faded muted rule remark cursor"


class DiffView(ScrollView, can_focus=False):
    """Side by side where there is room. It paints only the rows in view."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {f"diff--{part}" for part in _PARTS.split()}
    DEFAULT_CSS = """
    DiffView {
        height: 1fr;
        overflow: hidden scroll;
        scrollbar-size-vertical: 1;
        scrollbar-background: transparent;
        & > .diff--same { color: $foreground 80%; }
        & > .diff--removed { color: $foreground; background: $error 14%; }
        & > .diff--added { color: $foreground; background: $success 14%; }
        & > .diff--removed-word { color: $foreground; background: $error 42%; text-style: bold; }
        & > .diff--added-word { color: $foreground; background: $success 38%; text-style: bold; }
        & > .diff--faded { color: $foreground 50%; text-style: strike; }
        & > .diff--muted { color: $foreground 60%; }
        & > .diff--rule { color: $panel; }
        & > .diff--remark { color: $text-accent; }
        & > .diff--cursor { color: $text-primary; text-style: bold; }
        &:nocolor > .diff--removed-word, &:nocolor > .diff--added-word { text-style: reverse; }
    }
    """

    class HunkClicked(Message):
        def __init__(self, hunk: int) -> None:
            super().__init__()
            self.hunk = hunk

    def __init__(self) -> None:
        super().__init__()
        self.hunk = -1
        """The hunk that the cursor is on, if any."""
        self._comparison = Comparison()
        self._titles: Sequence[str] = ()
        self._faded: Collection[int] = ()
        self._folds = True
        self._unfolded: set[int] = set()
        self._laid_out = Layout(self._comparison, 0, (), False)
        self._painter: Painter | None = None

    def show(self, old: str | None, new: str | None, path: str) -> None:
        """None stands for no file."""
        remarks = property_remarks(path, old, new)
        if old == new or not (old or new):
            remarks.append(_("The text stays the same.") if old else _("The file is empty."))
        self.show_comparison(Comparison.of_texts(old or "", new or "", remarks))

    def show_comparison(self, comparison: Comparison, titles: Sequence[str] = ()) -> None:
        """With `titles`, each hunk has its own above it."""
        self._comparison, self._titles, self._faded = comparison, titles, ()
        self._folds, self._unfolded, self.hunk = True, set(), -1
        self.scroll_to(y=0, animate=False, immediate=True)
        self._lay_out()

    def retitle(self, titles: Sequence[str], faded: Collection[int]) -> None:
        """What the `faded` hunks added is struck out."""
        self._titles, self._faded = titles, faded
        self.refresh()

    def go_to(self, hunk: int) -> None:
        self.hunk = hunk
        if (rows := self._laid_out.rows_of(hunk)) and (height := self.size.height):
            self._fit()
            top = self.scroll_offset.y
            if rows.start < top or rows.stop > top + height:
                lead = max(min((height - len(rows)) // 2, height // 4), 0)
                lead = rows.start if hunk == 0 and rows.start < height // 2 else lead
                self.scroll_to(y=rows.start - lead, animate=False, immediate=True, force=True)
        self.refresh()

    def toggle_folds(self) -> None:
        self._folds = not self._folds
        self._unfolded.clear()
        self._lay_out()
        self.go_to(self.hunk)

    def on_resize(self) -> None:
        if self._laid_out.width != self.scrollable_content_region.width:
            self._lay_out()
            self.go_to(self.hunk)

    def on_click(self, event: events.Click) -> None:
        if found := self._laid_out.at_row(event.y + self.scroll_offset.y):
            item = found[0]
            if item.kind == "fold":
                self._unfolded.add(item.old or 0)
                self._lay_out()
            elif item.hunk >= 0:
                self.post_message(self.HunkClicked(item.hunk))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painter = None

    def render_line(self, y: int) -> Strip:
        found = self._laid_out.at_row(y + self.scroll_offset.y)
        if found is None:
            return Strip.blank(self.size.width, self.rich_style)
        if self._painter is None:
            styles = {p: self.get_component_rich_style(f"diff--{p}") for p in _PARTS.split()}
            self._painter = Painter(self._laid_out, styles)
        item, row = found
        return self._painter.paint(
            item,
            row,
            current=item.hunk == self.hunk >= 0,
            title=self._titles[item.hunk] if item.kind == "title" else "",
            faded=item.hunk in self._faded,
        )

    def _lay_out(self) -> None:
        width = self.scrollable_content_region.width
        comparison = self._comparison if width > 0 else Comparison()
        unfolded = self._unfolded if self._folds else range(len(comparison.old))
        layout = self._laid_out = Layout(comparison, width, unfolded, bool(self._titles))
        self._painter = None
        while layout.height < self.scroll_offset.y + self.size.height and layout.advance():
            pass
        self._grow(layout)
        self.refresh()

    def _grow(self, layout: Layout) -> None:
        """A long diff is laid out between frames, so that its start shows at once."""
        if layout is self._laid_out:
            if layout.advance():
                # Not `set_timer`, which drops a tick that comes late.
                asyncio.get_running_loop().call_later(0.005, self.call_later, self._grow, layout)
            self._fit()

    def _fit(self) -> None:
        self.virtual_size = Size(self._laid_out.width, self._laid_out.height)
