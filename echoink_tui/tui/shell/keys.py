"""Routes a key to the action that the registry, or the user's settings, bind to it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual import events
from textual.binding import ActiveBinding, Binding
from textual.widgets import TextArea

from echoink_tui.tui.registry import Action

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp

_VIM = {"h": "left", "j": "down", "k": "up", "l": "right", "g": "home", "G": "end"}
_NAMES = {"escape": "esc", "pageup": "pgup", "pagedown": "pgdn", "delete": "del"}


class Keys:
    def __init__(self, app: "EchoInkApp") -> None:
        self._app = app

    def of(self, action: Action) -> list[str]:
        keys = self._app.look.keys.get(action.id, action.keys)
        return [key.strip().lower() for key in keys.split(",") if key.strip()]

    def label(self, key: str) -> str:
        """Short enough for the key bar: `^P`, `F1`, `alt+w`."""
        if key.startswith("ctrl+") and len(key) == len("ctrl+x"):
            return f"^{key[-1].upper()}"
        if key[0] == "f" and key[1:].isdigit():
            return key.upper()
        *modifiers, name = key.split("+")
        shown = _NAMES.get(name) or self._app.get_key_display(Binding(name, ""))
        return "+".join([*modifiers, shown])

    def label_for(self, action_id: str) -> str:
        action = self._app.registry.actions.get(action_id)
        return next(map(self.label, self.of(action) if action else ()), "")

    def available(self) -> Iterator[Action]:
        app = self._app
        return (a for a in app.registry.actions.values() if a.when is None or a.when(app))

    def of_focused(self) -> dict[str, ActiveBinding]:
        """The bindings of the focused widget and its parents, nearest first."""
        app = self._app
        bindings = app.active_bindings.items()
        return {k: b for k, b in bindings if b.node not in (app, app.screen_stack[0]) and b.enabled}

    async def route(self, event: events.Key) -> events.Key | None:
        """The event that Textual should go on with, if any."""
        app = self._app
        focused = app.focused
        is_text = focused is not None and focused.check_consume_key(event.key, event.character)
        if event.is_printable and is_text:
            return event
        if not app.loaded.is_set():
            return event
        if app.look.vim_keys and event.key in _VIM and not isinstance(focused, TextArea):
            return event if event.key in self.of_focused() else events.Key(_VIM[event.key], None)
        if len(app.screen_stack) > 1:
            return event
        action = next((a for a in self.available() if event.key in self.of(a)), None)
        if action is None or event.key in self.of_focused():
            return event
        app.attempt(action.run, app)
        return None
