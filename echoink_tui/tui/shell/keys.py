"""Routes a key to the action that the registry, or the user's settings, bind to it."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import anyio
from textual import events
from textual.binding import ActiveBinding, Binding
from textual.widgets import TextArea

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.tui.registry import Action
from echoink_tui.tui.shell.type_ahead import TypeAhead

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp

_VIM = {"h": "left", "j": "down", "k": "up", "l": "right", "g": "home", "G": "end"}
_NAMES = {"escape": "esc", "pageup": "pgup", "pagedown": "pgdn", "delete": "del"}
_CHORD = re.compile(r"(?:ctrl|alt)\+[a-ik-z]|f\d+|shift\+tab")
_RETRY_SECONDS = 0.002
# How long the keys after one are kept back at most.
_KEY_SECONDS = _TASK_SECONDS = 1.0


class Keys:
    def __init__(self, app: "EchoInkApp") -> None:
        self._app = app
        self._ahead = TypeAhead()
        self._will_retry = False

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

    def check(self) -> None:
        for action_id in self._app.look.keys.keys() - self._app.registry.actions.keys():
            raise EchoInkError(
                _("look.keys names {id}, which is no action.").format(id=action_id),
                _("Choose the action in Settings instead."),
            )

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
        self._ahead.held.append(event)
        await self._pass_on()

    async def came_back(self, event: events.Key) -> None:
        """A key has bubbled up to the app, which has run the binding for it."""
        event.stop()
        await self._pass_on()

    async def _pass_on(self) -> None:
        app, ahead = self._app, self._ahead
        while ahead.held and not ahead.is_waiting:
            if not app.loaded.is_set() and self._needs_the_registry(ahead.held[0]):
                break
            event = ahead.held.popleft()
            if isinstance(event, events.Paste):
                await app.deliver(event)
            elif key := self._route(event):
                is_text = self._is_text(key)
                await app.deliver(key)
                if key.is_forwarded and not is_text:
                    # A binding runs only once its key has bubbled up through every queue.
                    ahead.wait_for(partial(getattr, key, "_stop_propagation"), _KEY_SECONDS)
        if ahead.held and not self._will_retry:
            self._will_retry = True
            app.set_timer(_RETRY_SECONDS, self._retry)

    async def _retry(self) -> None:
        self._will_retry = False
        await self._pass_on()

    def _is_text(self, event: events.Key) -> bool:
        focused = self._app.focused
        return bool(
            event.is_printable and focused and focused.check_consume_key(event.key, event.character)
        )

    def _needs_the_registry(self, event: events.Event) -> bool:
        key = event.key if isinstance(event, events.Key) else ""
        return bool(_CHORD.fullmatch(key)) and key not in self.of_focused()

    def _route(self, event: events.Key) -> events.Key | None:
        """The event that Textual should go on with, if any."""
        app = self._app
        if event.key.startswith("alt+") and event.character:
            event = events.Key(event.key, None)  # else it would be typed as its letter
        if self._is_text(event) or not app.loaded.is_set():
            return event
        if app.look.vim_keys and event.key in _VIM and not isinstance(app.focused, TextArea):
            return event if event.key in self.of_focused() else events.Key(_VIM[event.key], None)

        if len(app.screen_stack) > 1:
            return event
        bound = (a for a in app.registry.actions.values() if event.key in self.of(a))
        action = next((a for a in bound if a.when is None or a.when(app)), None)
        if action is None or event.key in self.of_focused():
            return event
        if done := app.start_work(action.run, app):
            self.wait_for_task(done)
        return None

    def wait_for_task(self, done: anyio.Event) -> None:
        """Keep keys back until a task has ended, or has opened a dialog that can take them."""
        app, before = self._app, [*self._app.screen_stack]
        self._ahead.wait_for(
            lambda: done.is_set() or (app.screen not in before and app.focused), _TASK_SECONDS
        )
