"""The diary's files in the vault, and its entries in memory while it is unlocked.

Every method blocks, and any thread may call it. Nothing decrypted is ever written anywhere.
"""

import os
import stat
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from echoink_tui.changes.writing import (
    Write,
    read_file,
    resolve,
    write_file,
    write_files,
    write_lock,
)
from echoink_tui.diary.entry import Entry, dump_entry, parse_entry
from echoink_tui.diary.errors import Damaged, DiaryError, Locked, NoDiary, NotFound
from echoink_tui.diary.keys import Header, Keyring, is_sealed
from echoink_tui.errors import reason
from echoink_tui.i18n import _
from echoink_tui.store.home import VaultHome

FOLDER = ".echoink/diary"
HEADER = f"{FOLDER}/diary.json"
ENTRIES = f"{FOLDER}/entries"
_ENDING = ".entry"
_ID_CHARACTERS = 16
_NEVER = -1

State = Literal["absent", "locked", "unlocked"]


@dataclass(frozen=True, slots=True)
class _File:
    stamp: tuple[int, int, int]
    entry: Entry | None
    """None for a file that does not open."""


class Diary:
    def __init__(self, home: VaultHome) -> None:
        self.home = home
        self._mutex = threading.RLock()
        self._header: Header | None = None
        self._keyring: Keyring | None = None
        self._files: dict[str, _File] = {}
        self._ordered: list[Entry] | None = None
        self._listed_at = _NEVER

    @property
    def is_encrypted(self) -> bool:
        """As of the last call that looked at the disk."""
        return self._header is not None and self._header.is_encrypted

    def state(self) -> State:
        with self._mutex:
            if self._read_header() is None:
                return "absent"
            return "locked" if self._keyring is None else "unlocked"

    def create(self, passphrase: str | None) -> None:
        """Without a passphrase the entries are stored as plain JSON."""
        with self._mutex:
            if self._read_header() is not None:
                raise DiaryError(
                    _("This vault has a diary already."),
                    _("`echoink diary passphrase` encrypts it or changes its passphrase."),
                )
            keyring = Keyring() if passphrase is None else Keyring().renewed()
            header = Header() if passphrase is None else Header.protecting(keyring, passphrase)
            write_file(self.home, HEADER, header.dump(), seen=None)
            self._header, self._keyring = header, keyring

    def unlock(self, passphrase: str) -> None:
        with self._mutex:
            if (header := self._read_header()) is None:
                raise NoDiary
            self._keyring = header.open(passphrase)

    def lock(self) -> None:
        with self._mutex:
            self._keyring, self._files, self._ordered, self._listed_at = None, {}, None, _NEVER

    def keyring(self) -> Keyring:
        with self._mutex:
            if self._read_header() is None:
                raise NoDiary
            if self._keyring is None:
                raise Locked
            return self._keyring

    def set_passphrase(self, current: str, new: str) -> None:
        """Seal every entry under a new key, all or nothing, so the old passphrase opens none."""
        with self._mutex, write_lock(self.home):
            seen = read_file(self.home, HEADER)
            self.unlock(current)
            self._listed_at = _NEVER
            old = self.keyring()
            if not self.is_encrypted and (damaged := self.damaged()):
                raise Damaged(
                    _("{path} is damaged, so it would stay unencrypted.").format(path=damaged[0]),
                    _("Mend it or move it away, then try again."),
                )
            keyring = old.renewed()
            header = Header.protecting(keyring, new)
            writes = [Write(HEADER, header.dump(), seen)]
            for entry_id in self._listing():
                data, label = self._content(entry_id), entry_id[:_ID_CHARACTERS]
                if not old.keys and (entry := _opened(old, entry_id, data)):
                    writes.append(Write(_path(entry_id), _sealed(keyring, entry), data))
                elif content := old.unseal(label, data):
                    writes.append(Write(_path(entry_id), keyring.seal(label, content), data))
            write_files(self.home, writes)
            self._header, self._keyring = header, keyring

    def entries(self) -> list[Entry]:
        """Newest first, the trashed ones included."""
        with self._mutex:
            self._refresh()
            if self._ordered is None:
                found = (file.entry for file in self._files.values() if file.entry)
                self._ordered = sorted(found, key=lambda e: e.created.timestamp(), reverse=True)
            return self._ordered

    def damaged(self) -> list[str]:
        """The files that were altered or cannot be read."""
        with self._mutex:
            self._refresh()
            return sorted(_path(name) for name, file in self._files.items() if not file.entry)

    def get(self, entry_id: str) -> Entry:
        with self._mutex:
            return self._read(entry_id)[0]

    def add(self, entry: Entry) -> None:
        with self._mutex, write_lock(self.home):
            self._store(entry.id, entry, None)

    def change(self, entry_id: str, edit: Callable[[Entry], Entry]) -> Entry:
        """`edit` gets the entry as the disk has it now."""
        with self._mutex, write_lock(self.home):
            old, seen = self._read(entry_id)
            if (new := edit(old)) != old:
                self._store(entry_id, new, seen)
            return new

    def erase(self, entry_id: str) -> None:
        with self._mutex, write_lock(self.home):
            self._store(entry_id, None, self._read(entry_id)[1])

    def _read(self, entry_id: str) -> tuple[Entry, bytes]:
        keyring = self.keyring()
        is_listed = entry_id in self._files or entry_id in self._listing()
        data = read_file(self.home, _path(entry_id)) if is_listed else None
        if data is None:
            raise NotFound(_("The diary has no entry with that id."), _("List the entries."))
        if entry := _opened(keyring, entry_id, data):
            return entry, data
        raise Damaged(describe_damage(_path(entry_id)), _("Restore it from a backup."))

    def _store(self, entry_id: str, entry: Entry | None, seen: bytes | None) -> None:
        is_current = self._listed_at == self._folder_time()
        data = _sealed(self.keyring(), entry) if entry else None
        write_file(self.home, _path(entry_id), data, seen=seen)
        if entry:
            self._files[entry_id] = _File(_stamp(os.stat(self.home.root / _path(entry_id))), entry)
        else:
            self._files.pop(entry_id, None)
        self._ordered, self._listed_at = None, self._folder_time() if is_current else _NEVER

    def _read_header(self) -> Header | None:
        """Locks the diary when its passphrase was changed by another process or device."""
        data = read_file(self.home, HEADER)
        header = None if data is None else Header.parse(data, HEADER)
        if header != self._header or not self._keyring:
            self.lock()
            if header is None or not header.is_encrypted:
                self._check_no_keys_are_lost(header)
                self._keyring = Keyring() if header else None
            self._header = header
        return header

    def _check_no_keys_are_lost(self, header: Header | None) -> None:
        """Otherwise a lost or swapped header would pass for an empty or a plain diary."""
        for name in self._listing():
            if header is None or is_sealed(self._content(name)):
                raise Damaged(
                    _("The diary has entries, but {path} with their keys is gone.").format(
                        path=HEADER
                    ),
                    _("Restore it from a backup or from another device."),
                )

    def _refresh(self) -> None:
        keyring = self.keyring()
        if (changed_at := self._folder_time()) == self._listed_at:
            return
        files = {}
        for name, stamp in self._listing().items():
            known = self._files.get(name)
            if not (known and known.entry and known.stamp == stamp):
                known = _File(stamp, _opened(keyring, name, self._content(name)))
            files[name] = known
        self._files, self._ordered, self._listed_at = files, None, changed_at

    def _folder_time(self) -> int:
        folder = self.home.root / ENTRIES
        return folder.stat().st_mtime_ns if folder.is_dir() else 0

    def _listing(self) -> dict[str, tuple[int, int, int]]:
        folder = Path(self.home.root, resolve(self.home.root, ENTRIES))
        try:
            with os.scandir(folder) as items:
                return {
                    item.name.removesuffix(_ENDING): _stamp(status)
                    for item in items
                    if item.name.endswith(_ENDING)
                    and item.name[0] != "."
                    and stat.S_ISREG((status := item.stat(follow_symlinks=False)).st_mode)
                }
        except OSError as error:
            if not os.path.lexists(folder):
                return {}
            raise DiaryError(
                _("{path} cannot be read: {error}.").format(path=ENTRIES, error=reason(error)),
                _("Check its permissions, then try again."),
            ) from error

    def _content(self, entry_id: str) -> bytes:
        # Not `read_file`: resolving links for each of thousands of files would double the wait.
        try:
            with open(f"{self.home.root}/{_path(entry_id)}", "rb", buffering=0) as file:
                return file.readall()
        except OSError:
            return b""


def new_id() -> str:
    return os.urandom(_ID_CHARACTERS // 2).hex()


def describe_damage(path: str) -> str:
    return _("{path} was altered or is damaged, so it is not shown.").format(path=path)


def _path(entry_id: str) -> str:
    return f"{ENTRIES}/{entry_id}{_ENDING}"


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_mtime_ns, status.st_size, status.st_ino


def _sealed(keyring: Keyring, entry: Entry) -> bytes:
    return keyring.seal(entry.id[:_ID_CHARACTERS], dump_entry(entry, padded=bool(keyring.keys)))


def _opened(keyring: Keyring, entry_id: str, data: bytes | None) -> Entry | None:
    # Sync tools add to the name of a conflicting copy, which then shows as an entry of its own.
    content = keyring.unseal(entry_id[:_ID_CHARACTERS], data) if data else None
    return parse_entry(entry_id, content) if content else None
