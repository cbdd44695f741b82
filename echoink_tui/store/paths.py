"""Our own folders outside every vault, private writes into them, and what lies in a folder."""

import os
from pathlib import Path

from platformdirs import PlatformDirs

_DIRS = PlatformDirs("echoink", appauthor=False)


def config_dir() -> Path:
    return _DIRS.user_config_path


def data_dir() -> Path:
    return _DIRS.user_data_path


def cache_dir() -> Path:
    return _DIRS.user_cache_path


def is_inside(path: str | Path, folder: str | Path) -> bool:
    """By where both really are, so that no link or `..` leads out."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def private_dir(base: Path, *names: str) -> Path:
    """Make `base` and the folders below it so that only the user can enter them."""
    base.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in names:
        base /= name
        base.mkdir(mode=0o700, exist_ok=True)
    return base


def write_private(path: Path, data: bytes) -> None:
    """Replace one of our own files atomically, readable by the user alone."""
    private_dir(path.parent)
    path = path.resolve()  # settings are often a link into a dotfiles repository
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
