"""Takes snapshots, looking only where the watcher points whenever that is safe."""

import json
import os
import stat
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from filelock import Timeout

from echoink_tui.changes.entries import is_under, path_key
from echoink_tui.changes.mirror import Progress, Scan
from echoink_tui.changes.writing import process_lock
from echoink_tui.store.database import Database
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.walk import TooManyFiles

if TYPE_CHECKING:
    from echoink_tui.vault.watch import Changes, Watcher

# Up to here, looking at every file takes only milliseconds, and needs no trust in the watcher.
_SMALL_VAULT = 2_000
_REFUSAL_SECONDS = 600
_WATCH_SECONDS = 5
_GLANCE_SECONDS = 0.05
_REMOTE = ("nfs", "cifs", "smb", "9p", "fuse", "drvfs", "vboxsf", "virtiofs", "afp", "webdav")


def no_progress(copied: int) -> None:
    pass


class Snapshots:
    def __init__(self, home: VaultHome, database: Database) -> None:
        self.copied = 0
        """How far the snapshot that this process is taking has come."""
        self.lock = process_lock(home.data / "snapshot.lock")
        self._home, self._database = home, database
        self._watcher: Watcher | None = None
        self._refused_until: dict[str, float] = {}
        self._last_look: dict[str, float] = {}
        self._hints = threading.Lock()
        self._dirty: set[str] | None = None
        """What the watcher has named since the last exact snapshot; None when that is not all."""
        self._fresh: set[str] = set()
        """The part of it that has not been looked at since."""

    def follow(self, watcher: "Watcher") -> None:
        self._watcher = watcher
        watcher.subscribe(self._note)

    def warm_up(self, progress: Progress) -> None:
        """The first snapshot. The watch begins before it, so that the next can rely on that."""
        watcher, deadline = self._watcher, time.monotonic() + _WATCH_SECONDS
        while watcher and not (watcher.problem or watcher.settle() or time.monotonic() > deadline):
            progress(0)
            time.sleep(0.02)
        self.take_unless_refused("", progress)

    @contextmanager
    def waiting(self, progress: Progress) -> Iterator[None]:
        """Hold the lock. While another snapshot has it, report that one's progress."""
        while True:
            with suppress(Timeout):
                self.lock.acquire(timeout=0.1, poll_interval=0.005)
                break
            progress(self.copied)
        try:
            yield
        finally:
            self.lock.release()

    def take(self, root: str, progress: Progress = no_progress, also: Collection[str] = ()) -> None:
        """Afterwards the mirror has every change made before the call."""
        with self.waiting(progress):
            if root or self._watcher is None:
                return self._look_at_everything(root, self._scan(root, progress))
            settled = self._dirty is not None and self._watcher.settle()
            with self._hints:
                dirty, self._dirty, self._fresh = self._dirty, set(), set()
            reliable = False
            try:
                scan = self._scan(root, progress)
                if settled and dirty is not None:
                    scan.only(dirty.union(path for path in also if is_under(path, root)))
                    reliable = not self._has_inner_link(dirty)
                else:
                    self._look_at_everything(root, scan)
                    reliable = scan.seen > _SMALL_VAULT and self._can_be_watched()
            finally:
                if not reliable:
                    self._note(None)
        return None

    def take_unless_refused(self, root: str, progress: Progress) -> None:
        """Spares each turn the seconds that it takes to count a folder past the limit."""
        if time.monotonic() < self._refused_until.get(root, 0):
            raise TooManyFiles(self._home.root / root)
        try:
            self.take(root, progress)
        except TooManyFiles:
            self._refused_until[root] = time.monotonic() + _REFUSAL_SECONDS
            raise

    def glance(self, root: str, progress: Progress) -> None:
        """Like `take`, but it waits only briefly for a watcher that lags."""
        if root or self._watcher is None or self._dirty is None:
            return self.take(root, progress)
        self._watcher.settle(_GLANCE_SECONDS)
        with self._hints:
            fresh, self._fresh = self._fresh, set()
        return self.look_at(fresh, progress)

    def look_at(self, paths: Collection[str], progress: Progress = no_progress) -> None:
        if inside := [path for path in paths if is_under(path, "")]:
            with self.waiting(progress):
                self._scan("", progress).only(inside)

    def _scan(self, root: str, progress: Progress) -> Scan:
        running = self._database.rows("SELECT began, roots FROM running")
        began = [began for began, roots in running if root in json.loads(roots)]

        def report(copied: int) -> None:
            self.copied = copied
            progress(copied)

        since, last_look = min(began, default=None), self._last_look.get(root, 0.0)
        return Scan(self._home, self._database, root, since, last_look, report)

    def _look_at_everything(self, root: str, scan: Scan) -> None:
        began = time.time()
        scan.everything()
        self._last_look[root] = began

    def mark_used(self, roots: Iterable[str]) -> None:
        for root in filter(None, roots):
            self._database.rows("REPLACE INTO roots VALUES (?, ?)", os.fsencode(root), time.time())

    def _note(self, changes: "Changes") -> None:
        with self._hints:
            if changes is None or self._dirty is None:
                self._dirty = None
            else:
                self._dirty |= changes
                self._fresh |= changes

    def _can_be_watched(self) -> bool:
        """A network disk does not report what other machines write."""
        import psutil

        mounts = psutil.disk_partitions(all=True)
        above = [mount for mount in mounts if self._home.root.is_relative_to(mount.mountpoint)]
        if above and any(
            kind in max(above, key=lambda mount: len(mount.mountpoint)).fstype for kind in _REMOTE
        ):
            return False
        links = self._database.rows(
            "SELECT folder, name FROM files WHERE mode & ? = ?", 0o170000, stat.S_IFLNK
        )
        return not self._has_inner_link(os.fsdecode(os.path.join(*link)) for link in links)

    def _has_inner_link(self, paths: Iterable[str]) -> bool:
        """The watcher reports a folder under only one of its names."""
        root = self._home.root
        return any(
            os.path.islink(full := os.path.join(root, path))
            and os.path.isdir(full)
            and is_under(path_key(root, os.path.realpath(full)), "")
            for path in paths
        )
