"""Works out what the files should become, merging with all that has happened to them since."""

import os
import stat
from dataclasses import dataclass
from functools import cache

from echoink_tui.changes.contents import Contents, Version, read_version
from echoink_tui.changes.entries import parents
from echoink_tui.changes.folding import Conflict, merge_versions
from echoink_tui.changes.merge import Side
from echoink_tui.changes.records import Change
from echoink_tui.store.home import VaultHome

Place = tuple[str, Version | None]


@dataclass(frozen=True, slots=True)
class Clash:
    """A file in which later edits overlap what is to be changed."""

    path: str
    now: Version | None
    wanted: Version | None
    """What it would become if the later edits gave way."""


class Plan:
    """Reads the disk and writes nothing to it. Use it under the vault's write lock."""

    def __init__(self, home: VaultHome, contents: Contents, prefer: Side | None) -> None:
        self.clashes: dict[str, Clash] = {}
        self.skipped: list[str] = []
        """Files that cannot be restored whatever the user chooses."""
        self._root, self._contents, self._prefer = home.root, contents, prefer
        self._disk: dict[str, Version | None] = {}
        self._result: dict[str, Version | None] = {}
        self._moves: dict[str, str] = {}
        self._names = cache(lambda folder: set(os.listdir(folder)))

    def holds(self, path: str) -> Version | None:
        return self._result[path] if path in self._result else self._on_disk(path)

    def move(self, source: Place, target: Place, tangled: bool = False) -> bool:
        """Do to the files what turning `source` into `target` does. False where it cannot be."""
        (path, base), (new_path, wanted) = source, target
        now = self.holds(path)
        occupant = self.holds(new_path) if new_path != path else None
        if not all(version.is_kept for version in (base, wanted, now, occupant) if version):
            self.skipped.append(path)
            return False
        if now is None and occupant:  # somebody has moved it there already
            path, now, occupant = new_path, occupant, None
            base = base if now.key == (base and base.key) else None
        try:
            if (tangled and now != wanted) or (occupant and occupant != wanted):
                raise Conflict
            if now is None and new_path != path:
                raise Conflict
            result = merge_versions(self._contents, base, wanted, now)
        except Conflict:
            if self._prefer in ("theirs", "both") and (tangled or occupant or now is None):
                return True
            result = merge_versions(self._contents, base, wanted, now, self._prefer or "ours")
            result = result if now else wanted
            if self._prefer is None:
                place = new_path if occupant else path
                self.clashes.setdefault(place, Clash(place, occupant or now, result))
        self._result[path] = None
        self._result[new_path] = result
        if new_path != path:
            self._moves[new_path] = self._moves.pop(path, path)
        return True

    def changes(self) -> list[Change]:
        """From what is on the disk to what should be."""
        self._drop_the_impossible()
        changed = {
            path: Change(path, self._on_disk(path), version)
            for path, version in self._result.items()
            if version != self._on_disk(path)
        }
        for path, origin in self._moves.items():
            old, new = changed.get(origin), changed.get(path)
            if old and new and (old.status, new.status) == ("deleted", "added"):
                changed[path] = Change(path, changed.pop(origin).before, new.after, origin=origin)
        return list(changed.values())

    def _drop_the_impossible(self) -> None:
        filled = {up for path, version in self._result.items() if version for up in parents(path)}
        for path in sorted(self._result, reverse=True):
            now, wanted = self._on_disk(path), self._result[path]
            if now and now.is_folder and not (wanted and wanted.is_folder):
                names = os.listdir(self._root / path)
                if path in filled or any(self._result.get(f"{path}/{n}", True) for n in names):
                    self._refuse(path) if wanted else self._result.pop(path)
        for path in sorted(self._result):
            above = (self.holds(folder) for folder in parents(path))
            if self._result.get(path) and not all(v.is_folder for v in above if v):
                self._refuse(path)

    def _refuse(self, path: str) -> None:
        """A folder with files in it, or a file where a folder should be, is in the way."""
        wanted = self._result.pop(path)
        self._result.pop(self._moves.get(path, path), None)
        if self._prefer is None:
            self.clashes.setdefault(path, Clash(path, self._on_disk(path), wanted))
        else:
            self.skipped.append(path)

    def _on_disk(self, path: str) -> Version | None:
        if path not in self._disk:
            self._disk[path] = self._read(path)
        return self._disk[path]

    def _read(self, path: str) -> Version | None:
        folder, _slash, name = path.rpartition("/")
        # What lies behind a link is not at this path.
        if folder and not ((above := self._on_disk(folder)) and stat.S_ISDIR(above.mode)):
            return None
        full = os.path.join(self._root, path)
        try:
            version, data = read_version(full, os.lstat(full))
        except FileNotFoundError:
            return None
        # On a disk that ignores case, a file answers to names that it does not have.
        holder = os.path.dirname(full)
        if os.path.lexists(os.path.join(holder, name.swapcase())) and name not in self._names(
            holder
        ):
            return None
        return version if data is None else self._contents.keep(version.mode, data)
