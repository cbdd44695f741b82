"""The right pane: a note, a review or a second conversation. Closed until it is needed."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.widget import Widget

from echoink_tui.i18n import N_
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import app_of
from echoink_tui.tui.shell.deck import focus_within
from echoink_tui.tui.styles import stylesheet

_TWO_PANES_FROM = 110


class SidePane(Container):
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", N_("close"))]

    def __init__(self) -> None:
        super().__init__()
        self.content: Widget | None = None
        self._zoomed = False
        self._aside = False
        """On a narrow terminal: open, but behind the tab."""
        self.display = False

    async def show(self, widget: Widget, title: str, *, focus: bool = True) -> None:
        """Replace what is shown. The old widget is removed, so it sees `on_unmount`."""
        old, self.content = self.content, widget
        self._aside = self._aside and not focus
        self.set_title(title)
        if old is not widget:
            if old:
                await old.remove()
            if self.content is not widget:
                return
            await self.mount(widget)
        self.fit()
        if focus or not app_of(self).tabs.display:
            focus_within(widget)

    def set_title(self, title: str, subtitle: str = "") -> None:
        self.border_title = Content(one_line(title))
        self.border_subtitle = Content(one_line(subtitle))

    async def action_close(self) -> None:
        old, self.content, self._zoomed = self.content, None, False
        self.fit()
        app_of(self).tabs.take_focus()
        if old:
            await old.remove()

    def toggle_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self.take_focus()

    def make_room(self) -> None:
        """Let the tab be seen, also where only one pane fits."""
        self._zoomed, self._aside = False, True
        self.fit()

    def take_focus(self) -> None:
        self._aside = False
        self.fit()
        if self.content:
            focus_within(self.content)

    def on_descendant_focus(self) -> None:
        self._aside = False

    def fit(self) -> None:
        alone = self._zoomed or self.app.size.width < _TWO_PANES_FROM
        self.display = self.content is not None and not (alone and self._aside)
        app_of(self).tabs.display = not (alone and self.display)
