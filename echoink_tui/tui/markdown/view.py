"""A scrolling view that lays out and paints only the visible lines of a document.

The view stands on a `Position`, not on a row number: Textual's scroll offset only feeds the
scrollbar. A frame repaints the rows that changed, and never asks Textual for a layout.
"""

from collections import deque
from itertools import islice
from typing import Any

from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.scrollbar import ScrollBar
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from echoink_tui.tui.frames.scrollbar import SlimScrollBar, thumb
from echoink_tui.tui.markdown.document import Block, Document, Position, Row
from echoink_tui.tui.markdown.lines import Line, Link
from echoink_tui.tui.markdown.painting import Marks, paint
from echoink_tui.tui.markdown.palette import Palette
from echoink_tui.tui.markdown.selection import pack, selected_range, selected_text

_BLANK = Line()
_UNMARKED = Marks()


class DocumentView(ScrollView):
    DEFAULT_CSS = """
    DocumentView {
        overflow: hidden scroll;
        scrollbar-size-vertical: 1;
        scrollbar-background: transparent;
        scrollbar-background-hover: transparent;
        scrollbar-background-active: transparent;
        scrollbar-color: $foreground 20%;
        &:focus { scrollbar-color: $primary; }
    }
    """

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.document = Document()
        self.inset = 2
        """Empty cells on each side of the text."""
        self.follows = False
        """Whether the view, once at the end, stays there as the document grows."""
        self.at_end = False
        self.top = Position(0)
        self.rows: list[Row] = []
        """What is on the screen."""
        self.cursor: tuple[Position, Link] | None = None
        self.found: tuple[Position, Position] | None = None
        """The first and last of the highlighted lines."""
        self._top_block: Block | None = None
        self._window = Size()
        self._palette: Palette | None = None
        self._marked: list[tuple[Line, Marks]] = []
        self._strips: dict[int, tuple[Line, Marks, Strip]] = {}
        self._is_painting = False
        self.set_reactive(Widget.auto_links, False)

    @property
    def vertical_scrollbar(self) -> ScrollBar:
        if self._vertical_scrollbar is None:
            self._vertical_scrollbar = SlimScrollBar(name="vertical")
            self._vertical_scrollbar.display = False
            self.app._start_widget(self, self._vertical_scrollbar)
        return self._vertical_scrollbar

    def redraw(self) -> None:
        """Bring the screen up to date with the document."""
        self._window = window = self.scrollable_content_region.size
        if not window:
            return
        self.document.width = max(window.width - 2 * self.inset, 4)
        self.rows = self._visible_rows(window.height)
        self.top = self.rows[0][0] if self.rows else Position(0)
        self._top_block = self.document.block_at(self.top)
        marked = self._mark_rows()
        marked += [(_BLANK, _UNMARKED)] * (window.height - len(marked))
        before, self._marked = self._marked, marked
        changed = [y for y, row in enumerate(marked) if y >= len(before) or row != before[y]]
        self._strips = {
            id(line): painted for line, _marks in marked if (painted := self._strips.get(id(line)))
        }
        if changed:
            self.refresh(Region(0, changed[0], window.width, changed[-1] - changed[0] + 1))
        self._move_scrollbar()
        self.redrawn()

    def redrawn(self) -> None:
        """Called after each frame."""

    def go_to(self, position: Position, rows_above: int = 0) -> None:
        above = deque(islice(self.document.rows_before(position), rows_above), 1)
        self.top, self._top_block, self.at_end = above[0][0] if above else position, None, False
        self.redraw()

    def go_to_end(self) -> None:
        self.at_end = self.follows
        self.top, self._top_block = self.document.end, None
        self.redraw()

    def move(self, rows: int) -> None:
        if rows < 0:
            self.go_to(self.top, -rows)
        elif below := next(islice(self.document.rows_from(self.top), rows, None), None):
            self.go_to(below[0])
        else:
            self.go_to_end()

    def _visible_rows(self, height: int) -> list[Row]:
        document = self.document
        if not self.at_end:
            self._find_top_block()
            rows = list(islice(document.rows_from(self.top), height + 1))
            if len(rows) > height:
                return rows[:height]
            self.at_end = self.follows
        return list(islice(document.rows_before(document.end), height))[::-1]

    def _find_top_block(self) -> None:
        """Stay on the same text when blocks have come or gone above it in its section."""
        block, top = self._top_block, self.top
        if block and top < self.document.end and self.document.block_at(top) is not block:
            blocks = self.document.sections[top.section].blocks
            if block in blocks:
                self.top = top._replace(block=blocks.index(block))

    def _mark_rows(self) -> list[tuple[Line, Marks]]:
        selection, found = self.text_selection, self.found
        cursor = self.cursor if self.has_focus else None
        if not (selection or cursor or found):
            return [(line, _UNMARKED) for _position, line in self.rows]
        return [
            (
                line,
                Marks(
                    cursor[1] if cursor and cursor[0] == position else None,
                    found is not None and found[0] <= position <= found[1],
                    selected_range(selection, position, line, self.inset) if selection else None,
                ),
            )
            for position, line in self.rows
        ]

    def _move_scrollbar(self) -> None:
        window = self._window
        total = max(self.document.height, len(self.rows))
        last = max(total - window.height, 0)
        offset = last if self.at_end else min(self.document.offset_of(self.top), last)
        self.set_reactive(Widget.virtual_size, Size(window.width, total))
        self.set_reactive(Widget.scroll_y, offset)
        self.set_reactive(Widget.scroll_target_y, offset)
        bar = self.vertical_scrollbar
        shown = bar.window_size, thumb(bar.position, bar.window_virtual_size, window.height)
        if shown != (window.height, thumb(offset, total, window.height)) or not self.at_end:
            bar.window_virtual_size, bar.window_size, bar.position = total, window.height, offset

    def _scroll_update(self, virtual_size: Size) -> None:
        """Textual calls this whenever it has laid the widget out."""
        self._refresh_scrollbars()
        if self.scrollable_content_region.size != self._window:
            self.repaint()

    def _scroll_to(self, x: float | None = None, y: float | None = None, **options: Any) -> bool:
        """Every kind of scrolling ends here. None is animated, since offsets shift on the way."""
        before = self.top
        if y is not None:
            self.watch_scroll_y(self.scroll_y, y)
        if on_complete := options.get("on_complete"):
            self.call_after_refresh(on_complete)
        return self.top != before

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        distance = round(new_value) - round(old_value)
        if abs(distance) <= self._window.height + 1:
            if distance:
                self.move(distance)
        elif new_value >= self.max_scroll_y:
            self.go_to_end()
        else:
            self.go_to(self.document.position_at(max(round(new_value), 0)))

    def action_scroll_home(self) -> None:
        self.go_to(Position(0))

    def action_scroll_end(self) -> None:
        self.go_to_end()

    def repaint(self) -> None:
        """Redraw, keeping nothing that was painted."""
        self._strips, self._marked = {}, []
        self.redraw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._palette, self._strips = None, {}

    def _on_resize(self, event: events.Resize) -> None:
        self._scroll_update(self.virtual_size)

    def _strip(self, y: int) -> Strip:
        line, marks = self._marked[y] if y < len(self._marked) else (_BLANK, _UNMARKED)
        painted = self._strips.get(id(line))
        if painted is None or painted[1] != marks:
            if self._palette is None:
                app, background = self.app, self.background_colors[1]
                filters = self.get_line_filters()
                self._palette = Palette(app.theme_variables, background, app.no_color, filters)
            strip = paint(line, marks, self._palette, self.inset, self._window.width)
            painted = self._strips[id(line)] = line, marks, strip
        return painted[2]

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.styles.gutter.totals == (0, 0):
            # With no border or padding to add, Textual's own pass over each row is only a cost.
            strips = [self._strip(y) for y in crop.line_range]
            if crop.x == 0 and crop.width == self._window.width:
                return strips
            blank = self._strip(len(self._marked))._segments[0].style
            return [strip.crop_extend(crop.x, crop.right, blank) for strip in strips]
        self._is_painting = True
        try:
            return super().render_lines(crop)
        finally:
            self._is_painting = False

    def render_line(self, y: int) -> Strip:
        """Outside painting, Textual asks for a line to learn which text the pointer is on."""
        if self._is_painting:
            return self._strip(y)
        position = self.rows[y][0] if y < len(self.rows) else self.document.end
        return self._strip(y).apply_offsets(0, pack(position))

    def selection_updated(self, selection: Selection | None) -> None:
        self.redraw()

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        return selected_text(self.document, selection, self.inset), "\n"
