"""A text area that echoes a key sooner."""

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import TextArea

from echoink_tui.tui.frames.screen import paint_now


class QuickTextArea(TextArea):
    _styled_theme: object = None

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._styled_theme = None

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual works the theme's styles out again for every frame, which is half its cost."""
        if self._styled_theme is self._theme:
            return ScrollView.render_lines(self, crop)
        self._styled_theme = self._theme
        return super().render_lines(crop)

    async def _on_message(self, message: Message) -> None:
        is_last_key = isinstance(message, events.Key) and self._peek_message() is None
        await super()._on_message(message)
        if is_last_key and self.is_attached:
            paint_now(self)
