"""What differs between operating systems: signals, process groups, sockets, shells, memory.

The relay imports it with only the standard library at hand.
"""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

_LOGIN_SHELL_SECONDS = 5
_LONGEST_SOCKET_PLACE = 65


async def when_told_to_end(end: Callable[[], Awaitable[None]], *, by_ctrl_c: bool = False) -> None:
    """Call `end` at each signal from `kill`, or from a terminal that has gone."""
    import anyio

    wanted = [signal.SIGTERM, signal.SIGHUP, *([signal.SIGINT] if by_ctrl_c else [])]
    with anyio.open_signal_receiver(*wanted) as signals:
        async for _signal in signals:
            await end()


async def stdin_readable() -> None:
    import anyio

    with suppress(PermissionError):  # a file, which is always readable and can't be waited for
        await anyio.wait_readable(sys.stdin)


def socket_place() -> str:
    """Where a folder with a socket fits, as the socket's whole path has room for 100 bytes."""
    import tempfile

    places = (os.environ.get("XDG_RUNTIME_DIR", ""), tempfile.gettempdir(), "/tmp")
    return next(
        p for p in places if len(os.fsencode(p)) < _LONGEST_SOCKET_PLACE and os.access(p, os.W_OK)
    )


def listen_at(path: str) -> socket.socket:
    """Only those who may enter the path's folder can connect."""
    listening = socket.socket(socket.AF_UNIX)
    listening.bind(path)
    listening.listen()
    return listening


def connect_to(path: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    return connection


def reread_time_zone() -> None:
    if sys.platform != "win32":
        time.tzset()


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
