"""`echoink run`: one turn, on the same harness as the app."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from echoink_tui.cli.common import FOLDER, agent_options, chosen_agent, json_option, vault_option
from echoink_tui.errors import EchoInkError, disk_error
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import PERMISSIONS, Permission


@click.command("run", help=_("Send PROMPT to an agent and print its answer. - reads stdin."))
@click.argument("prompt")
@vault_option
@agent_options
@click.option("--permission", type=click.Choice(PERMISSIONS), help=_("What the agent may do."))
@click.option("--conversation", "conversation_id", metavar="ID", help=_("Continue this one."))
@click.option("--attach", multiple=True, metavar="PATH", help=_("Attach a note, file or image."))
@click.option("--model", help=_("The model, for this turn."))
@click.option("--effort", help=_("The reasoning effort, for this turn."))
@click.option("--plan", is_flag=True, help=_("Plan mode: the agent changes nothing."))
@click.option("--workspace", "folder", type=FOLDER, help=_("Work here instead of in the vault."))
@json_option
def command(prompt: str, as_json: bool, **options: Any) -> None:
    import anyio

    from echoink_tui.cli.turns import print_refusal

    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if prompt == "-" else prompt
    if not text.strip():
        raise click.UsageError(_("The prompt is empty."))
    try:
        sys.exit(anyio.run(lambda: _run(text.strip(), as_json, **options)))
    except (EchoInkError, OSError) as error:
        if as_json:
            print_refusal(disk_error(error) if isinstance(error, OSError) else error)
        raise


async def _run(
    text: str,
    as_json: bool,
    *,
    vault: Path,
    agent: str | None,
    agent_command: str | None,
    permission: Permission | None,
    conversation_id: str | None,
    attach: tuple[str, ...],
    model: str | None,
    effort: str | None,
    plan: bool,
    folder: Path | None,
) -> int:
    from echoink_tui.cli.turns import run_turn
    from echoink_tui.workspace.attaching import snapshots_of
    from echoink_tui.workspace.workspace import open_workspace

    async with open_workspace(vault, agent_command=agent_command) as workspace:
        harness, conversations = workspace.harness, workspace.conversations
        harness.attended = sys.stdin.isatty() and sys.stderr.isatty()
        harness.full_confirmed = permission == "full"
        agent = chosen_agent(agent, agent_command, workspace.catalog.names())
        found = harness.commands.find(text)
        if conversation_id:
            conversation = await conversations.open(conversation_id)
        elif found and found[0].home:
            conversation = await conversations.channel(found[0].home)
        else:
            conversation = conversations.new(conversations.default_setup(agent))
        if agent and conversation.kind == "chat":
            conversation.configure(agent=agent)
        paths = [_located(vault, path) for path in attach]
        attachments = await snapshots_of(workspace, paths, saved=conversation.is_saved)
        request = conversation.request(text, attachments)
        if agent and agent != request.agent:
            request = replace(request, agent=agent, options=harness.preferences.options(agent))
        typed = {name: value for name, value in [("model", model), ("effort", effort)] if value}
        request = replace(
            request,
            # Only the option confirms full access, not a level that was stored.
            permission=permission
            or ("ask" if request.permission == "full" else request.permission),
            mode="plan" if plan else "agent",
            options={**request.options, **typed},
            workspace=str(folder) if folder else request.workspace,
        )
        return await run_turn(conversation, request, as_json)


def _located(vault: Path, path: str) -> str:
    """Paths are the vault's, but one that only the current folder has is meant as typed."""
    return (
        path if (vault / path).exists() or not Path(path).exists() else str(Path(path).absolute())
    )
