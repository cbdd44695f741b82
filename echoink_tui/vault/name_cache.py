"""The catalogue's names in memory. Files that come and go do not make it read them all again."""

import threading
from collections.abc import Collection
from heapq import merge
from operator import itemgetter

from echoink_tui.vault.finder import Finder, Kind, NameMatch
from echoink_tui.vault.index import Index

_NAMES = "SELECT path, name, kind, aliases FROM files WHERE kind != 'skipped'"
_MOST_CHANGES = 500


class NameCache:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._lock = threading.Lock()
        self._all = self._newer = Finder(())
        self._read_at = self._version = -1

    def refresh(self) -> None:
        with self._lock:
            [(version,)] = self.index.rows("SELECT names FROM versions")
            if version == self._version:
                return
            since = f"{_NAMES} AND named >= ? LIMIT {_MOST_CHANGES}"
            newer = self.index.rows(since, self._read_at)
            if self._read_at < 0 or len(newer) == _MOST_CHANGES:
                self._all = Finder(self.index.rows(f"{_NAMES} ORDER BY path"))
                self._read_at, newer = version, []
            self._newer, self._version = Finder(newer), version

    def find(self, typed: str, limit: int, kinds: Collection[Kind]) -> list[NameMatch]:
        self.refresh()
        found: dict[str, NameMatch] = {}
        ranked = merge(self._all.matches(typed), self._newer.matches(typed), key=itemgetter(0))
        for _rank, match in ranked:
            if match.kind in kinds and match.path not in found and self._is_still_there(match):
                found[match.path] = match
                if len(found) >= limit:
                    break
        return list(found.values())

    def _is_still_there(self, match: NameMatch) -> bool:
        if self._version == self._read_at:
            return True
        if match.kind == "folder":
            below = f"{_NAMES} AND path > ?1 || '/' AND path < ?1 || '0' LIMIT 1"
            return bool(self.index.rows(below, match.path))
        rows = self.index.rows(f"{_NAMES} AND path = ?", match.path)
        return any(match.alias in ("", *aliases.split("\n")) for *_file, aliases in rows)
