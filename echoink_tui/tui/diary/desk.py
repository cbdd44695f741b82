"""What the diary's views share, and all that must leave the screen when it locks."""

from dataclasses import replace
from typing import Any, TypeVar

from textual.screen import Screen
from textual.widget import Widget

from echoink_tui.diary.calls import Call
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.workspace.wiring.diary import DiaryAccess

T = TypeVar("T")

_MOOD_STYLES = {
    "happy": ("☀", "$text-warning"),
    "grateful": ("♥", "$text-accent"),
    "calm": ("≈", "$text-success"),
    "tired": ("z", "$foreground 75%"),
    "sad": ("☂", "$text-primary"),
    "anxious": ("~", "$text-secondary"),
    "angry": ("!", "$text-error"),
}


def mood_sign(mood: str) -> tuple[str, str]:
    """A character and its style, so that moods differ without colour too."""
    return _MOOD_STYLES.get(mood, ("•" if mood else "·", "$text"))


class Desk:
    TAB = "diary"

    def __init__(self, app: EchoInkApp) -> None:
        self.app = app
        self.service = app.workspace.part(DiaryAccess).service
        self.service.first_agent = app.start.agent
        self.filters = Call("list")
        self.selected = ""
        """The id of the entry that the list should be on."""
        self.wanted = ""
        """An errand that waits for the diary to be unlocked and shown."""
        self.partner: Widget | None = None
        self._dialogs: list[Screen[Any]] = []
        app.key_pressed.listen(self._key_pressed)

    def filter_by(self, **filters: Any) -> None:
        self.filters, self.selected = replace(self.filters, **filters), ""
        self.service.changed()

    async def ask(self, dialog: Screen[T | None]) -> T | None:
        self._dialogs.append(dialog)
        try:
            return await self.app.ask(dialog)
        finally:
            self._dialogs.remove(dialog)

    async def clear(self) -> None:
        app = self.app
        self.filters, self.selected = Call("list"), ""
        while any(dialog in app.screen_stack for dialog in self._dialogs):
            await app.screen.dismiss(None)
        if self.partner and app.side.content is self.partner:
            await app.side.action_close()
        self.partner = None

    def _key_pressed(self) -> None:
        tab = self.app.tabs.current
        if (tab and tab.id == self.TAB) or (self.partner and self.partner.has_focus_within):
            self.service.touch()
