"""Memory: `/remember`, recall before a turn, and capture after it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from echoink_tui.harness.commands import SlashCommand, by_code_alone
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import N_
from echoink_tui.memory.settings import MemorySettings
from echoink_tui.workspace.memory import Memory
from echoink_tui.workspace.workspace import Workspace


def register(workspace: Workspace) -> None:
    memory, harness = workspace.part(Memory), workspace.harness

    @asynccontextmanager
    async def reminded(run: TurnRun) -> AsyncIterator[None]:
        await memory.remind(run)
        yield

    summary = N_("Keep a fact for every agent in this vault")
    harness.commands.add(
        SlashCommand("remember", summary, memory.remember, ("记住",), asks_agent=by_code_alone)
    )
    harness.turn_hooks.append(reminded)
    harness.turn_ended.listen(memory.consider)
    workspace.sections.append(MemorySettings)
    workspace.services.append(memory.resume)
    workspace.closing.push_async_callback(memory.finish)
