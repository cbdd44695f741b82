"""Skills, custom commands and agents, MCP servers, and the approval of a vault's own files."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from echoink_tui.backends.session import SessionSpec
from echoink_tui.harness.run import TurnRun
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.resources.settings import ResourceSettings
from echoink_tui.workspace.resources import Resources
from echoink_tui.workspace.workspace import Workspace


def register(workspace: Workspace) -> None:
    resources = workspace.part(Resources)

    @asynccontextmanager
    async def prepared(run: TurnRun) -> AsyncIterator[None]:
        await resources.prepare(run)
        yield

    async def equipped(spec: SessionSpec, _request: TurnRequest, purpose: str) -> SessionSpec:
        return await resources.equip(spec, purpose)

    workspace.sections.append(ResourceSettings)
    workspace.harness.turn_hooks.append(prepared)
    workspace.harness.session_hooks.append(equipped)
    workspace.services.append(resources.refresh_commands)
