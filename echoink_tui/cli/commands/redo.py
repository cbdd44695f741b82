"""`echoink redo`: take back an undo."""

from pathlib import Path

import click

from echoink_tui.changes.undo import redo
from echoink_tui.cli.common import json_option, vault_option
from echoink_tui.cli.undoing import SIDES, conflict_option, open_history, report
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _


@click.command(help=_("Take back the latest undo, or the latest undo of a turn."))
@click.argument("turn", default="")
@conflict_option
@vault_option
@json_option
def command(turn: str, on_conflict: str | None, vault: Path, as_json: bool) -> None:
    with open_history(vault) as history:
        undo = history.ledger.latest_redoable(turn)
        if undo is None:
            raise EchoInkError(_("No undo is left to take back."), _("See: echoink changes --all"))
        report(undo.turn, redo(history, undo, SIDES[on_conflict]), as_json)
