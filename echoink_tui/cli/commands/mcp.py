"""`echoink mcp`: the vault as a read-only MCP server, for any client."""

from pathlib import Path

import click

from echoink_tui.cli.common import vault_option
from echoink_tui.i18n import _


@click.command("mcp", help=_("Serve the vault's notes and memory over MCP, on stdio."))
@vault_option
def command(vault: Path) -> None:
    import anyio

    anyio.run(_serve, vault)


async def _serve(vault: Path) -> None:
    from echoink_tui.harness.tool_server import serve_stdio
    from echoink_tui.harness.tools import Tool
    from echoink_tui.store.settings import Settings
    from echoink_tui.workspace.notes import Notes
    from echoink_tui.workspace.tools import SERVER_NAME, OwnTools
    from echoink_tui.workspace.workspace import open_workspace

    async with open_workspace(vault, load_features=False) as workspace:

        async def toolbox() -> list[Tool]:
            # A client may keep us for days, and a newly excluded tag must hold at once.
            workspace.settings = Settings(workspace.root)
            return await workspace.part(OwnTools).tools("chat")

        workspace.background.start(workspace.part(Notes).follow_disk)
        await serve_stdio(SERVER_NAME, toolbox)
