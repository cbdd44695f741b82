"""Starts an agent, holds it to a spec, and opens its session."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from echoink_tui.backends import troubles
from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.backends.line import Line
from echoink_tui.backends.process import agent_process
from echoink_tui.backends.profile import Hold, Profile, Start
from echoink_tui.backends.programs import path_for
from echoink_tui.backends.rpc import open_peer
from echoink_tui.backends.session import Host, Session, SessionSpec
from echoink_tui.store.paths import private_dir
from echoink_tui.store.scratch import scratch_folder

if TYPE_CHECKING:
    from echoink_tui.backends.acp.session import AcpSession
    from echoink_tui.backends.codex.session import CodexSession


@asynccontextmanager
async def open_session(
    catalog: AgentCatalog, spec: SessionSpec, host: Host, resume: str | None = None
) -> AsyncIterator[Session]:
    async with open_line(catalog, spec, host) as (line, hold):
        session = _session_on(line, hold)
        await session.open(resume)
        yield session


@asynccontextmanager
async def open_line(
    catalog: AgentCatalog, spec: SessionSpec, host: Host
) -> AsyncIterator[tuple[Line, Hold]]:
    profile = catalog.profile(spec.agent)
    with scratch_folder() if spec.confidential else nullcontext() as scratch:
        command, environment, hold = await anyio.to_thread.run_sync(
            _prepare, catalog, profile, spec, scratch, abandon_on_cancel=not scratch
        )
        async with (
            agent_process(command, spec.cwd, environment) as process,
            open_peer(process, profile, logged=not spec.ephemeral) as peer,
        ):
            yield Line(peer, profile, spec, host, lambda: catalog.general), hold


def _session_on(line: Line, hold: Hold) -> "AcpSession | CodexSession":
    """The first answer waits for every import, so only one protocol is loaded."""
    if line.profile.protocol == "codex":
        from echoink_tui.backends.codex.session import CodexSession

        return CodexSession(line, hold)
    from echoink_tui.backends.acp.session import AcpSession

    return AcpSession(line, hold)


def _prepare(
    catalog: AgentCatalog, profile: Profile, spec: SessionSpec, scratch: Path | None
) -> tuple[list[str], dict[str, str], Hold]:
    settings, environment = catalog.settings(profile), catalog.environment(profile)
    program = catalog.program(profile)
    if program is None:
        raise troubles.missing(profile, settings.path or profile.command[0])
    environment |= {"PATH": path_for(program, environment.get("PATH", "")), "PWD": str(spec.cwd)}
    start = Start(spec, program, settings, environment)
    hold = profile.hold(start) if profile.hold else Hold()
    if scratch:
        # Agents dump the whole conversation into the temporary folder when a request fails.
        environment = environment | {"TMPDIR": str(private_dir(scratch, "tmp"))}
        if profile.divert_records:
            environment |= profile.divert_records(start, private_dir(scratch, "home"))
    command = [
        *(hold.launcher or [program]),
        *hold.arguments,
        *profile.command[1:],
        *settings.arguments,
    ]
    return command, environment | dict(hold.environment), hold
