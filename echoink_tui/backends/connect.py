"""Starts an agent, holds it to a spec, and opens its session."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from echoink_tui.backends import troubles
from echoink_tui.backends.acp.session import AcpSession
from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.backends.codex.session import CodexSession
from echoink_tui.backends.line import Line
from echoink_tui.backends.process import agent_process
from echoink_tui.backends.profile import Hold, Profile, Start
from echoink_tui.backends.programs import path_for
from echoink_tui.backends.rpc import open_peer
from echoink_tui.backends.session import Host, Session, SessionSpec


@asynccontextmanager
async def open_session(
    catalog: AgentCatalog, spec: SessionSpec, host: Host, resume: str | None = None
) -> AsyncIterator[Session]:
    async with open_line(catalog, spec, host) as (line, hold):
        session = (
            CodexSession(line, hold) if line.profile.protocol == "codex" else AcpSession(line, hold)
        )
        await session.open(resume)
        yield session


@asynccontextmanager
async def open_line(
    catalog: AgentCatalog, spec: SessionSpec, host: Host
) -> AsyncIterator[tuple[Line, Hold]]:
    profile = catalog.profile(spec.agent)
    command, environment, hold = await anyio.to_thread.run_sync(
        _prepare, catalog, profile, spec, abandon_on_cancel=True
    )
    async with (
        agent_process(command, spec.cwd, environment) as process,
        open_peer(process, profile, logged=not spec.ephemeral) as peer,
    ):
        yield Line(peer, profile, spec, host, lambda: catalog.general), hold


def _prepare(
    catalog: AgentCatalog, profile: Profile, spec: SessionSpec
) -> tuple[list[str], dict[str, str], Hold]:
    settings, environment = catalog.settings(profile), catalog.environment(profile)
    program = catalog.program(profile)
    if program is None:
        raise troubles.missing(profile, settings.path or profile.command[0])
    environment |= {"PATH": path_for(program, environment.get("PATH", "")), "PWD": str(spec.cwd)}
    hold = profile.hold(Start(spec, program, settings, environment)) if profile.hold else Hold()
    command = [
        *(hold.launcher or [program]),
        *hold.arguments,
        *profile.command[1:],
        *settings.arguments,
    ]
    return command, environment | dict(hold.environment), hold
