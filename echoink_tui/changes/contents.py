"""Every version of every file, compressed and stored once under its digest."""

import os
import sqlite3
import stat
import threading
from collections.abc import Mapping
from typing import NamedTuple

import zstandard

from echoink_tui.changes.entries import Entry, digest
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.store.database import Database

MAX_KEPT_BYTES = 100 * 2**20
_NOTE_BYTES = 2**20
_PART_BYTES = 4 * 2**20
_DIGEST_BYTES = len(digest(b""))


class Version(NamedTuple):
    """What a path held. Where there was nothing, None stands in its place."""

    mode: int
    key: bytes
    """The digest of the content; empty for a folder; longer for a file that was not kept."""

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_kept(self) -> bool:
        return len(self.key) <= _DIGEST_BYTES


def version_from(mode: int | None, key: bytes) -> Version | None:
    return None if mode is None else Version(mode, key)


def read_version(
    full: str, status: os.stat_result, has_room: bool = True
) -> tuple[Version, bytes | None]:
    """What is at a path whose `lstat` was just taken, with the content where it can be kept."""
    mode = status.st_mode
    if stat.S_ISDIR(mode):
        return Version(mode, b""), None
    try:
        if stat.S_ISLNK(mode):
            data = os.fsencode(os.readlink(full))
            return Version(mode, digest(data)), data
        if stat.S_ISREG(mode) and status.st_size <= (MAX_KEPT_BYTES if has_room else _NOTE_BYTES):
            data = _read(full, status.st_size)
            return Version(mode, digest(data)), data
    except PermissionError:
        pass
    identity = (status.st_ino, status.st_size, status.st_mtime_ns)
    return Version(mode, b"!" + digest(repr(identity).encode())), None


def _read(full: str, size: int) -> bytes:
    # Three system calls, where `open` makes six: this is most of the first snapshot's time.
    descriptor = os.open(full, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        data = os.read(descriptor, size + 1)
        if len(data) != size:
            data += b"".join(iter(lambda: os.read(descriptor, 2**20), b""))
        return data
    finally:
        os.close(descriptor)


class _Unpacker(threading.local):
    """Making a decompressor costs more than unpacking a note, and threads cannot share one."""

    def __init__(self) -> None:
        self.decompress = zstandard.ZstdDecompressor().decompress


class Contents:
    """Hold the vault's write lock from `keep` until a record names the version: what
    nothing names is swept away."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unpacker = _Unpacker()

    def read(self, version: Version) -> bytes:
        if version.is_folder:
            return b""
        rows = self._database.rows(
            "SELECT data FROM contents WHERE key = ? ORDER BY part", version.key
        )
        try:
            data = b"".join(self._unpacker.decompress(part) for (part,) in rows)
        except zstandard.ZstdError:
            data = None
        if data is None or digest(data) != version.key:
            raise EchoInkError(
                _("A saved version in {path} is damaged.").format(path=self._database.path),
                _("Restore that file from a backup, or undo the other files one by one."),
            )
        return data

    def entry(self, version: Version | None) -> Entry | None:
        return Entry(version.mode, lambda: self.read(version)) if version else None

    def keep(self, mode: int, data: bytes) -> Version:
        version = Version(mode, digest(data))
        if not self._database.rows("SELECT 1 FROM contents WHERE key = ?", version.key):
            with self._database.transaction() as connection:
                store_contents(connection, {version.key: data})
        return version


def store_contents(connection: sqlite3.Connection, contents: Mapping[bytes, bytes]) -> None:
    compress = zstandard.ZstdCompressor(level=1).compress
    connection.executemany(
        "INSERT OR IGNORE INTO contents VALUES (?, ?, ?)",
        (
            (key, start // _PART_BYTES, compress(data[start : start + _PART_BYTES]))
            for key, data in contents.items()
            for start in range(0, len(data) or 1, _PART_BYTES)
        ),
    )
