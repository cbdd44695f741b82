"""The copy of the vault in which an agent works. Everything here blocks.

The copy holds plain files only, and no note with an excluded tag. A manifest beside it keeps
each note as it was copied: the base for merging with what the user edits meanwhile.
"""

import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass

from echoink_tui.store.database import Database, StorageError
from echoink_tui.store.paths import private_dir
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.names import folder_of, is_note, lineage
from echoink_tui.vault.scan import MAX_NOTE_BYTES, stamp_of
from echoink_tui.vault.vault import Vault
from echoink_tui.vault.walk import Entry, walk

_FORMATS = ["CREATE TABLE copies (path TEXT PRIMARY KEY, original INT, copy INT, note BLOB)"]
_LARGEST_ATTACHMENT = 2 * 2**20
_AGENT_FILES = frozenset(
    ("agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "hermes.md")
) | {"opencode.json", "opencode.jsonc"}
"""Agents would take these for instructions. Only the rules file instructs a run."""
_PROGRESS_STEP = 500

Progress = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class Edit:
    """A difference that the agent made. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None
    is_plain: bool = True
    """False for a link, a special file or a very large one, whose content is not read."""


class Staging:
    def __init__(self, vault: Vault) -> None:
        self.root = vault.home.cache / "staging"
        self._vault = vault
        self._manifest = vault.home.cache / "staging.db"

    def refresh(
        self,
        privacy: PrivacySettings,
        also: Collection[str] = (),
        progress: Progress = lambda done, total: None,
    ) -> None:
        """Make the copy equal to the vault, but for large attachments not named in `also`."""
        withheld = self._vault.excluded(privacy)
        files = self._vault.rows(
            "SELECT path, stamp, size, kind FROM files WHERE kind != 'skipped'"
        )
        wanted = {
            path: stamp
            for path, stamp, size, kind in files
            if (kind == "note" or size <= _LARGEST_ATTACHMENT or path in also)
            and path not in withheld
            and path.rpartition("/")[2].lower() not in _AGENT_FILES
        }
        with closing(self._open()) as manifest, manifest.transaction() as rows:
            present = self._present()
            known = rows.execute("SELECT path, original, copy FROM copies").fetchall()
            fresh = {p for p, was, copy in known if (wanted.get(p), present.get(p)) == (was, copy)}
            stale = [(path,) for path, _was, _copy in known if path not in fresh]
            rows.executemany("DELETE FROM copies WHERE path = ?", stale)
            self._remove(present.keys() - fresh)
            missing = sorted(wanted.keys() - fresh)
            for folder in {*map(folder_of, missing)}:
                (self.root / folder).mkdir(parents=True, exist_ok=True)
            for done, path in enumerate(missing):
                if done % _PROGRESS_STEP == _PROGRESS_STEP - 1:
                    progress(done + 1, len(missing))
                if row := self._copy(path, wanted[path], privacy):
                    rows.execute("INSERT INTO copies VALUES (?, ?, ?, ?)", row)

    def make_folders(self, folders: Iterable[str]) -> None:
        for folder in folders:
            with suppress(FileExistsError, NotADirectoryError):
                (self.root / folder).mkdir(parents=True, exist_ok=True)

    def replay(self, edits: Iterable[Edit]) -> None:
        """Make edits again that a refresh has dropped, each on its own base."""
        with closing(self._open()) as manifest:
            for edit in edits:
                file = self.root / edit.path
                file.parent.mkdir(parents=True, exist_ok=True)
                file.unlink(missing_ok=True) if edit.after is None else file.write_bytes(edit.after)
                manifest.rows("DELETE FROM copies WHERE path = ?", edit.path)
                if edit.before is not None:
                    manifest.rows("INSERT INTO copies VALUES (?, 0, 0, ?)", edit.path, edit.before)

    def edits(self) -> list[Edit]:
        """All that differs from the last refresh."""
        present = self._present()
        with closing(self._open()) as manifest:
            known = dict(manifest.rows("SELECT path, copy FROM copies"))
            found = []
            for path in sorted(
                path for path in known | present if known.get(path) != present.get(path)
            ):
                before = self._base(manifest, path) if path in known else None
                edit = self._edit(path, before) if path in present else Edit(path, before, None)
                if edit.before != edit.after or not edit.is_plain:
                    found.append(edit)
        return found

    def _open(self) -> Database:
        try:
            manifest = Database(self._manifest, _FORMATS)
            manifest.rows("SELECT count(*) FROM copies")
        except StorageError:  # it is only a cache
            for file in self._manifest.parent.glob(f"{self._manifest.name}*"):
                file.unlink()
            manifest = Database(self._manifest, _FORMATS)
        manifest.rows("PRAGMA secure_delete=ON")
        return manifest

    def _present(self) -> dict[str, int]:
        if self.root.is_symlink() or self.root.is_file():
            self.root.unlink()
        private_dir(self.root).chmod(0o700)
        entries = walk(self.root, enter=_enter)
        return {path: stamp_of(entry.stat(follow_symlinks=False)) for path, entry in entries}

    def _remove(self, paths: Collection[str]) -> None:
        for path in paths:
            (self.root / path).unlink(missing_ok=True)
        emptied = {up for path in paths for up in lineage(path)[:-1]}
        for folder in sorted(emptied, reverse=True):
            with suppress(OSError):  # it still holds something
                (self.root / folder).rmdir()

    def _copy(
        self, path: str, stamp: int, privacy: PrivacySettings
    ) -> tuple[str, int, int, bytes | None] | None:
        try:
            with open(f"{self._vault.root}/{path}", "rb", buffering=0) as original:
                data = original.read()
                is_as_indexed = stamp_of(os.fstat(original.fileno())) == stamp
        except OSError:
            return None
        if not is_as_indexed and self._vault.is_excluded(path, privacy):
            return None
        target = f"{self.root}/{path}"
        if os.path.isdir(target):
            shutil.rmtree(target)
        with open(target, "wb") as copy:
            copy.write(data)
        return path, stamp, stamp_of(os.stat(target)), data if is_note(path) else None

    def _base(self, manifest: Database, path: str) -> bytes:
        [(note,)] = manifest.rows("SELECT note FROM copies WHERE path = ?", path)
        if note is not None:
            return bytes(note)
        with suppress(OSError):
            return (self._vault.root / path).read_bytes()
        return b""

    def _edit(self, path: str, before: bytes | None) -> Edit:
        file = self.root / path
        status = file.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= max(
            MAX_NOTE_BYTES, len(before or b"")
        ):
            with suppress(OSError):
                return Edit(path, before, file.read_bytes())
        return Edit(path, before, b"", is_plain=False)


def _enter(_path: str, folder: Entry) -> bool:
    if folder.is_symlink():
        return False
    if not os.access(folder.path, os.R_OK | os.W_OK | os.X_OK):
        os.chmod(folder.path, 0o700)
    return True
