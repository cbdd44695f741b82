"""Finds our data for a vault without leaving a marker in it, also after the vault has moved."""

import os
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.store.paths import cache_dir, data_dir, private_dir
from echoink_tui.store.state import StateFile

_SAMPLE_SIZE = 48
_FOLDERS_SAMPLED = 24


@dataclass(frozen=True)
class VaultHome:
    root: Path
    """The vault itself, with links resolved."""
    data: Path
    cache: Path

    def remember(self) -> None:
        """Record what the vault looks like now, to know it again in another place."""
        before = _identity(self.data).read()
        places = {*before.get("former", ()), before.get("path", str(self.root))}
        former = sorted(places - {str(self.root)})
        with suppress(OSError):  # a full disk must not keep the user from reading
            _identity(self.data).update(**_describe(self.root), former=former)

    def former_roots(self) -> list[Path]:
        return [Path(path) for path in _identity(self.data).read().get("former", ())]


def find_home(vault: Path) -> VaultHome:
    root = Path(os.path.realpath(vault.expanduser()))
    if not root.is_dir():
        raise EchoInkError(
            _("{path} is not a folder.").format(path=vault),
            _("Name the folder that holds your notes, or try --demo."),
        )
    try:
        homes = private_dir(data_dir(), "vaults")
        name = _known_name(homes, root)
        home = VaultHome(root, private_dir(homes, name), private_dir(cache_dir(), "vaults", name))
    except OSError as error:
        raise EchoInkError(
            _("EchoInk cannot keep its data: {error}.").format(error=error),
            _("Free some disk space, or make that folder writable."),
        ) from error
    home.remember()
    return home


def _identity(data: Path) -> StateFile:
    return StateFile(data / "identity.json")


def _known_name(homes: Path, root: Path) -> str:
    known = {folder.name: _identity(folder).read() for folder in homes.iterdir()}
    for name, identity in known.items():
        if identity.get("path") == str(root):
            return name
    now = _describe(root)
    for name, identity in known.items():
        if identity and not os.path.exists(identity["path"]) and _is_same_vault(identity, now):
            return name
    # Derived from the path, so that two processes that start together agree on it.
    name = f"{root.name[:40]}-{zlib.crc32(os.fsencode(root)):08x}"
    while known.get(name):
        name += "+"
    return name


def _is_same_vault(before: dict[str, Any], now: dict[str, Any]) -> bool:
    old, new = before["sample"], now["sample"]
    same_inode = before["inode"] == now["inode"]
    # File systems reuse inodes, so an inode is never enough by itself.
    if not old:
        return bool(same_inode and before["modified"] == now["modified"])
    kept = [name for name in old if name in new and (same_inode or old[name] == new[name])]
    return 2 * len(kept) > len(old)


def _describe(root: Path) -> dict[str, Any]:
    sample: dict[str, list[int]] = {}
    folders = deque([""])
    for _visit in range(_FOLDERS_SAMPLED):
        if not folders or len(sample) >= _SAMPLE_SIZE:
            break
        folder = folders.popleft()
        try:
            names = sorted(name for name in os.listdir(root / folder) if name[0] != ".")
            for name in islice(names, _SAMPLE_SIZE - len(sample)):
                path = root / folder / name
                if path.is_dir():
                    folders.append(f"{folder}{name}/")
                else:
                    status = path.lstat()
                    sample[folder + name] = [status.st_size, int(status.st_mtime)]
        except OSError:
            continue
    status = root.stat()
    return {
        "path": str(root),
        "inode": [status.st_dev, status.st_ino],
        "modified": status.st_mtime_ns,
        "sample": sample,
    }
