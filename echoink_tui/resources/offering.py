"""Decides what an agent's session gets: which MCP servers, and whether its project files."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial

from anyio.to_thread import run_sync

from echoink_tui.backends.session import McpServer, SessionSpec
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.harness import Harness
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.tool_socket import ToolSocket
from echoink_tui.i18n import _
from echoink_tui.protocol.events import NoticeRaised, ProgressReported
from echoink_tui.resources.documents import SERVERS
from echoink_tui.resources.settings import ResourceSettings
from echoink_tui.resources.supplies import Supply, can_go_without, project_supply
from echoink_tui.store.trust import Trust

RunningTurn = Callable[[], TurnRun | None]


@dataclass
class _Findings:
    servers: dict[str, Hashable] = field(default_factory=dict)
    """By name, with a value that changes when the agent has to list the tools again."""
    unverified: list[str] = field(default_factory=list)
    unapproved: list[Supply] = field(default_factory=list)


class Offering:
    """The modules for MCP servers are imported only for a vault that has some."""

    def __init__(self, harness: Harness, socket: ToolSocket) -> None:
        self.mentioned: dict[str, set[str]] = defaultdict(set)
        """The servers that each conversation has named. They stay until it is closed."""
        self._harness = harness
        self._home = harness.home
        self._socket = socket
        self._told: set[tuple[str, object]] = set()
        self._failed: set[str] = set()

    async def with_trust(self, spec: SessionSpec, run: TurnRun | None) -> SessionSpec:
        """The folder is trusted if it has no files for this agent, or if they are approved."""

        def unapproved() -> Supply | None:
            profile = self._harness.catalog.profile(spec.agent)
            files = project_supply(spec.agent, profile, spec.cwd, self._home.root)
            if not files or files.is_approved(Trust(self._home)):
                return None
            if not can_go_without(profile, spec.cwd, self._home.root):
                cause = _(
                    "{agent} would use this folder's project settings, which are not approved."
                )
                raise EchoInkError(
                    cause.format(agent=profile.title),
                    _("Review them with /trust or `echoink trust`, or choose another agent."),
                )
            return files

        if (files := await run_sync(unapproved)) and run:
            self._ask_for(run, files)
        return replace(spec, trusts_project_files=files is None)

    async def servers(
        self, spec: SessionSpec, scope: str, running_turn: RunningTurn | None
    ) -> list[McpServer]:
        """The vault's servers, each behind the broker."""
        if not (self._home.root / SERVERS.path).exists():
            return []
        run, found = running_turn() if running_turn else None, _Findings()
        mentioned = self.mentioned[spec.conversation].copy()
        try:
            await run_sync(self._look_for_servers, found, scope, mentioned)
        except EchoInkError as error:
            if run:
                self._tell_once(run, str(error), str(error))
        if run:
            for supply in found.unapproved:
                self._ask_for(run, supply)
        for name in found.unverified:
            if not (run and await self._verify(run, name)):
                del found.servers[name]
        return [
            self._offer(name, (name, version, spec.conversation), spec, scope, running_turn)
            for name, version in found.servers.items()
        ]

    def _look_for_servers(self, found: _Findings, scope: str, mentioned: set[str]) -> None:
        from echoink_tui.resources.servers import Servers
        from echoink_tui.resources.switches import Switches

        servers, switches = Servers(self._home), Switches(self._home)
        saving = self._harness.settings.get(ResourceSettings).context_saving
        for server in servers.all():
            is_wanted = server.name in mentioned or not (saving or server.needs_mention)
            if not (
                is_wanted and server.launch.is_complete and switches.is_on(server.resource, scope)
            ):
                continue
            if not servers.is_approved(server):
                found.unapproved.append(servers.supply(server))
                continue
            if servers.tools(server) is None:
                if server.fingerprint in self._failed:
                    continue
                found.unverified.append(server.name)
            found.servers[server.name] = (server.fingerprint, server.tools_off)

    async def _verify(self, run: TurnRun, name: str) -> bool:
        """A server that fails is not tried again until it changes or the user verifies it."""
        from echoink_tui.resources.connection import verify
        from echoink_tui.resources.servers import Servers

        servers = Servers(self._home)
        server = await run_sync(servers.get, name)
        run.emit(ProgressReported(_("Starting the MCP server {name}").format(name=name)))
        try:
            await verify(servers, server)
        except EchoInkError as error:
            self._failed.add(server.fingerprint)
            run.emit(NoticeRaised(str(error), "warning"))
        run.emit(ProgressReported(""))
        return server.fingerprint not in self._failed

    def _offer(
        self,
        name: str,
        key: Hashable,
        spec: SessionSpec,
        scope: str,
        running_turn: RunningTurn | None,
    ) -> McpServer:
        from echoink_tui.resources.broker import Caller, brokered, offered_name

        opener = partial(brokered, self._home, name, Caller(spec, scope, running_turn))
        return self._socket.offer(offered_name(name), (key, scope, spec.permission), opener)

    def _ask_for(self, run: TurnRun, supply: Supply) -> None:
        text = _("Not used until you approve it with /trust or `echoink trust`: {what}.")
        self._tell_once(run, supply.content, text.format(what=supply.title))

    def _tell_once(self, run: TurnRun, about: object, text: str) -> None:
        if (run.conversation.id, about) not in self._told:
            self._told.add((run.conversation.id, about))
            run.emit(NoticeRaised(text, "warning"))
