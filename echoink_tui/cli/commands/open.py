"""`echoink [VAULT]`: opens the app."""

import sys
from contextlib import ExitStack
from pathlib import Path

import click

from echoink_tui.cli.common import FOLDER, agent_options, chosen_agent
from echoink_tui.i18n import _


@click.command("open", help=_("Open the app on VAULT, by default the current folder."))
@click.argument("vault", type=FOLDER, default=".")
@agent_options
@click.option("--demo", is_flag=True, help=_("Try it on a scratch copy of the example vault."))
def command(vault: Path, agent: str | None, agent_command: str | None, demo: bool) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError(_("The app needs a terminal. In a script, use `echoink run`."))
    with ExitStack() as stack:
        if demo:
            from echoink_tui.workspace.demo import scratch_vault

            vault = stack.enter_context(scratch_vault())
            agent = agent or (None if agent_command else "builtin")
        import anyio

        sys.exit(anyio.run(_open, vault, agent, agent_command, demo))


async def _open(vault: Path, agent: str | None, agent_command: str | None, demo: bool) -> int:
    from echoink_tui.tui.app import Start
    from echoink_tui.tui.running import run_app
    from echoink_tui.workspace.workspace import open_workspace

    async with open_workspace(vault, agent_command=agent_command, load_features=False) as workspace:
        early = click.get_current_context().obj
        agent = chosen_agent(agent, agent_command, workspace.catalog.names())
        return await run_app(workspace, Start(agent, demo), early)
