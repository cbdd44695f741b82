"""What differs between operating systems: signals, process groups, shells, desktop, memory."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

_LOGIN_SHELL_SECONDS = 5


def ending_signals() -> tuple[signal.Signals, ...]:
    """Those that tell us to end: from `kill`, or from a terminal that has gone."""
    if sys.platform == "win32":
        return (signal.SIGTERM,)
    return (signal.SIGTERM, signal.SIGHUP)


def kill_group(leader: int) -> None:
    """End a process that was started in a session of its own, with all that stayed in its group."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
        else:
            os.killpg(leader, signal.SIGKILL)


def after_our_death(command: Sequence[str]) -> list[str]:
    """A small process that waits until its stdin closes, and then becomes `command`."""
    if sys.platform == "win32":
        waiter = "import subprocess, sys; sys.stdin.read(); subprocess.run(sys.argv[1:])"
        return [sys.executable, "-c", waiter, *command]
    return ["/bin/sh", "-c", 'read -r _; exec "$@"', "echoink-watchdog", *command]


def in_user_shell(line: str) -> str | list[str]:
    """The command that runs what the user typed. As one text, it goes to the system's shell."""
    shell = os.environ.get("SHELL")
    return [shell, "-c", line] if shell else line


def in_posix_shell(script: str, parameters: Sequence[str]) -> list[str]:
    return ["sh", "-c", script, "sh", *parameters]


def has_desktop() -> bool:
    """Whether a window that we open would be in front of the user."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    return sys.platform != "linux" and "SSH_CONNECTION" not in os.environ


def login_shell_path() -> str:
    """The PATH that the user's shell sets up, which an app started by cron or a launcher lacks."""
    shell = os.environ.get("SHELL")
    if sys.platform == "win32" or not shell:
        return ""
    try:
        # `env`, since shells differ in how they expand PATH, and start-up files print things.
        printed = subprocess.run(
            [shell, "-l", "-i", "-c", "env"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LOGIN_SHELL_SECONDS,
            start_new_session=True,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
    lines = os.fsdecode(printed).splitlines()
    return next((line[5:] for line in reversed(lines) if line.startswith("PATH=")), "")


def return_freed_memory() -> None:
    """Once a large block has been freed, glibc keeps as much in each of many threads' heaps.

    The index's writer needs 15 MB for a moment, so a long session would grow in such steps.
    """
    if sys.platform == "linux":
        import ctypes

        trim_threshold, mmap_threshold = -1, -3
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # musl has none
            mallopt(trim_threshold, 2 << 20)
            mallopt(mmap_threshold, 1 << 20)
