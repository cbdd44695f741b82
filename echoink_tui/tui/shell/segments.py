"""A single line of clickable pieces, far cheaper to draw than a widget for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from echoink_tui.tui.access import app_of
from echoink_tui.tui.registry import Done


@dataclass(frozen=True)
class Piece:
    content: Content
    on_click: Callable[[], Done] | None = None


def piece(text: str, style: str = "", on_click: Callable[[], Done] | None = None) -> Piece:
    return Piece(Content.styled(text, style) if style else Content(text), on_click)


def key_piece(key: str, label: str, on_click: Callable[[], Done] | None = None) -> Piece:
    content = Content.assemble((key, "bold $text-primary"), (f" {label}  ", "$text-muted"))
    return Piece(content, on_click)


def choice_pieces(labels: Sequence[str], chosen: int, choose: Callable[[int], Done]) -> list[Piece]:
    """A row of small tabs."""
    styles = ("$text-muted", "bold underline $text-primary")
    return [
        Piece(Content.assemble(" ", (label, styles[n == chosen]), "  "), partial(choose, n))
        for n, label in enumerate(labels)
    ]


def width_of(pieces: Sequence[Piece]) -> int:
    return sum(item.content.cell_length for item in pieces)


class PieceLine(Widget):
    """Give it `pieces`, or override `lay_out` to fit them to the width."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "PieceLine { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, *pieces: Piece) -> None:
        super().__init__()
        self._pieces: Sequence[Piece] = pieces

    def show(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self.refresh()

    def lay_out(self, width: int) -> Sequence[Piece]:
        return self._pieces

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return 1

    def render(self) -> Content:
        self._pieces = self.lay_out(self.size.width)
        return Content("").join(item.content for item in self._pieces)

    def on_click(self, event: events.Click) -> None:
        left = self.gutter.left
        for item in self._pieces:
            left += item.content.cell_length
            if event.x < left:
                if item.on_click:
                    event.stop()
                    app_of(self).attempt(item.on_click)
                return
