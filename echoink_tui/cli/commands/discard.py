"""`echoink discard`: drop a held Knowledge run."""

from pathlib import Path

import click

from echoink_tui.cli.common import json_option, vault_option
from echoink_tui.cli.deciding import decide, files_option
from echoink_tui.i18n import _


@click.command(help=_("Drop what a held Knowledge run made, by default the latest."))
@click.argument("turn", default="")
@files_option
@vault_option
@json_option
def command(turn: str, files: tuple[str, ...], vault: Path, as_json: bool) -> None:
    from echoink_tui.knowledge.decisions import discard

    decide(vault, lambda knowledge: discard(knowledge, turn, files), as_json)
