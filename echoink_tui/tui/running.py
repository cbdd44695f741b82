"""Runs the app on an open workspace until the user quits or the terminal goes away."""

import anyio

from echoink_tui.i18n import choose_language
from echoink_tui.system import ending_signals
from echoink_tui.tui.app import EchoInkApp, Start
from echoink_tui.tui.look import LookSettings
from echoink_tui.workspace.workspace import Workspace


async def run_app(workspace: Workspace, start: Start) -> int:
    """The exit code."""
    choose_language(workspace.settings.get(LookSettings).language)
    app = EchoInkApp(workspace, start)
    workspace.background.start(_exit_on_signal, app)
    await app.run_async()
    return app.return_code or 0


async def _exit_on_signal(app: EchoInkApp) -> None:
    with anyio.open_signal_receiver(*ending_signals()) as signals:
        async for _signal in signals:
            # First, since writing to a terminal that is gone can hold the app up.
            await app.workspace.conversations.close_all()
            app.exit()
