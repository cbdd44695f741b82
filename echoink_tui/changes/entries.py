"""What a path holds: a file, a symbolic link or a folder."""

import hashlib
import os
import stat
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    mode: int
    """As in `st_mode`: the kind and the permissions."""
    data: bytes = b""
    """A file's content or a link's target."""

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


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:20]


def parents(path: str) -> list[str]:
    """The folders above a relative path, nearest first."""
    found = []
    while path := path.rpartition("/")[0]:
        found.append(path)
    return found
