"""Keeps the index current while the app runs."""

import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.vault.names import is_hidden
from echoink_tui.vault.watch import Changes

if TYPE_CHECKING:
    from echoink_tui.vault.vault import Vault

_FEW_FILES = 20
_FEW_BYTES = 200_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class IndexProgressed:
    done: int
    total: int


@dataclass(frozen=True)
class IndexChanged:
    paths: Changes
    """The files and folders that changed on disk, or None if any may have."""


@dataclass(frozen=True)
class IndexFailed:
    error: EchoInkError


IndexEvent = IndexProgressed | IndexChanged | IndexFailed


class LiveIndex:
    """A few small files are indexed on a thread. More go to a child process, so that the
    app neither waits for the interpreter's lock nor keeps the memory."""

    def __init__(self, vault: "Vault") -> None:
        self.state: IndexEvent = IndexProgressed(0, 0)
        """The latest event, for those who come late."""
        self._vault = vault
        self._subscribers: list[Callable[[IndexEvent], object]] = []
        self._turn = threading.Condition()
        self._waiting: set[str] | None = None
        self._asked, self._served = 1, 0
        self._running = False
        self._child: subprocess.Popen[str] | None = None
        self._thread = threading.Thread(target=self._run, name="index", daemon=True)

    def subscribe(self, subscriber: Callable[[IndexEvent], object]) -> Callable[[], None]:
        """`subscriber` is called on the index's thread. Returns the call that ends this."""
        self._subscribers.append(subscriber)
        return lambda: self._subscribers.remove(subscriber)

    def start(self) -> None:
        if not self._thread.ident:
            self._running = True
            self._vault.watcher.subscribe(self._note)
            self._vault.watcher.start()
            self._thread.start()

    def stop(self) -> None:
        with self._turn:
            self._running = False
            self._turn.notify_all()
            if self._child:
                self._child.kill()
        if self._thread.ident:
            self._vault.watcher.stop()
            self._thread.join()

    def rescan(self) -> None:
        self._note(None)

    def settle(self) -> bool:
        """Wait until all that is on disk now is indexed. False if that is not being done."""
        if not self._running or threading.current_thread() is self._thread:
            return False
        if not self._vault.watcher.settle():
            self.rescan()
        with self._turn:
            asked = self._asked
            self._turn.wait_for(lambda: self._served >= asked or not self._running)
            return self._running and not isinstance(self.state, IndexFailed)

    def _note(self, changes: Changes) -> None:
        paths = {path for path in changes or () if not is_hidden(path)}
        if changes is not None and not paths:
            return
        with self._turn:
            self._waiting = (
                None if changes is None or self._waiting is None else self._waiting | paths
            )
            self._asked += 1
            self._turn.notify_all()

    def _run(self) -> None:
        version = None
        while True:
            with self._turn:
                self._turn.wait_for(lambda: self._asked > self._served or not self._running)
                if not self._running:
                    return
                paths, self._waiting, asked = self._waiting, set(), self._asked
            if isinstance(self.state, IndexFailed):  # what failed is still to be indexed
                paths = None
            try:
                if paths is not None and self._is_small(paths):
                    self._vault.update(paths)
                else:
                    self._update_in_child()
                self._vault.prepare_to_find()
                before, version = version, self._vault.version()
                if paths or version != before or not isinstance(self.state, IndexChanged):
                    self._publish(IndexChanged(None if paths is None else frozenset(paths)))
            except EchoInkError as error:
                self._publish(IndexFailed(error))
            except Exception as error:  # the next change must still be indexed
                log.exception("indexing failed")
                self._publish(IndexFailed(_failure(str(error))))
            with self._turn:
                self._served = asked
                self._turn.notify_all()

    def _is_small(self, paths: set[str]) -> bool:
        if len(paths) > _FEW_FILES or not all(path.isprintable() for path in paths):
            return False
        files = [self._vault.root / path for path in paths]
        try:
            size = sum(file.stat().st_size for file in files if os.path.exists(file))
        except OSError:
            return False
        return size < _FEW_BYTES and not any(map(os.path.isdir, files))

    def _update_in_child(self) -> None:
        home = self._vault.home
        # -P keeps the working folder, which may be the vault, off the import path.
        command = [sys.executable, "-P", "-m", "echoink_tui.vault.build"]
        with self._turn:
            if not self._running:
                return
            self._child = child = subprocess.Popen(
                [*command, home.root, home.data, home.cache],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        noise = ""
        with child:
            for line in child.stdout or ():
                match json.loads(line) if line.startswith('{"') else None:
                    case {"done": done, "total": total}:
                        self._publish(IndexProgressed(done, total))
                    case {"cause": cause, "next_step": next_step}:
                        raise EchoInkError(cause, next_step)
                    case _:
                        log.warning("indexer: %s", noise := line.strip())
        if child.returncode and self._running:
            raise _failure(noise or str(child.returncode))

    def _publish(self, event: IndexEvent) -> None:
        if isinstance(event, IndexFailed) and isinstance(self.state, IndexFailed):
            return
        self.state = event
        for subscriber in [*self._subscribers]:
            subscriber(event)


def _failure(error: str) -> EchoInkError:
    return EchoInkError(
        _("The vault could not be indexed: {error}.").format(error=error),
        _("Run `echoink check` to try again."),
    )
