"""A document view whose links are followed by mouse and by keyboard."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Offset
from textual.selection import Selection

from echoink_tui.i18n import N_
from echoink_tui.tui.markdown.document import Position, Row
from echoink_tui.tui.markdown.lines import Link
from echoink_tui.tui.markdown.painting import link_at
from echoink_tui.tui.markdown.selection import pack
from echoink_tui.tui.markdown.view import DocumentView

Stop = tuple[Position, Link]
# Looking for a link lays the text out, so one key press looks only so far, and then moves there.
_ROWS_SEARCHED = 400


class LinkedView(DocumentView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "right,l", "step_link(1)", N_("link"), key_display="→", tooltip=N_("Next link or fold")
        ),
        Binding("left,h", "step_link(-1)", N_("Previous link or fold"), show=False),
        Binding("enter,space", "follow", N_("Open the link or fold"), show=False),
        Binding("j", "scroll_down", N_("Scroll down"), show=False),
        Binding("k", "scroll_up", N_("Scroll up"), show=False),
        Binding("g", "scroll_home", N_("Go to the start"), show=False),
        Binding("G", "scroll_end", N_("Go to the end"), show=False),
    ]

    @abstractmethod
    def follow(self, position: Position, link: Link) -> None:
        """The user chose a link."""

    @property
    def visible_cursor(self) -> Stop | None:
        return self.cursor if self.cursor and self.cursor in _stops(self.rows) else None

    def action_follow(self) -> None:
        if cursor := self.visible_cursor:
            self.follow(*cursor)

    def action_step_link(self, direction: int) -> None:
        if not self.rows:
            return
        visible = list(_stops(self.rows))[::direction]
        if self.cursor in visible:
            visible = visible[visible.index(self.cursor) + 1 :]
        if visible:
            self.cursor = visible[0]
            self.redraw()
            return
        if direction > 0:
            rows = list(islice(self.document.rows_from(self.rows[-1][0]), 1, _ROWS_SEARCHED))
        else:
            rows = list(islice(self.document.rows_before(self.top), _ROWS_SEARCHED))[::-1]
        if stops := list(_stops(rows))[::direction]:
            self.cursor = stops[0]
            self.go_to(stops[0][0], len(self.rows) // 2)
        elif rows:
            self.go_to(rows[::direction][-1][0])

    def _stop_under(self, event: events.MouseEvent) -> Stop | None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y >= len(self.rows):
            return None
        position, line = self.rows[offset.y]
        link = link_at(line, offset.x - self.inset)
        return (position, link) if link else None

    async def _on_click(self, event: events.Click) -> None:
        # Textual would select the whole document on a double click.
        event.prevent_default()
        offset = event.get_content_offset(self)
        if (stop := self._stop_under(event)) and not self.text_selection:
            self.cursor = stop
            self.redraw()
            self.follow(*stop)
        elif event.chain > 1 and offset is not None and offset.y < len(self.rows):
            position, line = self.rows[offset.y]
            start, end = Offset(0, pack(position)), Offset(len(line.text) + self.inset, 0)
            self.screen.selections = {self: Selection(start, start + end)}

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.redraw()


def _stops(rows: Iterable[Row]) -> Iterator[Stop]:
    """A link that is wrapped over several lines is one stop."""
    last = None
    for position, line in rows:
        links = [span.link for span in line.spans if span.link]
        for index, link in enumerate(dict.fromkeys(links)):
            if index or link != last or line.joiner == "\n":
                yield position, link
        last = links[-1] if links else None
