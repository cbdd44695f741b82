"""The debug panel and `/status`."""

from echoink_tui.i18n import N_
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand

_AGENT = N_("Agent")
_STATUS = N_("Account, usage limits and context")
_DEBUG = N_("Diagnostics and raw traffic")


def register(registry: Registry) -> None:
    registry.add(
        Action("agent.status", _AGENT, _STATUS, _status, when=lambda app: app.chats.current),
        Action("agent.debug", _AGENT, _DEBUG, _debug, when=lambda app: app.chats.current),
        ScreenCommand("status", _STATUS, lambda pane, _text: _status(pane.echoink), kind="chat"),
        ScreenCommand("debug", _DEBUG, lambda pane, _text: _debug(pane.echoink)),
    )


def _status(app: EchoInkApp) -> Done:
    from echoink_tui.tui.debug.status import show_status

    return show_status(app, pane.conversation) if (pane := app.chats.current) else None


def _debug(app: EchoInkApp) -> Done:
    from echoink_tui.tui.debug.panel import show_debug_panel

    return show_debug_panel(app, pane.conversation) if (pane := app.chats.current) else None
