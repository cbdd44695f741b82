"""An EchoInk that talks in the diary, and is killed while its agent still runs."""

import os
import signal
import sys
from pathlib import Path

import anyio

from echoink_tui.workspace.attaching import with_mentioned
from echoink_tui.workspace.wiring.diary import DiaryAccess
from echoink_tui.workspace.workspace import open_workspace
from tests.diary.support import PASSPHRASE
from tests.support.turns import run_turn


async def killed_after(vault, agent, messages):
    """The outcome of each turn."""
    command = [sys.executable, "-m", __name__, str(vault), agent, *messages]
    ended = await anyio.run_process(command, cwd=Path(__file__).parents[2], check=False)
    assert ended.returncode == -signal.SIGKILL, ended.stderr.decode()
    return ended.stdout.decode().split()


async def _talk(vault, agent, *messages):
    async with open_workspace(Path(vault)) as workspace:
        service = workspace.part(DiaryAccess).service
        service.first_agent = agent
        await service.unlock(PASSPHRASE)
        partner = service.partner()
        for text in messages:
            attached = await with_mentioned(workspace, text, (), saved=partner.is_saved)
            print((await run_turn(partner, text, attached)).end.outcome, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    anyio.run(_talk, *sys.argv[1:])
