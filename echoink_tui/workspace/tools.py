"""EchoInk's own MCP server, for the agents that it starts and for `echoink mcp`."""

from contextlib import nullcontext
from functools import cached_property

from anyio.to_thread import run_sync

from echoink_tui.backends.session import McpServer
from echoink_tui.harness.tool_socket import ToolSocket
from echoink_tui.harness.tools import Tool
from echoink_tui.workspace.memory import Memory
from echoink_tui.workspace.notes import Notes
from echoink_tui.workspace.workspace import Workspace

SERVER_NAME = "echoink"


def tool_socket(workspace: Workspace) -> ToolSocket:
    socket = ToolSocket(workspace.background)
    workspace.closing.callback(socket.close)
    return socket


class OwnTools:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._memory = workspace.part(Memory)

    def offer(self, scope: str) -> McpServer:
        async def toolbox() -> list[Tool]:
            return await self.tools(scope)

        socket = self._workspace.part(tool_socket)
        return socket.offer(SERVER_NAME, scope, lambda: nullcontext(toolbox))

    async def tools(self, scope: str) -> list[Tool]:
        """Those that are switched on now."""
        return await run_sync(self._tools, scope)

    def _tools(self, scope: str) -> list[Tool]:
        from echoink_tui.resources.bundles import BUNDLES, MEMORY
        from echoink_tui.resources.skills import skill_tools
        from echoink_tui.resources.switches import Switches

        home = self._workspace.home
        switches = Switches(home)
        on = {
            name
            for bundle, names in BUNDLES.items()
            if switches.is_on(bundle, scope) and (bundle != MEMORY or self._memory.is_allowed)
            for name in names
        }
        return [tool for tool in self._bundled if tool.name in on] + skill_tools(home, scope)

    @cached_property
    def _bundled(self) -> list[Tool]:
        from echoink_tui.memory.briefing import memory_tools
        from echoink_tui.resources.vault_tools import VaultTools

        workspace = self._workspace
        notes = VaultTools(
            workspace.part(Notes).vault,
            lambda: workspace.settings,
            workspace.part(Notes).added_findings,
        )
        return notes.tools() + memory_tools(self._memory.store, workspace.harness.store)
