"""Lines of pieces, any of which can be chosen by mouse or with the arrow keys."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from echoink_tui.i18n import N_
from echoink_tui.tui.access import app_of
from echoink_tui.tui.shell.segments import Piece

Lines = Sequence[Sequence[Piece]]


class _Stop(NamedTuple):
    y: int
    x: int
    piece: Piece


class Board(Widget, can_focus=True):
    """Put it in a scrolling container, which it keeps scrolled to its cursor.

    Pieces that share their `on_click` are one stop for the cursor.
    """

    ALLOW_SELECT = False
    DEFAULT_CSS = "Board { height: auto; text-wrap: nowrap; text-overflow: ellipsis; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space", "choose", N_("show")),
        Binding("right", "step(1)", show=False),
        Binding("left", "step(-1)", show=False),
        Binding("down", "climb(1)", show=False),
        Binding("up", "climb(-1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._lines: Lines = []
        self._stops: list[_Stop] = []
        self._cursor = 0

    def show(self, lines: Lines) -> None:
        before = self._stops[self._cursor] if self._cursor else None
        self._lines = lines
        firsts: dict[object, _Stop] = {}
        for stop in self._places():
            firsts.setdefault(stop.piece.on_click, stop)
        self._stops = list(firsts.values())
        self._cursor = self._nearest(before.y, before.x) if before and self._stops else 0
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines)

    def render_line(self, y: int) -> Strip:
        chosen = self._stops[self._cursor].piece.on_click if self._stops and self.has_focus else 0
        line = Content("").join(
            piece.content.stylize("reverse") if piece.on_click == chosen else piece.content
            for piece in (self._lines[y] if y < len(self._lines) else ())
        )
        return Visual.to_strips(self, line, self.size.width, 1, self.visual_style, pad=True)[0]

    def on_click(self, event: events.Click) -> None:
        x = event.x - self.gutter.left
        for place in self._places():
            if place.y == event.y and 0 <= x - place.x < place.piece.content.cell_length:
                self._move(
                    [stop.piece.on_click for stop in self._stops].index(place.piece.on_click)
                )
                self.action_choose()
                return

    def action_choose(self) -> None:
        if self._stops and (run := self._stops[self._cursor].piece.on_click):
            app_of(self).attempt(run)

    def action_step(self, by: int) -> None:
        if 0 <= self._cursor + by < len(self._stops):
            self._move(self._cursor + by)

    def action_climb(self, by: int) -> None:
        if self._stops:
            y, x, _piece = self._stops[self._cursor]
            rows = [stop.y for stop in self._stops[::by] if (stop.y - y) * by > 0]
            self._move(self._nearest(rows[0], x) if rows else self._cursor)

    def _places(self) -> Iterator[_Stop]:
        for y, line in enumerate(self._lines):
            x = 0
            for piece in line:
                if piece.on_click:
                    yield _Stop(y, x, piece)
                x += piece.content.cell_length

    def _nearest(self, y: int, x: int) -> int:
        distances = [(abs(stop.y - y), abs(stop.x - x)) for stop in self._stops]
        return distances.index(min(distances))

    def _move(self, index: int) -> None:
        for stop in (self._stops[self._cursor], self._stops[index]):
            self.refresh(Region(0, stop.y, self.size.width, 2))
        self._cursor = index
        if isinstance(self.parent, Widget):
            around = Region(0, max(self._stops[index].y - 2, 0), 1, 5)
            self.parent.scroll_to_region(around, animate=False)
