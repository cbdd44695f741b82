"""A turn's snapshots, from before the agent starts until its changes are on record."""

import json
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import fsdecode
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from echoink_tui.changes import activity
from echoink_tui.changes.attribution import Attribution, Claimant, Sighting, keys_of
from echoink_tui.changes.contents import version_from
from echoink_tui.changes.entries import is_under
from echoink_tui.changes.folding import described
from echoink_tui.changes.mirror import Progress
from echoink_tui.changes.records import Change, Record
from echoink_tui.changes.running import read_own_writes, running_folder
from echoink_tui.changes.snapshots import no_progress
from echoink_tui.changes.writing import write_lock
from echoink_tui.store.paths import private_dir
from echoink_tui.vault.walk import TooManyFiles

if TYPE_CHECKING:
    from echoink_tui.changes.history import History

# Agents end within about two seconds of losing their client.
_AFTERLIFE_SECONDS = 3.0


@dataclass(frozen=True, slots=True)
class _Running:
    turn: str
    conversation: str
    label: str
    began: float
    roots: list[str]
    since: int


class TrackedTurn:
    """Its methods block. It holds a lock, by which others know that the turn is alive."""

    def __init__(self, history: "History", running: _Running, alive: FileLock) -> None:
        self.id, self.roots = running.turn, running.roots
        self.file = activity.activity_file(history.home, self.id)
        self.problems: list[TooManyFiles] = []
        """One for each folder that the snapshots do not cover."""
        self._history, self._running, self._alive = history, running, alive

    def glance(self, progress: Progress = no_progress) -> None:
        """Between snapshots, so that two authors' changes to one file can be told apart."""
        for root in self.roots:
            self._history.snapshots.glance(root, progress)

    def so_far(self) -> list[Change]:
        """The turn's own changes up to now, apart from those made through `History.apply`."""
        self._snapshot()
        with write_lock(self._history.home):
            return [change for change in self._changes() if change.is_own and not change.implied]

    def finish(self, died_at: float | None = None) -> Record | None:
        history, running = self._history, self._running
        try:
            self._snapshot()
            with write_lock(history.home):
                history.settle_writes()
                ended = died_at or time.time()
                self._close_windows(died_at + _AFTERLIFE_SECONDS if died_at else ended)
                forget = ("DELETE FROM running WHERE turn = ?", self.id)
                history.ledger.add_to_turn(
                    self.id,
                    running.conversation,
                    running.label,
                    self._changes(died_at),
                    forget,
                    died_at,
                )
        finally:
            self.release()
        self._tidy()
        return history.ledger.get(self.id)

    def release(self) -> None:
        """From now on, whoever finds the turn unfinished finishes it."""
        self._alive.release()

    def _snapshot(self) -> None:
        named = [path for window in activity.read_windows(self.file) for path in window.paths]
        for root in self.roots:
            try:
                self._history.snapshots.take(root, also=keys_of(self._history.home, named))
            except TooManyFiles as error:
                self.problems.append(error)

    def _close_windows(self, end: float) -> None:
        for window in activity.read_windows(self.file):
            if window.end == math.inf:
                activity.save_window(self.file, replace(window, end=end))

    def _changes(self, died_at: float | None = None) -> list[Change]:
        history, home = self._history, self._history.home
        rows = history.database.rows(
            "SELECT * FROM sightings WHERE id > ? ORDER BY id", self._running.since
        )
        if not rows:
            return []
        others = set(running_folder(home).glob("*.turn")) - {self.file}
        attribution = Attribution(
            history.contents,
            Claimant(home, activity.read_windows(self.file)),
            [Claimant(home, activity.read_windows(file)) for file in others],
            read_own_writes(home),
        )
        recorded = history.ledger.get(self.id)
        applied = {p for c in (recorded.changes if recorded else ()) for p in (c.path, c.origin)}
        sightings = []
        for _id, path, at, *versions, doubt in rows:
            seen = Sighting(
                fsdecode(path), at, version_from(*versions[:2]), version_from(*versions[2:]), doubt
            )
            if died_at and not (seen.new and seen.new.is_file):
                # A removal is dated by its folder, which may have changed again since.
                seen = replace(seen, at=min(at, died_at))
            covered = any(is_under(seen.path, root) for root in self.roots)
            if covered and not (seen.path in applied and attribution.is_our_write(seen)):
                sightings.append(seen)
        changes = attribution.changes(sightings)
        return [
            *described(history.contents, (change for change in changes if change.is_own)),
            *described(history.contents, (change for change in changes if not change.is_own)),
        ]

    def _tidy(self) -> None:
        database = self._history.database
        with self._history.snapshots.lock:
            ((since, began),) = database.rows("SELECT min(since), min(began) FROM running")
            database.rows("DELETE FROM sightings WHERE id <= ifnull(?, id)", since)
            if began is None:
                for file in running_folder(self._history.home).iterdir():
                    file.unlink(missing_ok=True)


def begin_turn(
    history: "History",
    turn: str,
    conversation: str,
    label: str,
    roots: Sequence[str],
    progress: Progress = no_progress,
) -> TrackedTurn:
    """Take the snapshot from before a turn. From its return on, the turn can be undone."""
    history.settle()
    history.ledger.free_id(turn)
    covered, problems = [], []
    with history.snapshots.waiting(progress):
        history.snapshots.mark_used(roots)
        began = time.time()
        for root in roots:
            try:
                history.snapshots.take_unless_refused(root, progress)
                covered.append(root)
            except TooManyFiles as error:
                problems.append(error)
        private_dir(running_folder(history.home))
        alive = _life_sign(history, turn)
        alive.acquire()
        activity.activity_file(history.home, turn).touch()
        ((since,),) = history.database.rows("SELECT ifnull(max(id), 0) FROM sightings")
        row = (turn, conversation, label, began, json.dumps(covered), since)
        history.database.rows("INSERT INTO running VALUES (?, ?, ?, ?, ?, ?)", *row)
    tracked = TrackedTurn(
        history, _Running(turn, conversation, label, began, covered, since), alive
    )
    tracked.problems += problems
    return tracked


def finish_abandoned(history: "History") -> None:
    """Put on record the turns whose process died."""
    for (turn,) in history.database.rows("SELECT turn FROM running ORDER BY began"):
        private_dir(running_folder(history.home))
        alive = _life_sign(history, turn)
        try:
            alive.acquire(blocking=False)
        except Timeout:
            continue
        rows = history.database.rows("SELECT * FROM running WHERE turn = ?", turn)
        if not rows:
            alive.release()
            continue
        _turn, conversation, label, began, roots, since = rows[0]
        running = _Running(turn, conversation, label, began, json.loads(roots), since)
        tracked = TrackedTurn(history, running, alive)
        tracked.finish(died_at=tracked.file.stat().st_mtime if tracked.file.exists() else began)


def _life_sign(history: "History", turn: str) -> FileLock:
    return FileLock(running_folder(history.home) / f"{turn}.lock", thread_local=False)
