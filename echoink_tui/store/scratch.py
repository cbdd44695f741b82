"""Folders for what must not outlive the process that uses it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from echoink_tui.store.paths import cache_dir, private_dir

_LOCK = "in-use.lock"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Only the user can enter it. After a crash, `remove_abandoned_scratch` finds it."""
    from filelock import FileLock

    folder = Path(tempfile.mkdtemp(dir=private_dir(_place())))
    try:
        with FileLock(folder / _LOCK, thread_local=False):
            yield private_dir(folder, "files")
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned_scratch() -> None:
    """The system frees a lock when its process dies, so a folder with a free one is nobody's."""
    for files in _place().glob("*/files"):
        from filelock import FileLock

        with suppress(OSError), FileLock(files.with_name(_LOCK), blocking=False):
            shutil.rmtree(files.parent)


def _place() -> Path:
    """The runtime folder is in memory, so there not even a power cut leaves anything."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    return (
        Path(runtime, "echoink-scratch") if os.access(runtime, os.W_OK) else cache_dir() / "scratch"
    )
