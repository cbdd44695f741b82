"""What a path holds: a file, a symbolic link or a folder."""

import hashlib
import os
import stat
from collections.abc import Callable


class Entry:
    def __init__(self, mode: int, data: bytes | Callable[[], bytes] = b"") -> None:
        self.mode = mode
        """As in `st_mode`: the kind and the permissions."""
        self._data = data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and self.mode == other.mode and self.data == other.data

    def __repr__(self) -> str:
        return f"Entry({self.mode:#o}, {self._data!r})"

    @property
    def data(self) -> bytes:
        """A file's content or a link's target. Given as a function, it is fetched for each use,
        so that a write of many files never holds them all in memory."""
        return self._data() if callable(self._data) else self._data

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


def read_entry(path: str) -> Entry | None:
    """Without following a link at `path`. A pipe or a device is never opened."""
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return Entry(mode, os.fsencode(os.readlink(path)))
        if not stat.S_ISREG(mode):
            return Entry(mode)
        with open(path, "rb", buffering=0) as file:
            return Entry(mode, file.readall())
    except (FileNotFoundError, NotADirectoryError):
        return None


def path_key(vault: str | os.PathLike[str], full: str) -> str:
    """How history names a path: from the vault's root, or in full where it is outside."""
    inside = os.path.join(vault, "")
    key = full[len(inside) :] if os.path.join(full, "").startswith(inside) else full
    return key.replace(os.sep, "/")


def is_under(path: str, folder: str) -> bool:
    """For two keys; the vault's own is empty."""
    return path.startswith(f"{folder}/") if folder else not os.path.isabs(path)


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:20]


def parents(path: str) -> list[str]:
    """The folders above a path, nearest first."""
    found = []
    while path := path.rpartition("/")[0]:
        found.append(path)
    return found
