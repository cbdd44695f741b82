"""What is in a vault's memory now. While `index.json` stays the same, asking costs one `stat`."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from echoink_tui.changes.entries import digest
from echoink_tui.changes.writing import read_file
from echoink_tui.memory.files import Index, index_of
from echoink_tui.memory.recall import Recall
from echoink_tui.memory.records import Confirmation, Record, now
from echoink_tui.memory.settings import INDEX
from echoink_tui.protocol.json_object import Json
from echoink_tui.store.database import StorageError
from echoink_tui.store.home import VaultHome

T = TypeVar("T")
_CACHE = "memory-1.sqlite"


class Memories:
    """One revision of the index, for listing. It never changes, so threads may share it."""

    def __init__(self, memories: Sequence[Json], confirmations: Sequence[Json]) -> None:
        every = map(Record.of, reversed(memories))
        self.records = [record for record in every if record.ending != "deleted"]
        """Newest first, with those that are superseded or expired."""
        self.records.sort(key=lambda record: -record.updated_at)
        self.waiting = [Confirmation.of(stored) for stored in confirmations]

    def active(self) -> list[Record]:
        at = now()
        return [record for record in self.records if record.state(at) == "active"]


class MemoryReader:
    def __init__(self, home: VaultHome) -> None:
        self.home = home
        self._lock = threading.Lock()
        self._memories = Memories([], [])
        self._recall: Recall | None = None
        self._listed_stamp: object = ()
        self._digest_stamp: object = ()
        self._digest = b""

    def read(self) -> Memories:
        with self._lock:
            if (stamp := self._stamp()) != self._listed_stamp:
                index = index_of(self.home, read_file(self.home, INDEX))
                self._memories = Memories(index.memories, index.confirmations)
                self._listed_stamp = stamp
            return self._memories

    def recalling(self, work: Callable[[Recall], T]) -> T:
        """Do `work` on the records as they are on disk now."""
        return self._healing(lambda recall: work(self._caught_up(recall)))

    def search(self, query: str, limit: int, *, inactive_too: bool = False) -> list[Record]:
        return self.recalling(lambda found: found.search(query, limit, inactive_too=inactive_too))

    def take_in(self, index: Index) -> None:
        """A revision that was just written: nothing is parsed again, and erased words go now."""
        records = [*map(Record.of, index.memories)]
        self._healing(lambda recall: recall.update(digest(index.written), records))

    def _caught_up(self, recall: Recall) -> Recall:
        stamp = self._stamp()
        if stamp != self._digest_stamp or not recall.is_made_from(self._digest):
            data = read_file(self.home, INDEX)
            found = digest(b"absent" if data is None else data)
            if data is None or not recall.is_made_from(found):
                recall.update(found, map(Record.of, index_of(self.home, data).memories))
            self._digest_stamp, self._digest = stamp, found
        return recall

    def _healing(self, work: Callable[[Recall], T]) -> T:
        """With a damaged cache or a full disk, this process keeps its copy in memory."""
        with self._lock:
            try:
                self._recall = self._recall or Recall(self.home.cache / _CACHE)
                return work(self._recall)
            except StorageError:
                self._recall = Recall(None)
            for file in self.home.cache.glob(f"{_CACHE}*"):
                with suppress(OSError):
                    file.unlink()
            return work(self._recall)

    def _stamp(self) -> object:
        try:
            status = os.stat(self.home.root / INDEX)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns
