"""Trees to compare, and a way to die in the middle of a write."""

import os
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from echoink_tui.changes.activity import Activity
from echoink_tui.changes.entries import read_entry
from echoink_tui.changes.scope import roots_for
from echoink_tui.changes.tracking import begin_turn
from echoink_tui.protocol.events import ToolUpdated
from echoink_tui.protocol.steps import ToolCall
from tests.support.notes import write_notes

_DISK_CALLS = ("replace", "rename", "unlink", "mkdir", "rmdir", "chmod", "symlink", "open")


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


class Turn:
    """Drives tracking as the workspace does, with this process standing in for the agent."""

    numbers = count(1)

    def __init__(self, history, conversation="chat", folders=()):
        self.history = history
        self.id = str(next(self.numbers))
        roots = roots_for(history.home, map(str, folders))
        self.tracked = begin_turn(history, self.id, conversation, f"turn {self.id}", roots)
        self.activity = Activity(self.tracked.file, keeps_text=True)

    @contextmanager
    def tool(self, kind="execute", *, paths=(), status="completed", **fields):
        paths = tuple(str(self.history.home.root / path) for path in paths)
        call = ToolCall(str(next(self.numbers)), kind, "tool", paths=paths, **fields)
        self.activity.hear(ToolUpdated(call))
        yield call
        self.activity.hear(ToolUpdated(replace(call, status=status)))
        self.tracked.glance()

    def run(self, command):
        with self.tool(command=command):
            subprocess.run(command, shell=True, check=True, cwd=self.history.home.root)
        return self

    def edit(self, files):
        with self.tool("edit", paths=files):
            write_notes(self.history.home.root, files)
        return self

    def finish(self):
        return self.tracked.finish()

    def die(self):
        self.tracked.release()


def summary(changes):
    return {change.path: (change.status, change.owner) for change in changes}
