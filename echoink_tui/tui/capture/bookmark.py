"""Captures run here, not in their dialog, so that they go on when it is closed."""

import anyio
from anyio.to_thread import run_sync

from echoink_tui.capture.capturer import Capturer, Job
from echoink_tui.capture.shelf import Shelf
from echoink_tui.capture.sources import find_sources
from echoink_tui.i18n import _
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.capture.dialog import BookmarkDialog
from echoink_tui.tui.intents import Compose, OpenNote


class Bookmarks:
    def __init__(self, app: EchoInkApp) -> None:
        self._app = app
        self._capturer = Capturer(Shelf(app.workspace.home))
        self._jobs: list[Job] = []
        self._running: set[anyio.CancelScope] = set()
        self._dialog: BookmarkDialog | None = None

    async def show(self, text: str) -> None:
        app = self._app
        self._dialog = BookmarkDialog(self._jobs, self._start, self._stop)
        if text:
            self._start(text)
        chosen = await app.ask(self._dialog)
        self._dialog = None
        if not self._running:
            self._jobs = []
        if isinstance(chosen, Job):
            app.request(OpenNote(chosen.path))
        elif chosen:
            app.request(Compose("/maintain", send=True))

    def _start(self, text: str) -> None:
        self._app.attempt(self._capture, text)

    def _stop(self) -> None:
        for scope in self._running:
            scope.cancel()

    async def _capture(self, text: str) -> None:
        jobs = [Job(source) for source in await run_sync(find_sources, text)]
        self._jobs += jobs
        scope = anyio.CancelScope()
        self._running.add(scope)
        self._changed()
        try:
            with scope:
                await self._capturer.run(jobs, lambda job: self._changed())
        finally:
            self._running.remove(scope)
            for job in jobs:
                if not job.finished:
                    job.state, job.detail = "failed", _("Stopped.")
        self._changed()
        if not self._dialog:
            summary = _("Captured {done} of {total}. Press {key} for details and /maintain.")
            done, key = sum(bool(job.path) for job in jobs), self._app.keys.label_for("capture")
            self._app.tell(summary.format(done=done, total=len(jobs), key=key))

    def _changed(self) -> None:
        if self._dialog and self._dialog.is_mounted:
            self._dialog.show_jobs()
