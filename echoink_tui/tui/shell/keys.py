"""Routes a key to the action that the registry, or the user's settings, bind to it."""

import asyncio
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, ParamSpec

import anyio
from textual import events
from textual.binding import ActiveBinding, Binding
from textual.widgets import TextArea

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.tui.registry import Action, Done
from echoink_tui.tui.shell.type_ahead import TypeAhead, Typed

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp

P = ParamSpec("P")

_VIM = {"h": "left", "j": "down", "k": "up", "l": "right", "g": "home", "G": "end"}
_NAMES = {"escape": "esc", "pageup": "pgup", "pagedown": "pgdn", "delete": "del"}
_CHORD = re.compile(r"(?:ctrl|alt)\+[a-ik-z]|f\d+|shift\+tab")
_RETRY_SECONDS = 0.002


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

    async def take(self, event: Typed) -> None:
        """Every key and paste from the terminal comes here, and goes on in the same order."""
        if isinstance(event, events.Key) and event.key.startswith("alt+") and event.character:
            event = events.Key(event.key, None)  # else it would be typed as its letter
        self._ahead.held.append(event)
        await self._pass_on()

    async def came_back(self, event: Typed) -> None:
        """It has bubbled up to the app, which has run the binding for it, if there is one."""
        event.stop()
        await self._pass_on()

    async def _pass_on(self) -> None:
        app, ahead = self._app, self._ahead
        while ahead.held and not ahead.is_waiting:
            event = ahead.held[0]
            if isinstance(event, events.Paste) or self._is_text(event):
                ahead.held.popleft()
                await app.deliver(event)
                ahead.text_sent(event)
            elif ahead.is_text_on_its_way or self._needs_the_registry(event):
                break
            else:
                ahead.held.popleft()
                if key := self._route(event):
                    await app.deliver(key)
                    ahead.key_sent(key)
        if ahead.held and not self._will_retry:
            self._will_retry = True
            # Textual's own timer is skipped for good if it is late, as one this short can be.
            asyncio.get_running_loop().call_later(_RETRY_SECONDS, app.call_later, self._retry)

    async def _retry(self) -> None:
        self._will_retry = False
        await self._pass_on()

    def _is_text(self, event: events.Key) -> bool:
        focused = self._app.focused
        return bool(
            event.is_printable and focused and focused.check_consume_key(event.key, event.character)
        )

    def _needs_the_registry(self, event: events.Key) -> bool:
        is_early = not self._app.loaded.is_set() and _CHORD.fullmatch(event.key)
        return bool(is_early) and event.key not in self.of_focused()

    def _route(self, event: events.Key) -> events.Key | None:
        """The event that Textual should go on with, if any."""
        app = self._app
        if not app.loaded.is_set():
            return event
        if app.look.vim_keys and event.key in _VIM and not isinstance(app.focused, TextArea):
            return event if event.key in self.of_focused() else events.Key(_VIM[event.key], None)

        if len(app.screen_stack) > 1:
            return event
        bound = (a for a in app.registry.actions.values() if event.key in self.of(a))
        action = next((a for a in bound if a.when is None or a.when(app)), None)
        if action is None or event.key in self.of_focused():
            return event
        self.attempt_first(action.run, app)
        return None

    def attempt_first(self, work: Callable[P, Done], *args: P.args, **kwargs: P.kwargs) -> None:
        """`attempt` work that may move the focus, before any later key is passed on."""
        if done := self._app.start_work(work, *args, **kwargs):
            self.wait_for_task(done)

    def wait_for_task(self, done: anyio.Event) -> None:
        """Keep keys back until a task has ended, or has opened a dialog that can take them."""
        app, before = self._app, [*self._app.screen_stack]
        self._ahead.wait_for(lambda: done.is_set() or (app.screen not in before and app.focused))
