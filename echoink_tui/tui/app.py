"""The app only composes: it mounts the frame, loads the registrations and routes between them."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from inspect import isawaitable
from typing import Any, ParamSpec, TypeVar

import anyio
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.color import Color
from textual.containers import Container
from textual.screen import Screen

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.background import explained
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain
from echoink_tui.tui.chat.tabs import ChatTabs
from echoink_tui.tui.frames.screen import MainScreen
from echoink_tui.tui.look import LookSettings
from echoink_tui.tui.registry import Done, Registry, registration_modules
from echoink_tui.tui.shell.deck import TabDeck
from echoink_tui.tui.shell.keybar import KeyBar
from echoink_tui.tui.shell.keys import Keys
from echoink_tui.tui.shell.side import SidePane
from echoink_tui.tui.shell.strip import TabStrip
from echoink_tui.tui.themes import DARK, LIGHT
from echoink_tui.workspace.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")

_task_done: ContextVar[anyio.Event] = ContextVar("task_done")


@dataclass(frozen=True)
class Start:
    agent: str = ""
    """If set, the app opens in a conversation with this agent, and no screen may get in front."""
    demo: bool = False


class EchoInkApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "EchoInk"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None

    def __init__(self, workspace: Workspace, start: Start) -> None:
        super().__init__()
        self.workspace = workspace
        self.start = start
        self.registry = Registry()
        self.keys = Keys(self)
        self.tabs = TabDeck()
        self.side = SidePane()
        self.key_bar = KeyBar(self.keys)
        self.chats = ChatTabs(self)
        self.loaded = anyio.Event()
        """Set once every screen and feature has registered."""
        self.key_pressed: Signal[[]] = Signal()
        self._parts: dict[Any, Any] = {}
        self.animation_level = "none"
        workspace.harness.attended = True
        workspace.sections.append(LookSettings)
        workspace.background.problems.listen(self.report)
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        chosen = workspace.settings.peek(LookSettings, "theme")
        self.theme = chosen if str(chosen) in self.available_themes else DARK.name
        self.stylesheet.set_variables(self.get_css_variables())

    @property
    def look(self) -> LookSettings:
        return self.workspace.settings.get(LookSettings)

    def part(self, make: Callable[["EchoInkApp"], T]) -> T:
        """The one instance that a class or function makes of this app, made on first use."""
        if make not in self._parts:
            self._parts[make] = make(self)
        part: T = self._parts[make]
        return part

    def get_css_variables(self) -> dict[str, str]:
        """In a span of text Textual draws `auto 60%` at full strength, so name the colour."""
        variables = super().get_css_variables()
        if variables["text-muted"].startswith("auto"):
            muted = Color.parse(variables["foreground"]).with_alpha(0.66).hex
            variables["text-muted"] = self.theme_variables["text-muted"] = muted
        return variables

    def refresh_css(self, animate: bool = True) -> None:
        """Textual calls it at the start too, which would parse every stylesheet twice."""
        if self.get_css_variables() != self.stylesheet._variables:
            super().refresh_css(animate)

    def get_default_screen(self) -> MainScreen:
        return MainScreen()

    def on_resize(self) -> None:
        self.call_next(self._check_resize)  # Textual would first wait for a timer.

    def compose(self) -> ComposeResult:
        yield TabStrip(self.tabs, self.workspace.root, self.start.demo)
        yield Container(self.tabs, self.side, id="body")
        yield self.key_bar

    async def on_mount(self) -> None:
        await self.chats.restore()
        self.call_after_refresh(self.attempt, self._load_registrations)

    def attempt(self, work: Callable[P, Done], *args: P.args, **kwargs: P.kwargs) -> None:
        """Call `work`, and run what it returns as a task that outlives any widget.

        An error is shown and ends nothing else. It may be called from any task on the loop.
        """
        self.start_work(work, *args, **kwargs)

    def start_work(
        self, work: Callable[P, Done], *args: P.args, **kwargs: P.kwargs
    ) -> anyio.Event | None:
        """`attempt`, giving an event for the end of the task if there is one."""
        done = anyio.Event()

        async def finish(waiting: Awaitable[object]) -> None:
            _task_done.set(done)
            try:
                with self._context():
                    await waiting
            finally:
                done.set()

        try:
            with self._context():
                result = work(*args, **kwargs)
        except EchoInkError as error:
            self.report(error)
            return None
        if not isawaitable(result):
            return None
        self.workspace.background.start(finish, result)
        return done

    def request(self, intent: object) -> None:
        """Hand one of `intents` to the screens that registered for it."""
        for handler in self.registry.handlers[type(intent)]:
            self.attempt(handler, self, intent)

    async def ask(self, screen: Screen[T]) -> T | None:
        """Show a dialog and wait for its result. Only from a task of `attempt`."""
        closed = anyio.Event()
        results: list[T | None] = []

        def keep(result: T | None) -> None:
            results.append(result)
            closed.set()

        if closing := getattr(screen, "closing", None):
            closing.listen(partial(self.keys.wait_for_task, _task_done.get(closed)))
        self.push_screen(screen, keep)
        await closed.wait()
        return results[0]

    def tell(self, text: str) -> None:
        """A brief confirmation. Unlike `notify`, it never reads the text as markup."""
        self.notify(plain(text), markup=False, timeout=4)

    def report(self, error: EchoInkError) -> None:
        text = plain(f"{error.cause}\n{error.next_step}".strip())
        if all(shown.message != text for shown in self._notifications):
            self.notify(text, severity="error", markup=False, timeout=10)

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)
        self.tell(_("Copied."))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.key_pressed()
            await self.keys.take(event)
        else:
            await super().on_event(event)
            if isinstance(event, events.Key | events.Paste):
                await self.keys.came_back(event)

    async def deliver(self, event: events.Event) -> None:
        """Let Textual handle an event that `keys` has no use for."""
        # With the app as its sender, it would count as stopped before the app has handled it.
        event._sender = None
        await super().on_event(event)

    def action_help_quit(self) -> None:
        """Textual's action for Ctrl+C with nothing selected."""
        if (pane := self.chats.current) and pane.conversation.is_busy:
            pane.conversation.stop()
        else:
            self.tell(_("{key} quits.").format(key=self.keys.label_for("quit")))

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print every local variable, which may hold a passphrase or a note."""
        super()._handle_exception(error)
        self._exit_renderables[:] = [Text(plain(str(explained(error))))]

    async def _load_registrations(self) -> None:
        await self.workspace.load_features()
        for module in await anyio.to_thread.run_sync(registration_modules):
            module.register(self.registry)
        self.workspace.start_services()
        for callback in self.registry.on_start:
            self.attempt(callback, self)
        self.loaded.set()
