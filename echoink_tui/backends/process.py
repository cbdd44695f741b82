"""The processes of agents and of shell commands, which leave nothing running behind them."""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from anyio.abc import Process

from echoink_tui.backends import reaper
from echoink_tui.backends.session import AgentError
from echoink_tui.errors import reason
from echoink_tui.i18n import _
from echoink_tui.system import after_our_death, kill_group


@asynccontextmanager
async def agent_process(
    command: Sequence[str], cwd: Path, environment: Mapping[str, str]
) -> AsyncIterator[Process]:
    """A watchdog ends it even when we are killed."""
    mark = f"ECHOINK_AGENT_{os.urandom(6).hex().upper()}"
    try:
        with anyio.CancelScope(shield=True):
            process = await anyio.open_process(
                command, cwd=cwd, env={**environment, mark: "1"}, start_new_session=True
            )
    except (OSError, ValueError) as error:
        raise AgentError(
            _("{program} could not be started: {error}.").format(
                program=command[0], error=reason(error)
            ),
            _("Check that the program runs in a terminal, and its path in Settings."),
            "missing",
        ) from error
    watchdog = None
    try:
        with anyio.CancelScope(shield=True):
            watchdog = await _start_watchdog(process.pid, mark)
        yield process
    finally:
        with anyio.CancelScope(shield=True):
            await _end(process, mark)
            if watchdog:
                with suppress(ProcessLookupError):
                    watchdog.kill()
                await watchdog.aclose()


@asynccontextmanager
async def command_process(
    command: str | Sequence[str], cwd: str | Path, environment: Mapping[str, str] | None = None
) -> AsyncIterator[Process]:
    """It reads nothing, prints all to `stdout`, and is killed with its group on leaving."""
    process = await anyio.open_process(
        command,
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        kill_group(process.pid)
        with anyio.CancelScope(shield=True):
            await process.aclose()


async def exit_code(process: Process, seconds: float) -> int | None:
    """Polled, since `wait` also waits for every child that holds one of the pipes."""
    with anyio.move_on_after(seconds):
        while process.returncode is None:  # noqa: ASYNC110
            await anyio.sleep(0.01)
    return process.returncode


async def _start_watchdog(leader: int, mark: str) -> Process:
    return await anyio.open_process(
        after_our_death([sys.executable, "-P", "-m", reaper.__name__, str(leader), mark]),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


async def _end(process: Process, mark: str) -> None:
    assert process.stdin is not None
    with anyio.move_on_after(reaper.GRACE_SECONDS), suppress(OSError):
        await process.stdin.aclose()
        await exit_code(process, reaper.GRACE_SECONDS)
    await anyio.to_thread.run_sync(reaper.reap, process.pid, mark)
    with anyio.move_on_after(1), suppress(OSError):
        await process.aclose()
