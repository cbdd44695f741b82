"""The `echoink` command. A subcommand is imported only when it is called."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from echoink_tui import __version__
from echoink_tui.cli.entry import CANCELLED, command_names, names_no_command
from echoink_tui.errors import EchoInkError, disk_error, first_error
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_DEFAULT = "open"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return command_names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"echoink_tui.cli.commands.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # While a shell completes the first word, it may yet become a command.
        if names_no_command(args) and (args or not ctx.resilient_parsing):
            args = [_DEFAULT, *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        default = self.get_command(ctx, _DEFAULT)
        assert default is not None
        found = super().shell_complete(ctx, incomplete)
        if incomplete.startswith("-"):
            found += default.shell_complete(click.Context(default, ctx), incomplete)
        return found or click.Path(file_okay=False).shell_complete(
            ctx, default.params[0], incomplete
        )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BaseException as raised:
            error = first_error(raised)
            if isinstance(error, KeyboardInterrupt):
                sys.exit(CANCELLED)
            if isinstance(error, BrokenPipeError):  # click ends quietly, as after `| head`
                raise error from None
            if isinstance(error, OSError):
                error = disk_error(error)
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
@click.pass_context
def main(ctx: click.Context) -> None:
    if ctx.obj:  # The early screen must be gone before an error is printed.
        ctx.call_on_close(ctx.obj.close)
