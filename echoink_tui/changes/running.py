"""The folder of the turns that run, and what EchoInk itself wrote meanwhile.

Its files are lines of JSON, appended the moment they are known, so that they outlive a crash and
other processes can read them. They are removed once no turn runs.
"""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from echoink_tui.changes.entries import Entry, digest, path_key
from echoink_tui.changes.scope import is_skipped
from echoink_tui.store.home import VaultHome

_OWN_WRITES = "own.writes"


def running_folder(home: VaultHome) -> Path:
    return home.data / "running"


def note_own_write(home: VaultHome, files: Iterable[tuple[str, Entry | None]]) -> None:
    """So that no running turn is blamed for it."""
    folder = running_folder(home)
    if any(folder.glob("*.turn")):
        keyed = ((path_key(home.root, full), entry) for full, entry in files)
        keys = {
            path: digest(entry.data).hex() if entry and not entry.is_folder else ""
            for path, entry in keyed
            if not is_skipped(path)
        }
        if keys:
            append_line(folder / _OWN_WRITES, {"at": time.time(), "files": keys})


def read_own_writes(home: VaultHome) -> dict[tuple[str, bytes], list[float]]:
    """When we gave each path each content."""
    found: dict[tuple[str, bytes], list[float]] = {}
    for line in read_lines(running_folder(home) / _OWN_WRITES):
        for path, key in line["files"].items():
            found.setdefault((path, bytes.fromhex(key)), []).append(line["at"])
    return found


def append_line(file: Path, value: Any) -> None:
    with open(file, "ab", buffering=0) as stream:
        stream.write(json.dumps(value).encode() + b"\n")


def read_lines(file: Path) -> Iterator[Any]:
    with suppress(FileNotFoundError), open(file, "rb") as stream:
        for line in stream:
            with suppress(ValueError):  # half a line, from a crash
                yield json.loads(line)
