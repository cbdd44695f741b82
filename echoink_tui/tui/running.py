"""Runs the app on an open workspace until the user quits or the terminal goes away."""

import gc
import os
from typing import TYPE_CHECKING

from echoink_tui.i18n import choose_language
from echoink_tui.system import return_freed_memory, when_told_to_end
from echoink_tui.tui.app import EchoInkApp, Start
from echoink_tui.tui.look import LookSettings
from echoink_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from echoink_tui.tui.launch.early import EarlyScreen


async def run_app(workspace: Workspace, start: Start, early: "EarlyScreen | None" = None) -> int:
    """The exit code."""
    choose_language(workspace.settings.get(LookSettings).language)
    app = EchoInkApp(workspace, start)
    if os.name == "posix":
        from echoink_tui.tui.launch.driver import TerminalDriver

        app.driver_class, TerminalDriver.early = TerminalDriver, early
    workspace.background.start(_collect_garbage_once_loaded, app)
    workspace.background.start(when_told_to_end, lambda: _exit(app))
    await app.run_async()
    return app.return_code or 0


async def _collect_garbage_once_loaded(app: EchoInkApp) -> None:
    await app.loaded.wait()
    # Searching all that the launch made would stall a stream for tens of milliseconds each time.
    gc.freeze()
    gc.enable()
    return_freed_memory()


async def _exit(app: EchoInkApp) -> None:
    # First, since writing to a terminal that is gone can hold the app up.
    await app.workspace.conversations.close_all()
    app.exit()
