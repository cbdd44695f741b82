"""The `echoink` command. A subcommand is imported only when it is called."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from echoink_tui import __version__
from echoink_tui.errors import EchoInkError, first_error
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain

_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")
_DEFAULT = "open"
CANCELLED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        files = map(os.path.splitext, os.listdir(_COMMANDS))
        return sorted(name for name, ending in files if ending == ".py" and name[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"echoink_tui.cli.commands.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ours = (*self.list_commands(ctx), "-h", "--help", "--version")
        if not ctx.resilient_parsing and (not args or args[0] not in ours):
            args = [_DEFAULT, *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BaseException as raised:
            error = first_error(raised)
            if isinstance(error, KeyboardInterrupt):
                sys.exit(CANCELLED)
            if isinstance(error, EchoInkError):
                raise click.ClickException(plain(str(error))) from error
            if isinstance(error, click.ClickException | click.exceptions.Exit | SystemExit):
                raise error from None
            raise


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    options_metavar="[VAULT] [--agent NAME | --agent-command CMD] [--demo] |",
    help=_("Put your own CLI agents to work on a Markdown vault. With no command, open the app."),
)
@click.version_option(__version__, message="echoink %(version)s")
def main() -> None:
    pass
