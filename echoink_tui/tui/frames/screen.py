"""The main screen, and painting without waiting for Textual's next tick."""

from functools import partialmethod

from textual.geometry import Size
from textual.screen import Screen
from textual.widget import Widget

from echoink_tui.tui.frames.compositor import SparingCompositor

# A layout gives each widget its size, at which each would ask for another layout and a repaint.
Widget._size_updated = partialmethod(Widget._size_updated, layout=False)  # type: ignore[method-assign,assignment]


class MainScreen(Screen[None]):
    def __init__(self) -> None:
        super().__init__(id="_default")
        self._compositor = SparingCompositor()

    def _screen_resized(self, size: Size) -> None:
        # Laying the screen out tells it of its new size again, which would paint it all twice.
        if size != self._compositor.size or not self.is_active:
            super()._screen_resized(size)
            if self.is_active and not self.app._batch_count and size == self._compositor.size:
                for widget in self._compositor.visible_widgets:  # All of them were just painted.
                    widget._repaint_required = False


def paint_now(widget: Widget) -> None:
    """Show what `widget` has refreshed, unless a layout or a dialog has to come first."""
    screen = widget.screen
    is_moving = screen._layout_required or widget._layout_required or widget._scroll_required
    if widget._repaint_required and screen.is_active and not (is_moving or widget.app._batch_count):
        widget._repaint_required = False
        screen._dirty_widgets.add(widget)
        screen._compositor.update_widgets(screen._dirty_widgets)
        screen._compositor_refresh()
