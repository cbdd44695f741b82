"""`echoink completion`: the script that makes a shell complete our commands."""

import click
from click.shell_completion import get_completion_class

from echoink_tui.i18n import _


@click.command("completion", help=_("Print the completion script for SHELL."))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(completion(ctx.find_root().command, {}, "echoink", "_ECHOINK_COMPLETE").source())
