"""Home's tab, actions and settings."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, cast

from echoink_tui.i18n import N_, _
from echoink_tui.store.settings import Section, setting
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home.offers import HomeLine, HomeLines, RefreshHome, ShowNotes
from echoink_tui.tui.registry import Action, Done, Registry
from echoink_tui.tui.shell.deck import Tab
from echoink_tui.tui.shell.dialog import ShowText
from echoink_tui.workspace.notes import Notes

if TYPE_CHECKING:
    from echoink_tui.tui.home.pane import HomePane

_HOME = N_("Home")
_ON_HOME = (
    ("filter", "filter", N_("Filter the cards")),
    ("sort", "sort", N_("Sort the cards")),
    ("clear", "clear", N_("Show all cards")),
    ("menu", "menu", N_("Copy or use this card")),
    ("earlier", "month(-1)", N_("Previous month")),
    ("later", "month(1)", N_("Next month")),
    ("today", "month(0)", N_("This month")),
)


@dataclass(frozen=True)
class HomeSettings(Section):
    key = "home"
    title = _HOME

    at_start: Literal["tab", "front", "closed"] = setting(
        "tab", N_("Whether Home starts as a tab behind the chat, in front of it, or closed.")
    )


def register(registry: Registry) -> None:
    registry.add(
        Action("home.show", _HOME, N_("Go to Home"), _show, "alt+h"),
        Action("home.check", _HOME, N_("Check the vault's health"), _check),
        Action("home.checks", _HOME, N_("History of checks"), _history),
    )
    for name, action, title in _ON_HOME:
        registry.add(Action(f"home.{name}", _HOME, title, partial(_run, action), when=_is_current))
    registry.offer(HomeLines(_unwatched))
    registry.handle(RefreshHome, _refresh)
    registry.handle(ShowNotes, _show_notes)
    registry.on_start.append(_start)


def _start(app: EchoInkApp) -> Done:
    app.workspace.sections.append(HomeSettings)
    at_start = app.workspace.settings.get(HomeSettings).at_start
    if at_start != "closed":
        app.tabs.add(_tab(app))
    in_front = at_start == "front" and not (app.start.agent or app.start.demo)
    return _show(app) if in_front else None


def _tab(app: EchoInkApp) -> Tab:
    def make() -> "HomePane":
        from echoink_tui.tui.home.pane import HomePane

        return HomePane(app)

    return Tab("home", _(_HOME), make, rank=0)


def _pane(app: EchoInkApp) -> "HomePane | None":
    tab = app.tabs.get("home")
    return cast("HomePane | None", tab and tab.widget)


def _is_current(app: EchoInkApp) -> bool:
    return bool(app.tabs.current and app.tabs.current.id == "home")


def _show(app: EchoInkApp) -> Done:
    return app.tabs.show(_tab(app))


def _run(action: str, app: EchoInkApp) -> Done:
    return pane.run_action(action) if (pane := _pane(app)) else None


def _refresh(app: EchoInkApp, _intent: RefreshHome) -> None:
    if pane := _pane(app):
        pane.refresher.outdate()


async def _show_notes(app: EchoInkApp, intent: ShowNotes) -> None:
    from echoink_tui.vault.cards import CardQuery

    await app.tabs.show(_tab(app))
    if pane := _pane(app):
        pane.list_cards(CardQuery(intent.group, intent.status, folder=intent.folder))


async def _unwatched(app: EchoInkApp) -> list[HomeLine]:
    problem = app.workspace.part(Notes).vault.watcher.problem
    title = _("Changes on disk show late")
    text = _(
        "The system refuses to watch this folder: {problem}. EchoInk looks for changes every few "
        "seconds instead. On Linux, raise fs.inotify.max_user_watches."
    ).format(problem=problem)
    return [HomeLine(title, lambda app: app.ask(ShowText(title, text)))] if problem else []


def _check(app: EchoInkApp) -> Done:
    from echoink_tui.tui.home.lists import run_check

    return run_check(app)


def _history(app: EchoInkApp) -> Done:
    from echoink_tui.tui.home.lists import show_checks

    return show_checks(app)
