"""The record of what changed in a vault. Everything here blocks: call it in a worker thread."""

import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from echoink_tui.changes.contents import Contents, Version
from echoink_tui.changes.entries import Entry, parents
from echoink_tui.changes.folding import described
from echoink_tui.changes.journal import is_open
from echoink_tui.changes.ledger import Ledger
from echoink_tui.changes.merge import Side
from echoink_tui.changes.plan import Plan
from echoink_tui.changes.records import Change, Kind, Record
from echoink_tui.changes.schema import FILE_NAME, MIGRATIONS
from echoink_tui.changes.snapshots import Snapshots
from echoink_tui.changes.tracking import finish_abandoned
from echoink_tui.changes.writing import (
    ChangedMeanwhile,
    Write,
    recover,
    resolve,
    write_files,
    write_lock,
)
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.store.database import Database
from echoink_tui.store.home import VaultHome


class History:
    def __init__(self, home: VaultHome) -> None:
        self.home = home
        self.database = Database(home.data / FILE_NAME, MIGRATIONS)
        self.database.rows("PRAGMA secure_delete=ON")
        self.contents = Contents(self.database)
        self.ledger = Ledger(self.database, self.contents)
        self.snapshots = Snapshots(home, self.database)

    def close(self) -> None:
        self.database.close()

    def settle(self) -> None:
        """Put on record whatever a crash left open. Quick when there is nothing."""
        self.settle_writes()
        finish_abandoned(self)

    def apply(
        self,
        writes: Sequence[Write],
        *,
        label: str = "",
        turn: str = "",
        conversation: str = "",
        prefer: Side | None = None,
    ) -> list[Change]:
        """Write files as one change that can be undone: part of `turn`, or an edit of its own.

        A file that is no longer as `seen` is merged. Where that conflicts, nothing is written
        and `ChangedMeanwhile` names the paths, unless `prefer` picks a side: `ours` is the
        new content and `theirs` the disk's. A file deleted and a like one added are a rename.
        """
        with write_lock(self.home):
            self.settle_writes()
            plan, usual = Plan(self.home, self.contents, prefer), _usual_mode(self.home)
            for write in writes:
                path = resolve(self.home.root, write.path, follow=isinstance(write.new, bytes))
                now = plan.holds(path)
                mode = now.mode if now and now.is_file else stat.S_IFREG | usual & 0o666
                seen = self._version(write.seen, mode)
                if now and stat.S_ISLNK(now.mode) and isinstance(write.seen, bytes):
                    seen = now  # removing a link loses no text
                plan.move((path, seen), (path, self._version(write.new, mode)))
                for folder in parents(path) if write.new is not None else ():
                    if plan.holds(folder) is None:
                        plan.move((folder, None), (folder, Version(stat.S_IFDIR | usual, b"")))
            changes = described(self.contents, plan.changes())
            if refused := [*plan.clashes, *plan.skipped]:
                raise ChangedMeanwhile(refused)
            if changes:
                self.commit("edit", conversation, label, changes, part_of=turn)
            return changes

    def commit(
        self,
        kind: Kind,
        conversation: str,
        label: str,
        changes: Sequence[Change],
        marks: Iterable[tuple[int, str, str]] = (),
        part_of: str = "",
    ) -> None:
        """Write the files and their record, both or neither. Hold the write lock."""
        moves = [move for change in changes for move in _moves(change)]
        paths = [path for path, _old, _new in moves]
        running = bool(self.database.rows("SELECT 1 FROM running"))
        if running:  # so that a running turn's own changes to these files stay apart from ours
            self.snapshots.look_at(paths)
        record = self.ledger.add_pending(kind, conversation, label, changes, marks, part_of)
        try:
            # What is about to be overwritten must be on the disk first.
            self.database.rows("PRAGMA wal_checkpoint(PASSIVE)")
            outside = [os.path.dirname(path) for path in paths if os.path.isabs(path)]
            root = Path(os.path.commonpath([self.home.root, *outside]))
            writes = [
                Write(
                    (self.home.root / path).relative_to(root).as_posix() if outside else path,
                    self.contents.entry(new),
                    self.contents.entry(old),
                )
                for path, old, new in moves
            ]
            write_files(self.home, writes, root, self._receipt(record))
        finally:
            self.settle_writes()
        if running:
            self.snapshots.look_at(paths)

    def settle_writes(self) -> None:
        recover(self.home)
        if self.ledger.pending():
            with write_lock(self.home):
                recover(self.home)
                if is_open(self.home):  # the vault is away, so the outcome is not known yet
                    return
                for record in self.ledger.pending():
                    if self._receipt(record).exists():
                        self.ledger.confirm(record)
                    else:
                        self.ledger.discard(record)
                    self._receipt(record).unlink(missing_ok=True)

    def require(self, turn: str) -> Record:
        if record := self.ledger.get(turn):
            return record
        raise EchoInkError(
            _("No changes of turn {turn} are on record.").format(turn=turn),
            _("It changed no file, or is too old. See the others: echoink changes"),
        )

    def of_note(self, path: str) -> list[Record]:
        """Every change to a file, newest first and under its earlier names too, each in a copy
        of its record that has no other."""
        found: list[Record] = []
        until = float("inf")
        while path:
            where = "path = ? AND NOT pending AND NOT implied AND at < ?"
            changes, path = self.ledger.changes(where, os.fsencode(path), until), ""
            for change in reversed(changes):
                record = self.ledger.heading(change.record)
                # One step can be on record twice: as its author's, and as made meanwhile.
                if change.is_own or not any(
                    other.is_own and other.after == change.after for other in changes
                ):
                    found.append(replace(record, changes=(change,)))
                    if change.origin:
                        path, until = change.origin, record.at
                        break
        return found

    def _receipt(self, record: int) -> Path:
        return self.home.data / f"write-{record}.done"

    def _version(self, content: bytes | Entry | None, mode: int) -> Version | None:
        if isinstance(content, Entry):
            if content.is_folder:
                return Version(content.mode, b"")
            return self.contents.keep(content.mode, content.data)
        return None if content is None else self.contents.keep(mode, content)


def _moves(change: Change) -> list[tuple[str, Version | None, Version | None]]:
    if change.origin:
        return [(change.origin, change.before, None), (change.path, None, change.after)]
    return [(change.path, change.before, change.after)]


def _usual_mode(home: VaultHome) -> int:
    """The mode that the user's umask gives; asking for the umask would change it for a moment."""
    probe = home.data / "mode.probe"
    os.close(os.open(probe, os.O_CREAT | os.O_WRONLY, 0o777))
    try:
        return probe.stat().st_mode & 0o777
    finally:
        probe.unlink()
