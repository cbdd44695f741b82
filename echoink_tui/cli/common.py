"""Options and output that the subcommands share."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from echoink_tui.changes.journal import is_any_open
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain

F = TypeVar("F", bound=Callable[..., Any])

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def _recovered(context: click.Context, _option: click.Parameter, vault: Path) -> Path:
    """Every command first finishes, or rolls back, a write that a crash cut short."""
    if not context.resilient_parsing and is_any_open():
        from echoink_tui.changes.writing import recover
        from echoink_tui.store.home import find_home

        recover(find_home(vault))
    return vault


vault_option = click.option(
    "--vault",
    type=FOLDER,
    default=".",
    callback=_recovered,
    help=_("The folder of notes; by default the current one."),
)
json_option = click.option("--json", "as_json", is_flag=True, help=_("Print JSON."))


def print_json(value: Any) -> None:
    line = json.dumps(value, ensure_ascii=False)
    # JSON leaves 8-bit controls and lone surrogates as they are unless it escapes everything.
    click.echo(line if line.isprintable() else json.dumps(value))


def print_result(text: str) -> None:
    click.echo(plain(text))


def print_progress(text: str) -> None:
    click.echo(plain(text), err=True)


def agent_options(command: F) -> F:
    command = click.option(
        "--agent-command", metavar="CMD", help=_("The command line of any ACP agent.")
    )(command)
    names = "codex, opencode, hermes, claude, gemini, copilot, grok, builtin"
    hint = _("One of {names}, or a custom agent from the settings.").format(names=names)
    return click.option("--agent", metavar="NAME", help=hint, shell_complete=_agent_names)(command)


def _agent_names(_ctx: click.Context, _option: click.Parameter, typed: str) -> list[str]:
    from echoink_tui.backends.catalog import AgentCatalog
    from echoink_tui.store.settings import Settings

    return [name for name in AgentCatalog(Settings()).names() if name.startswith(typed)]


def chosen_agent(agent: str | None, agent_command: str | None, names: Sequence[str]) -> str:
    """The agent that the options name, or an empty string."""
    if agent and agent_command:
        raise click.UsageError(_("Give --agent or --agent-command, not both."))
    if agent and agent.lower() not in names and agent not in names:
        problem = _("There is no agent {name}. Choose from: {names}.")
        raise click.UsageError(problem.format(name=agent, names=", ".join(names)))
    if agent:
        return agent if agent in names else agent.lower()
    return "custom" if agent_command else ""
