"""Routes a key to the action that the registry, or the user's settings, bind to it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual import events
from textual.binding import ActiveBinding, Binding
from textual.widgets import Input, TextArea

from echoink_tui.tui.registry import Action
from echoink_tui.tui.shell.type_ahead import TypeAhead

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp

_VIM = {"h": "left", "j": "down", "k": "up", "l": "right", "g": "home", "G": "end"}
_NAMES = {"escape": "esc", "pageup": "pgup", "pagedown": "pgdn", "delete": "del"}
_CHORD = re.compile(r"(?:ctrl|alt)\+[a-ik-z]|f\d+|shift\+tab")
_RETRY_SECONDS, _DIALOG_SECONDS, _ACTION_SECONDS = 0.005, 0.5, 1.0


class Keys:
    def __init__(self, app: "EchoInkApp") -> None:
        self._app = app
        self._ahead = TypeAhead()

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

    async def take(self, event: events.Key | events.Paste) -> None:
        """Every key and paste from the terminal comes here, and goes on in the same order."""
        held = self._ahead.held
        held.append(event)
        if len(held) == 1:
            await self._pass_on()

    async def _pass_on(self) -> None:
        app, held = self._app, self._ahead.held
        while held:
            if not app.loaded.is_set() and self._needs_the_registry(held[0]):
                break
            if self._ahead.is_waiting:
                break
            event = held.popleft()
            if routed := self._route(event) if isinstance(event, events.Key) else event:
                await app.deliver(routed)
        if held:
            app.set_timer(_RETRY_SECONDS, self._pass_on)

    def _needs_the_registry(self, event: events.Event) -> bool:
        key = event.key if isinstance(event, events.Key) else ""
        return bool(_CHORD.fullmatch(key)) and key not in self.of_focused()

    def _route(self, event: events.Key) -> events.Key | None:
        """The event that Textual should go on with, if any."""
        app = self._app
        if event.key.startswith("alt+") and event.character:
            event = events.Key(event.key, None)  # else it would be typed as its letter
        focused, screen = app.focused, app.screen
        is_text = focused is not None and focused.check_consume_key(event.key, event.character)
        if (event.is_printable and is_text) or not app.loaded.is_set():
            return event
        if app.look.vim_keys and event.key in _VIM and not isinstance(focused, TextArea):
            return event if event.key in self.of_focused() else events.Key(_VIM[event.key], None)

        def has_new_dialog() -> bool:
            return app.screen not in (screen, app.screen_stack[0]) and app.focused is not None

        if len(app.screen_stack) > 1:
            is_last = event.key == "escape" or (event.key == "enter" and isinstance(focused, Input))
            if is_last and (asker := app.asked_by.get(screen)):
                self._ahead.wait_for(lambda: asker.is_set() or has_new_dialog(), _DIALOG_SECONDS)
            return event
        bound = (a for a in app.registry.actions.values() if event.key in self.of(a))
        action = next((a for a in bound if a.when is None or a.when(app)), None)
        if action is None or event.key in self.of_focused():
            return event
        if done := app.start_work(action.run, app):
            self._ahead.wait_for(lambda: done.is_set() or has_new_dialog(), _ACTION_SECONDS)
        return None
