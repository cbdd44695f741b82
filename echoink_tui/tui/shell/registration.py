"""The actions of the frame: palette, help, tabs, panes and theme."""

from functools import partial

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _, choose_language
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.look import LookSettings
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand
from echoink_tui.tui.settings.keeping import keep_setting
from echoink_tui.tui.shell.line_breaks import break_between_characters
from echoink_tui.tui.themes import DARK, LIGHT

_APP, _TABS, _VIEW = N_("App"), N_("Tabs"), N_("View")


def register(registry: Registry) -> None:
    registry.add(
        Action("palette", _APP, N_("Commands"), _palette, "ctrl+p", N_("commands"), None, False),
        Action("help", _APP, N_("Help and keys"), _help, "f1", N_("help")),
        Action("quit", _APP, N_("Quit"), _quit, "ctrl+q"),
        Action("tab.next", _TABS, N_("Next tab"), lambda a: a.tabs.step(1), "ctrl+pagedown,f8"),
        Action("tab.previous", _TABS, N_("Previous tab"), _previous, "ctrl+pageup,f7"),
        Action("tab.close", _TABS, N_("Close this tab"), _close, "alt+w", when=_closable),
        Action("tab.left", _TABS, N_("Move this tab left"), partial(_move, -1), "shift+f7"),
        Action("tab.right", _TABS, N_("Move this tab right"), partial(_move, 1), "shift+f8"),
        Action("tab.pick", _TABS, N_("Go to a tab"), _pick_tab),
        Action(
            "pane.switch",
            _VIEW,
            N_("Go to the other pane"),
            _switch,
            "f6",
            N_("pane"),
            _split,
            leads=True,
        ),
        Action("pane.zoom", _VIEW, N_("Enlarge the right pane"), _zoom, "f10", when=_split),
        Action("pane.close", _VIEW, N_("Close the right pane"), _close_side, when=_split),
        Action("theme.toggle", _VIEW, N_("Switch between light and dark"), _toggle_theme),
        Action("theme.pick", _VIEW, N_("Choose a theme"), _pick_theme),
        ScreenCommand("help", N_("Help and keys"), lambda pane, _text: _help(pane.echoink)),
    )
    registry.on_start.append(_follow_settings)
    break_between_characters()  # not before the first frame, which need not wait for it


def _follow_settings(app: EchoInkApp) -> None:
    def apply() -> None:
        look = app.look
        choose_language(look.language)
        if look.theme in app.available_themes:
            app.theme = look.theme
        app.screen_stack[0].set_class(look.density == "compact", "-compact")
        app.tabs.changed()
        app.key_bar.refresh()
        app.keys.check()
        if look.theme not in app.available_themes:
            raise EchoInkError(
                _("There is no theme {name}.").format(name=look.theme), _("Choose one in Settings.")
            )

    app.workspace.settings_changed.listen(lambda: app.attempt(apply))
    app.screen_stack[0].screen_layout_refresh_signal.subscribe(app, lambda _screen: app.side.fit())
    apply()


def _palette(app: EchoInkApp) -> Done:
    from echoink_tui.tui.shell.palette import show_palette

    return show_palette(app)


def _help(app: EchoInkApp) -> Done:
    from echoink_tui.tui.shell.palette import show_help

    return show_help(app)


async def _quit(app: EchoInkApp) -> None:
    from echoink_tui.tui.shell.dialog import Confirm

    if any(conversation.is_busy for conversation in app.workspace.conversations.live.values()):
        message = _("An agent is still working. Quitting stops it; queued messages are kept.")
        if not await app.ask(Confirm(_("Quit?"), message, _("quit"))):
            return
    app.exit()


def _previous(app: EchoInkApp) -> Done:
    return app.tabs.step(-1)


def _closable(app: EchoInkApp) -> bool:
    return bool(app.tabs.current and app.tabs.current.closable)


def _close(app: EchoInkApp) -> Done:
    return app.tabs.close(app.tabs.current) if app.tabs.current else None


def _move(by: int, app: EchoInkApp) -> None:
    if app.tabs.current:
        app.tabs.move(app.tabs.current, by)


async def _pick_tab(app: EchoInkApp) -> None:
    from echoink_tui.tui.shell.picker import Item, Picker

    items = [Item(tab, tab.title, is_current=tab is app.tabs.current) for tab in app.tabs.all]
    if tab := await app.ask(Picker(_("Tabs"), items)):
        await app.tabs.show(tab)


def _split(app: EchoInkApp) -> bool:
    return app.side.content is not None


def _switch(app: EchoInkApp) -> None:
    if app.side.has_focus_within:
        app.side.make_room()
        app.tabs.take_focus()
    else:
        app.side.take_focus()


def _zoom(app: EchoInkApp) -> None:
    app.side.toggle_zoom()


def _close_side(app: EchoInkApp) -> Done:
    return app.side.action_close()


def _toggle_theme(app: EchoInkApp) -> Done:
    other = LIGHT if app.current_theme.dark else DARK
    return keep_setting(app, LookSettings, "theme", other.name)


async def _pick_theme(app: EchoInkApp) -> None:
    from echoink_tui.tui.shell.palette import pick_theme

    if name := await pick_theme(app):
        await keep_setting(app, LookSettings, "theme", name)
