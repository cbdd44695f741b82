"""A slim vertical scrollbar. Textual's own costs more to paint than a whole frame of text."""

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.scrollbar import ScrollBar
from textual.strip import Strip
from textual.widget import Widget


def thumb(offset: float, total: int, height: int) -> range:
    """The rows of the thumb. It touches an end of the bar only when the view is at that end."""
    if total <= height:
        return range(0)
    size = max(height * height // total, 1)
    spare, last = height - size, total - height
    start = round(spare * offset / last)
    if 0 < offset < last and spare > 1:
        start = min(max(start, 1), spare - 1)
    return range(start, start + size)


class SlimScrollBar(ScrollBar):
    def render_lines(self, crop: Region) -> list[Strip]:
        view = self.parent
        if not isinstance(view, Widget):  # removed since the last layout
            return [Strip.blank(crop.width)] * crop.height
        is_held = self.grabbed or self.mouse_over
        colour = view.styles.scrollbar_color_active if is_held else view.styles.scrollbar_color
        background = view.background_colors[1]
        look = Style.from_color((background + colour).rich_color, background.rich_color)

        def cell(text: str, action: str) -> Strip:
            style = look + Style.from_meta({"@mouse.down": action})
            strip = Strip([Segment(text * crop.width, style)], crop.width)
            for line_filter in self.get_line_filters():
                strip = strip.apply_filter(line_filter, background)
            return strip

        above, held, below = cell(" ", "scroll_up"), cell("▐", "grab"), cell(" ", "scroll_down")
        rows = thumb(self.position, self.window_virtual_size, self.window_size)
        return [held if y in rows else above if y < rows.start else below for y in crop.line_range]
