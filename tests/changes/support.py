"""Trees to compare, and a way to die in the middle of a write."""

import os
from contextlib import contextmanager

from echoink_tui.changes.entries import read_entry

_DISK_CALLS = ("replace", "rename", "unlink", "mkdir", "rmdir", "chmod", "symlink", "open")


def put(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)


def tree(root):
    """Every path with its kind, mode and bytes."""
    return {
        os.path.relpath(os.path.join(folder, name), root): read_entry(os.path.join(folder, name))
        for folder, folders, files in os.walk(root)
        for name in folders + files
    }


def texts(root):
    return {path: entry.data.decode() for path, entry in tree(root).items() if entry.is_file}


class Died(BaseException):
    pass


@contextmanager
def dying_after(calls):
    """After so many calls that change the disk, every one fails, clean-up included."""
    real = {name: getattr(os, name) for name in _DISK_CALLS}
    left = [calls]

    def counted(name):
        def call(*args, **options):
            if not str(args[0]).endswith(".lock"):
                left[0] -= 1
                if left[0] < 0:
                    raise Died
            return real[name](*args, **options)

        return call

    for name in real:
        setattr(os, name, counted(name))
    try:
        yield left
    except Died:
        pass
    finally:
        for name, function in real.items():
            setattr(os, name, function)
