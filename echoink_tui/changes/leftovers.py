"""Finds the processes that a command left running."""

import os
import time
from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

import psutil

from echoink_tui.changes.activity import LEAD_SECONDS, Window

SERVICE = "--outlives-turns"
"""An argument for a child of ours whose own children are meant to stay, as MCP servers are."""

_TICK_SECONDS = 0.05


def left_behind(window: Window, folders: Sequence[Path], older: Set[int]) -> list[psutil.Process]:
    """Those born during the call that work in one of the folders or descend from an agent.

    `older` are the ids of processes from before the turn, which need no look.
    """
    found, us, skew = [], os.getpid(), _clock_skew()
    for pid in set(psutil.pids()) - older:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            born = process.create_time() + skew
            if not window.start - _TICK_SECONDS <= born <= window.end or process.ppid() == us:
                continue
            parents = process.parents()
            if child := next((parent for parent in parents if parent.ppid() == us), None):
                # The agent's own servers may have started just before the call.
                ours = born >= window.start + LEAD_SECONDS - _TICK_SECONDS
                ours = ours and SERVICE not in child.cmdline()
            else:
                # One with a terminal is the user's, such as an editor.
                ours = any(map(Path(process.cwd()).is_relative_to, folders)) and not (
                    psutil.POSIX and process.terminal()
                )
            if ours and is_alive(process):
                found.append(process)
    return found


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _clock_skew() -> float:
    """Linux counts a process's age from a boot time that it rounds to whole seconds."""
    clock = getattr(time, "CLOCK_BOOTTIME", None)
    return time.time() - time.clock_gettime(clock) - psutil.boot_time() if clock else 0.0
