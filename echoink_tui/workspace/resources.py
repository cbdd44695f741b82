"""Brings the vault's skills, commands and MCP servers to its turns and sessions."""

from dataclasses import replace
from functools import partial

from anyio.to_thread import run_sync

from echoink_tui.backends.session import SessionSpec
from echoink_tui.harness.commands import SlashCommand
from echoink_tui.harness.run import TurnRun
from echoink_tui.resources.offering import Offering
from echoink_tui.resources.resource import Resource, scope_of
from echoink_tui.workspace.tools import OwnTools, tool_socket
from echoink_tui.workspace.workspace import Workspace


class Resources:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._offering = Offering(workspace.harness, workspace.part(tool_socket))
        self._custom: set[str] = set()

    async def equip(self, spec: SessionSpec, purpose: str) -> SessionSpec:
        """A diary's agent gets nothing through which its words could leave the conversation."""
        spec = await self._offering.with_trust(spec, self._running_turn(spec))
        if purpose == "diary" or not spec.tools:
            return spec
        scope = scope_of(purpose)
        running = partial(self._running_turn, spec) if spec.conversation else None
        own = self._workspace.part(OwnTools).offer(scope)
        brokered = await self._offering.servers(spec, scope, running)
        return replace(spec, mcp_servers=(*spec.mcp_servers, own, *brokered))

    async def prepare(self, run: TurnRun) -> None:
        text = run.request.text
        if text.lstrip().startswith("/"):
            await self.refresh_commands()
        if "@" in text:
            from echoink_tui.resources.guidance import apply_mentions

            await apply_mentions(run, text, self._offering.mentioned[run.conversation.id])

    async def refresh_commands(self) -> None:
        """Bring the custom commands level with their files. None hides a built-in one."""
        from echoink_tui.resources.discovery import find

        found = await run_sync(find, self._workspace.root, "command")
        table = self._workspace.harness.commands
        while self._custom:
            table.remove(self._custom.pop())
        for command in found:
            if not table.find(f"/{command.name}"):
                summary = command.description or command.name
                table.add(SlashCommand(command.name, summary, partial(self._run, command)))
                self._custom.add(command.name)

    def is_built_in(self, name: str) -> bool:
        found = self._workspace.harness.commands.find(f"/{name}")
        return bool(found and found[0].name not in self._custom)

    async def _run(self, command: Resource, run: TurnRun, arguments: str) -> None:
        from echoink_tui.resources.commands import run_command

        servers = self._offering.mentioned[run.conversation.id]
        await run_command(command, run, arguments, partial(self._attach, run), servers)

    async def _attach(self, run: TurnRun, name: str) -> None:
        """Only what the vault shows, so that a cloned command cannot send ~/.ssh to a model.

        A name that is no such file stays a word, like the handle in `ask @sam`.
        """
        from echoink_tui.workspace.attaching import check_limits, snapshot_of
        from echoink_tui.workspace.notes import Notes

        vault = self._workspace.part(Notes).vault
        await run_sync(vault.catch_up, abandon_on_cancel=True)
        if path := await run_sync(vault.resolve, name):
            named = await snapshot_of(self._workspace, path, saved=run.conversation.is_saved)
            attachments = (*run.request.attachments, *named)
            attachments = tuple({item.label: item for item in attachments}.values())
            check_limits(self._workspace, attachments)
            run.request = replace(run.request, attachments=attachments)

    def _running_turn(self, spec: SessionSpec) -> TurnRun | None:
        conversation = self._workspace.conversations.live.get(spec.conversation)
        return conversation.run if conversation else None
