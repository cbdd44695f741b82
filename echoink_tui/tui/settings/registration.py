"""Opens the settings."""

from echoink_tui.i18n import N_
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand


def register(registry: Registry) -> None:
    registry.add(
        Action("settings", N_("App"), N_("Settings"), _open, "f9"),
        ScreenCommand("settings", N_("Settings"), lambda pane, text: _open(pane.echoink, text)),
    )


def _open(app: EchoInkApp, query: str = "") -> Done:
    from echoink_tui.tui.settings.screen import SettingsScreen

    return app.ask(SettingsScreen(query))
