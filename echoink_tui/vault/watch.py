"""One watcher for a folder, shared by everything that follows the disk."""

import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from echoink_tui.store.scratch import scratch_folder

if TYPE_CHECKING:
    from watchfiles import Change

Changes = frozenset[str] | None
"""Paths from the root, dot-folders included; None when anything at all may have changed.

A path may name a folder, which then stands for all that is or was below it.
"""

# The kernel drops events silently once its queue (16,384 by default) is full.
_TRUSTED_BATCH = 2_000
_STEP_MS = 1
_LONGEST_BATCH_MS = 100
# watchfiles gathers events on a thread of its own, but can only be polled for them.
_REST_SECONDS = 0.25
_RETRY_SECONDS = 3.0

log = logging.getLogger(__name__)


class Watcher:
    """Subscribers are called on the watcher's thread, so they only take note and return."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.problem = ""
        """Why the system refuses to watch. Subscribers are then given None every few seconds."""
        self._subscribers: list[Callable[[Changes], None]] = []
        self._stopped = threading.Event()
        self._is_wanted = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._markers: str | None = None
        self._awaited: dict[str, threading.Event] = {}

    def subscribe(self, subscriber: Callable[[Changes], None]) -> Callable[[], None]:
        """Returns the call that ends the subscription."""
        self._subscribers.append(subscriber)
        return lambda: self._subscribers.remove(subscriber)

    def start(self) -> None:
        """Returns at once. Subscribers are given None when the watch is in place."""
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._is_wanted.set()
        if self._thread.is_alive():
            self._thread.join()

    def settle(self, timeout: float = 1.0) -> bool:
        """Block until every earlier change has reached the subscribers. False if unsure.

        A marker file, outside the root, goes through the same queue as the changes.
        """
        markers = self._markers
        if markers is None:
            return False
        marker = os.path.join(markers, os.urandom(8).hex())
        arrived = self._awaited[marker] = threading.Event()
        try:
            Path(marker).touch()
            os.unlink(marker)
            self._is_wanted.set()
            return arrived.wait(timeout)
        except OSError:
            return False
        finally:
            del self._awaited[marker]

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                with scratch_folder() as markers:
                    self._watch(os.path.realpath(markers))
            except (OSError, RuntimeError) as error:
                if str(error) != self.problem:
                    log.warning("cannot watch %s: %s", self.root, error)
                self.problem, self._markers = str(error), None
                self._publish(None)
                self._stopped.wait(_RETRY_SECONDS)
        self._markers = None

    def _watch(self, markers: str) -> None:
        from watchfiles import watch

        prefix, watched = os.path.join(self.root, ""), os.stat(self.root)
        for batch in watch(
            self.root,
            markers,
            watch_filter=None,
            debounce=_LONGEST_BATCH_MS,
            step=_STEP_MS,
            stop_event=self._stopped,
            rust_timeout=_STEP_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            paths = {path for _change, path in batch}
            # A watch stays with the folder that it was put on, wherever that goes.
            if not os.path.samestat(watched, os.stat(self.root)) or _lost(batch, self.root):
                self._markers = None
                return
            inside = frozenset(
                path.removeprefix(prefix).replace(os.sep, "/")
                for path in paths
                if path.startswith(prefix) and not path.startswith(markers)
            )
            if self._markers is None or len(batch) > _TRUSTED_BATCH:
                self.problem = ""
                self._publish(None)
                self._markers = markers
            elif inside:
                self._publish(inside)
            for marker in paths:
                if arrived := self._awaited.get(marker):
                    arrived.set()
            self._is_wanted.clear()
            if not (batch or self._awaited):
                self._is_wanted.wait(_REST_SECONDS)

    def _publish(self, changes: Changes) -> None:
        for subscriber in [*self._subscribers]:
            subscriber(changes)


def _lost(batch: "set[tuple[Change, str]]", root: Path) -> bool:
    """Whether the root itself was removed. Another in its place may have the same inode."""
    return any(change.name == "deleted" and path == os.fspath(root) for change, path in batch)
