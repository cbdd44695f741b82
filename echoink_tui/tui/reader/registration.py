"""The reader's actions, and the intents that open it."""

from collections.abc import Callable
from functools import partial

from echoink_tui.i18n import N_
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import FollowLink, OpenNote
from echoink_tui.tui.reader.reading import Reading
from echoink_tui.tui.registry import Action, Done, Registry

_ACTIONS = {
    "back": N_("Back to the previous note"),
    "forward": N_("Forward to the next note"),
    "outline": N_("Outline of this note"),
    "backlinks": N_("Notes that link here"),
    "attach": N_("Attach this note or the selection to the message"),
    "copy_link": N_("Copy a link to this note"),
    "external_editor": N_("Open this note in $EDITOR"),
    "obsidian": N_("Open this note in Obsidian"),
}


def register(registry: Registry) -> None:
    registry.handle(OpenNote, lambda app, intent: app.part(Reading).open(intent.path, intent.line))
    registry.handle(FollowLink, lambda app, intent: app.part(Reading).follow(intent.target))
    for name, title in _ACTIONS.items():
        run: Callable[[EchoInkApp], Done] = partial(_run, name)
        registry.add(Action(f"reader.{name}", N_("Reader"), title, run, when=_is_reading))


def _is_reading(app: EchoInkApp) -> bool:
    return app.part(Reading).pane is not None


def _run(name: str, app: EchoInkApp) -> Done:
    pane = app.part(Reading).pane
    return pane.run_action(name) if pane else None
