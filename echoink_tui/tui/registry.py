"""Where screens announce themselves. Keys, palette, key bar, help and composer all read it.

Each folder of `tui/` may have a `registration.py` with `register(registry)`. All of them are
imported right after the first frame, so they import their widgets only when asked to act.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp
    from echoink_tui.tui.chat.pane import ChatPane

T = TypeVar("T")
Done = Awaitable[object] | None
"""What a callback returns. An awaitable runs as a task, and its `EchoInkError` becomes a toast."""


@dataclass(frozen=True)
class Action:
    """Mark `group`, `title` and `hint` with `N_`."""

    id: str
    group: str
    title: str
    run: Callable[["EchoInkApp"], Done]
    keys: str = ""
    """Separated by commas. The focused widget's own bindings come first."""
    hint: str = ""
    """A word for the key bar. Few actions have one."""
    when: Callable[["EchoInkApp"], object] | None = None
    in_palette: bool = True
    leads: bool = False
    """Its hint comes before those of other actions, which a narrow key bar drops first."""


@dataclass(frozen=True)
class ScreenCommand:
    """A slash command that acts on the screen at once, without becoming a turn."""

    name: str
    summary: str
    run: Callable[["ChatPane", str], Done]
    aliases: tuple[str, ...] = ()
    kind: str = ""
    """Only in conversations of this kind, where it hides a general command of the same name."""


@dataclass(frozen=True)
class Suggestion:
    label: str
    insert: str
    """Replaces the trigger and what was typed after it."""
    detail: str = ""
    attach: str = ""
    """A path to attach as well."""


Completer = Callable[["ChatPane", str], Awaitable[Sequence[Suggestion]]]


class Registry:
    def __init__(self) -> None:
        self.actions: dict[str, Action] = {}
        self.commands: list[ScreenCommand] = []
        self.completers: dict[str, list[Completer]] = defaultdict(list)
        """By trigger, `@` or `/`. Each gets what was typed after the trigger."""
        self.on_start: list[Callable[[EchoInkApp], Done]] = []
        """Called once every screen and feature has registered."""
        self.handlers: dict[type, list[Callable[[EchoInkApp, Any], Done]]] = defaultdict(list)
        self._offered: dict[type, list[Any]] = defaultdict(list)

    def add(self, *items: Action | ScreenCommand) -> None:
        for item in items:
            if isinstance(item, Action):
                self.actions[item.id] = item
            else:
                self.commands.append(item)

    def handle(self, intent: type[T], handler: Callable[["EchoInkApp", T], Done]) -> None:
        self.handlers[intent].append(handler)

    def offer(self, item: object) -> None:
        """Contribute to a screen that defines the item's type, such as a line for Home."""
        self._offered[type(item)].append(item)

    def offered(self, kind: type[T]) -> list[T]:
        return self._offered[kind]


def registration_modules() -> list[ModuleType]:
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/registration.py"))
    return [import_module(f"{__package__}.{folder}.registration") for folder in folders]
