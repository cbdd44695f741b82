"""The turn hook that puts on record what a turn did to the files."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import anyio
from psutil import Process, pids

from echoink_tui.changes.activity import Activity, Window
from echoink_tui.changes.history import History
from echoink_tui.changes.leftovers import is_alive, left_behind
from echoink_tui.changes.notices import reverted_report, warnings_for
from echoink_tui.changes.records import Change, Record
from echoink_tui.changes.scope import roots_for
from echoink_tui.changes.tracking import TrackedTurn, begin_turn
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.background import explained
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.protocol.events import (
    Event,
    FilesChanged,
    NoticeRaised,
    ProgressReported,
    ToolUpdated,
)
from echoink_tui.protocol.requests import Attachment
from echoink_tui.protocol.steps import FileChange
from echoink_tui.workspace.changes import VaultChanges, label_of

_QUIET_SECONDS = 0.5
_BEAT_SECONDS = 1.0
# A turn that ends right after its last call is spared a look that its end would repeat.
_LULL_SECONDS = 0.03
# Looking at a large folder without a watcher is slow; it may take a tenth of the time.
_REST_FACTOR = 10


@asynccontextmanager
async def tracking(changes: VaultChanges, run: TurnRun) -> AsyncIterator[None]:
    try:
        tracked, untold, report = await changes.call(_begin, run)
    except (EchoInkError, OSError) as raised:
        error = explained(raised)
        cause = _("The turn was not started, since it could not have been undone. {cause}")
        raise EchoInkError(cause.format(cause=error.cause), error.next_step) from raised
    if run.turn.progress:
        run.emit(ProgressReported(""))
    if report:
        run.references.append(Attachment("reference", "changes that the user reverted", report))
    follower = _Follower(changes, tracked, run)
    changes.running[run.id] = tracked
    stop_hearing = run.happened.listen(follower.hear)
    stop_noting = run.called_for_agent.listen(lambda call: follower.note(ToolUpdated(call)))
    run.harness.background.start(follower.follow)
    try:
        yield
    finally:
        stop_hearing()
        stop_noting()
        del changes.running[run.id]
        with anyio.CancelScope(shield=True):
            try:
                await follower.end()
                was_heard = not run.request.text.startswith("/") and bool(
                    run.turn.answer or run.turn.steps
                )
                record, warnings = await changes.change(_finish, tracked, untold * was_heard)
            except (EchoInkError, OSError) as error:
                text = _("This turn's changes will be listed once they can be saved. {error}")
                record, warnings = None, [text.format(error=explained(error))]
            finally:
                tracked.release()
        if record and record.files:
            files = (FileChange(c.path, c.status, c.added, c.removed) for c in record.files)
            run.emit(FilesChanged(tuple(files)))
        for warning in warnings:
            run.emit(NoticeRaised(warning, "warning"))


def _begin(history: History, run: TurnRun) -> tuple[TrackedTurn, list[Change], str]:
    request, shown_at = run.request, time.monotonic()

    def progress(copied: int) -> None:
        nonlocal shown_at
        anyio.from_thread.check_cancelled()
        if time.monotonic() - shown_at > _QUIET_SECONDS:
            shown_at = time.monotonic()
            text = _("Keeping a copy for undo: {count:,} files").format(count=copied)
            text = text if copied > 1 else _("Looking through the files, for undo")
            if ProgressReported(text) != run.turn.progress:
                anyio.from_thread.run_sync(run.emit, ProgressReported(text))

    untold = history.ledger.untold(run.conversation.id)
    report = reverted_report(history, untold)
    folders = [request.workspace, *request.extra_folders, *request.export_folders]
    roots = roots_for(history.home, folders)
    tracked = begin_turn(history, run.id, run.conversation.id, label_of(run), roots, progress)
    return tracked, [change for _label, change in untold], report


def _finish(
    history: History, tracked: TrackedTurn, told: list[Change]
) -> tuple[Record | None, list[str]]:
    record = tracked.finish()
    if told:
        history.ledger.set_told(told)
    return record, warnings_for(history, record, tracked.problems)


class _Follower:
    """While a turn runs: notes when it can write, and looks at the disk after each tool call."""

    def __init__(self, changes: VaultChanges, tracked: TrackedTurn, run: TurnRun) -> None:
        self._changes, self._tracked, self._run = changes, tracked, run
        self._activity = Activity(tracked.file, keeps_text=run.conversation.is_saved)
        self._folders = [run.harness.home.root / root for root in tracked.roots]
        self._older = set(pids())
        self._ended_commands: dict[str, Window] = {}
        self._leftovers: dict[str, list[Process]] = {}
        self._wanted, self._done = anyio.Event(), anyio.Event()
        self._following = anyio.CancelScope()

    def hear(self, event: Event) -> None:
        if isinstance(event, ToolUpdated) and self._run.cannot_write(event.call):
            event = ToolUpdated(replace(event.call, sandboxed=True))
        self.note(event)

    def note(self, event: Event) -> None:
        window = self._activity.hear(event)
        if window and window.end < math.inf:
            if window.anywhere:
                self._ended_commands[window.call] = window
            self._wanted.set()

    async def follow(self) -> None:
        try:
            # What fails here is met again, and reported, by the snapshot that ends the turn.
            with self._following, suppress(EchoInkError, OSError):
                await self._keep_looking()
        finally:
            self._done.set()

    async def end(self) -> None:
        self._following.cancel()
        await self._done.wait()
        await self._check_leftovers()
        if self._leftovers:
            text = _("A process that this turn started still runs. Undo misses what it does now.")
            self._run.emit(NoticeRaised(text, "warning"))

    async def _keep_looking(self) -> None:
        next_look = time.monotonic() + _BEAT_SECONDS
        while True:
            with anyio.move_on_after(_BEAT_SECONDS):
                await self._wanted.wait()
            wanted, self._wanted = self._wanted.is_set(), anyio.Event()
            self._activity.beat()
            await self._check_leftovers()
            if wanted or time.monotonic() > next_look:
                await anyio.sleep(_LULL_SECONDS)
                began = time.monotonic()
                await self._changes.call(lambda _history: self._tracked.glance(stoppable))
                next_look = began + _REST_FACTOR * (time.monotonic() - began)

    async def _check_leftovers(self) -> None:
        """A command can write for as long as a process that it started lives."""
        for call, window in [*self._ended_commands.items()]:
            found = await anyio.to_thread.run_sync(left_behind, window, self._folders, self._older)
            if found:
                self._leftovers[call] = found
                self._activity.extend(call, math.inf)
            del self._ended_commands[call]
        for call, processes in [*self._leftovers.items()]:
            if not any(map(is_alive, processes)):
                del self._leftovers[call]
                self._activity.extend(call, time.time())


def stoppable(_copied: int) -> None:
    """As the progress of a snapshot, it lets a cancelled task end it."""
    anyio.from_thread.check_cancelled()
