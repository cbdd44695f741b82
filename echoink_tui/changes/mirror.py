"""A copy of each tracked folder as it was last seen, shared by all turns and processes.

Bringing it up to date is the snapshot. While a turn runs, each difference is also logged as a
sighting, with the time at which the disk says that it happened.
"""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from os import fsdecode, fsencode
from pathlib import Path
from typing import Any

from echoink_tui.changes.contents import Version, read_version, store_contents
from echoink_tui.changes.entries import digest, parents
from echoink_tui.changes.scope import Folder, Scope, is_skipped, join, list_tree
from echoink_tui.store.database import Database
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.walk import MAX_FILES, TooManyFiles

Progress = Callable[[int], None]
"""Gets the number of files copied so far. What it raises ends the scan; no work is lost."""
Known = tuple[int, bytes, int]
"""A row of `files`: mode, key and stamp."""

_IGNORED = Version(0, b"")
_UNSURE = 0
_BATCH_BYTES = 4 * 2**20
_SPARE_BYTES = 2 * 2**30
_BATCH_FILES = 4000
_TICK_NS = 30_000_000
_COARSE_TICK_NS = 2_100_000_000


def below(folder: str) -> tuple[bytes, bytes, bytes]:
    """Parameters for `x = ? OR x > ? AND x < ?`, which finds a folder and all in it."""
    key = fsencode(folder)
    return key, key + b"/", key + b"0"


class Scan:
    """One pass over a root. Hold the snapshot lock while it runs."""

    def __init__(
        self,
        home: VaultHome,
        database: Database,
        root: str,
        watched_since: float | None,
        last_look: float,
        progress: Progress,
    ) -> None:
        self.seen = 0
        self._database, self._root = database, root
        self._scope = Scope(home, root)
        self._watched_since, self._progress = watched_since, progress
        self._last_look, self._began = last_look, time.time_ns()
        self._copied = self._waiting_bytes = 0
        self._has_room = self._check_room()
        self._contents: dict[bytes, bytes] = {}
        self._files: list[tuple[Any, ...]] = []
        self._sightings: list[tuple[Any, ...]] = []
        self._statements: list[tuple[str, tuple[Any, ...]]] = []

    def everything(self) -> None:
        if not self._database.rows("SELECT 1 FROM folders WHERE path = ?", fsencode(self._root)):
            for _folder in self._walk(self._root):  # refuses too many files before copying any
                pass
            self.seen = 0
        self._tree(self._root, 0)
        self._flush()

    def only(self, paths: Iterable[str]) -> None:
        """Look at these paths, and at all that is below those that are folders."""
        if self._scope.honours_gitignore:
            return self.everything()
        folders: dict[str, bool] = {}
        tops = {self._top(path, folders) for path in paths if not is_skipped(path)}
        for path in tops:
            folder, _slash, name = path.rpartition("/")
            if not tops.isdisjoint(parents(path)) or name in self._scope.skipped_names(folder):
                continue
            known, status = self._known(path), self._status(path)
            self._sign(folder, b"")
            if status is None:
                self._remove(folder, name, known)
                continue
            if known is None or known[2] != _stamp(status):
                self._update(folder, name, status, known, 0, quiet=False)
            if stat.S_ISDIR(status.st_mode):
                self._tree(path, status.st_ctime_ns)
        self._flush()
        return None

    def _top(self, path: str, folders: dict[str, bool]) -> str:
        """The path, or the highest place above it that is not a folder both then and now."""
        for folder in reversed(parents(path)):
            if folder not in folders:
                known, status = self._known(folder), self._status(folder)
                folders[folder] = bool(
                    known and status and stat.S_ISDIR(known[0]) and stat.S_ISDIR(status.st_mode)
                )
            if not folders[folder]:
                return folder
        return path

    def _tree(self, top: str, moved_at: int) -> None:
        inherited = {top: (moved_at, False)}
        for found in self._walk(top):
            folder, listing = found.path, found.listing
            moved_at, quiet = inherited.pop(folder)
            known = self._compare(found, moved_at, quiet)
            for name in found.subfolders:
                # What was ignored until now is not new, and an undo must not remove it.
                was_ignored = name in known and known[name][0] == _IGNORED.mode
                at = max(moved_at, listing[name].st_ctime_ns)
                inherited[join(folder, name)] = at, quiet or was_ignored

    def _walk(self, top: str) -> Iterator[Folder]:
        for folder in list_tree(self._scope, top):
            self._progress(self._copied)
            self.seen += len(folder.listing) - len(folder.subfolders)
            if self.seen > MAX_FILES:
                raise TooManyFiles(Path(self._scope.full(self._root)))
            yield folder

    def _compare(self, found: Folder, moved_at: int, quiet: bool) -> dict[str, Known]:
        """Returns what the folder held before, or nothing where that is what it holds now."""
        folder, listing, ignored, _subfolders = found
        stamps = tuple(map(_stamp, listing.values()))
        signature = digest(fsencode("/".join([*listing, str(hash(stamps)), *sorted(ignored)])))
        key = fsencode(folder)
        if self._database.rows(
            "SELECT 1 FROM folders WHERE path = ? AND signature = ?", key, signature
        ):
            return {}
        rows = self._database.rows("SELECT name, mode, key, stamp FROM files WHERE folder = ?", key)
        known: dict[str, Known] = {fsdecode(row[0]): row[1:] for row in rows}
        self._sign(folder, b"")
        for name in known.keys() - listing.keys():
            self._remove(folder, name, known[name])
        sure = True
        for (name, status), stamp in zip(listing.items(), stamps, strict=True):
            was = known.get(name)
            if name in ignored:
                if was is None or was[0] != _IGNORED.mode:
                    self._remove_below(join(folder, name), None)
                    self._files.append((key, fsencode(name), *_IGNORED, _UNSURE))
            elif was is None or was[2] != stamp:
                sure &= self._update(folder, name, status, was, moved_at, quiet)
        if sure:
            self._sign(folder, signature)
        return known

    def _update(
        self,
        folder: str,
        name: str,
        status: os.stat_result,
        known: Known | None,
        moved_at: int,
        quiet: bool,
    ) -> bool:
        """Says whether any later write is sure to change the file's stamp."""
        path = join(folder, name)
        try:
            new, data = read_version(self._scope.full(path), status, self._has_room)
        except OSError:
            if self._status(path) is None:
                self._remove(folder, name, known)
            return False
        changed = status.st_ctime_ns
        tick = _TICK_NS if changed % 10**9 else _COARSE_TICK_NS
        sure = new.is_folder or not self._began - tick <= changed <= time.time_ns() + tick
        stamp = _stamp(status) if sure else _UNSURE
        self._files.append((fsencode(folder), fsencode(name), *new, stamp))
        old = Version(*known[:2]) if known else None
        if old != new:
            if old and old.is_folder and not new.is_folder:
                self._remove_below(path, changed)
            if self._watched_since and not quiet and old != _IGNORED:
                # A file that came along with its folder has the time of its last write.
                moved = old is None or changed < self._watched_since * 1e9
                self._sight(path, old, new, max(changed, moved_at) if moved else changed)
        if data is not None and (old is None or old.key != new.key):
            self._contents[new.key] = data
            self._waiting_bytes += len(data)
            self._copied += 1
        if self._waiting_bytes > _BATCH_BYTES or len(self._files) > _BATCH_FILES:
            self._flush()
            self._progress(self._copied)
        return sure

    def _remove(self, folder: str, name: str, known: Known | None) -> None:
        if known is None:
            return
        path, old, holder = join(folder, name), Version(*known[:2]), self._status(folder)
        at = holder.st_ctime_ns if holder else self._began
        if old.is_folder:
            self._remove_below(path, at)
        if old != _IGNORED:
            self._sight(path, old, None, at)
        where = (fsencode(folder), fsencode(name))
        self._statements.append(("DELETE FROM files WHERE folder = ? AND name = ?", where))

    def _remove_below(self, path: str, at: int | None) -> None:
        files = "FROM files WHERE folder = ? OR folder > ? AND folder < ?"
        if at is not None and self._watched_since:
            for folder, name, mode, key in self._database.rows(
                f"SELECT folder, name, mode, key {files}", *below(path)
            ):
                if mode != _IGNORED.mode:
                    self._sight(fsdecode(folder + b"/" + name), Version(mode, key), None, at)
        self._statements += [
            (f"DELETE {files}", below(path)),
            ("DELETE FROM folders WHERE path = ? OR path > ? AND path < ?", below(path)),
        ]

    def _sight(self, path: str, old: Version | None, new: Version | None, at_ns: int) -> None:
        if self._watched_since is None:
            return
        at = (at_ns if at_ns % 10**9 else min(at_ns + _COARSE_TICK_NS, self._began)) / 1e9
        now, doubt = time.time(), 0.0
        was_set_back = now < self._watched_since
        if not was_set_back and not self._watched_since - 1 < at < now + 1:  # the disk's own clock
            at = self._began / 1e9
            doubt = at - max(self._last_look, self._watched_since)
        absent = (None, None)
        self._sightings.append((fsencode(path), at, *(old or absent), *(new or absent), doubt))

    def _sign(self, folder: str, signature: bytes) -> None:
        row = (fsencode(folder), signature)
        self._statements.append(("REPLACE INTO folders VALUES (?, ?)", row))

    def _flush(self) -> None:
        if not (self._files or self._statements):
            return
        with self._database.transaction() as connection:
            store_contents(connection, self._contents)
            for statement in self._statements:
                connection.execute(*statement)
            connection.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", self._files)
            connection.executemany(
                "INSERT INTO sightings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", self._sightings
            )
        self._contents, self._files, self._sightings, self._statements = {}, [], [], []
        self._waiting_bytes, self._has_room = 0, self._check_room()

    def _check_room(self) -> bool:
        """Copies of attachments must never be what fills the disk."""
        return shutil.disk_usage(self._database.path.parent).free > _SPARE_BYTES

    def _known(self, path: str) -> Known | None:
        folder, _slash, name = fsencode(path).rpartition(b"/")
        query = "SELECT mode, key, stamp FROM files WHERE folder = ? AND name = ?"
        return next(iter(self._database.rows(query, folder, name)), None)

    def _status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(self._scope.full(path))
        except OSError:
            return None


def _stamp(status: os.stat_result) -> int:
    """No program can set `ctime`, so a write that keeps size and `mtime` still shows."""
    return hash(
        (status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    )
