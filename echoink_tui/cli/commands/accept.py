"""`echoink accept`: let a held Knowledge run into the vault."""

from pathlib import Path

import click

from echoink_tui.cli.common import json_option, vault_option
from echoink_tui.cli.deciding import decide, files_option
from echoink_tui.cli.undoing import SIDES, conflict_option
from echoink_tui.i18n import _


@click.command(help=_("Write what a held Knowledge run made, by default the latest."))
@click.argument("turn", default="")
@files_option
@conflict_option
@vault_option
@json_option
def command(
    turn: str, files: tuple[str, ...], on_conflict: str | None, vault: Path, as_json: bool
) -> None:
    from echoink_tui.knowledge.decisions import accept

    decide(vault, lambda knowledge: accept(knowledge, turn, files, SIDES[on_conflict]), as_json)
