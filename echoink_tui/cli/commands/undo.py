"""`echoink undo`: take back a turn, or some of its files."""

from pathlib import Path

import click

from echoink_tui.changes.records import WHOLE, Record
from echoink_tui.changes.undo import Pick, revert, whole_turns
from echoink_tui.cli.common import json_option, print_progress, vault_option
from echoink_tui.cli.undoing import SIDES, conflict_option, open_history, report
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.vault.names import fold


@click.command(help=_("Undo a turn, by default the latest. Later edits to its files survive."))
@click.argument("turn", required=False)
@click.option(
    "--file",
    "files",
    multiple=True,
    metavar="PATH",
    help=_("Only this file, which may be one that changed meanwhile. Can be repeated."),
)
@conflict_option
@vault_option
@json_option
def command(
    turn: str | None, files: tuple[str, ...], on_conflict: str | None, vault: Path, as_json: bool
) -> None:
    with open_history(vault) as history:
        record = history.require(turn) if turn else history.ledger.latest_undoable()
        if record is None:
            raise EchoInkError(_("No turn is left to undo."), _("See them all: echoink changes"))
        if not record.can_be_reverted:
            raise EchoInkError(
                _("{turn} is itself an undo or a redo.").format(turn=record.turn),
                _("Name the turn that it acted on, or use: echoink redo"),
            )
        picks = [_pick(record, path) for path in files] or whole_turns([record])
        undone = revert(history, picks, SIDES[on_conflict])
    report(record.turn, undone, as_json)
    if undone.files:
        text = _("Undid {turn}: {title}. To take that back: echoink redo {turn}")
        print_progress(text.format(turn=record.turn, title=one_line(record.title)))


def _pick(record: Record, path: str) -> Pick:
    """An exact name before a loose one, and the turn's own change before one made meanwhile."""
    for spell in (str, fold):
        wanted = spell(Path(path).as_posix())
        for change in (*record.files, *record.meanwhile):
            if wanted in (spell(change.path), spell(change.origin)):
                return change, WHOLE
    raise EchoInkError(
        _("Turn {turn} did not change {path}.").format(turn=record.turn, path=path),
        _("See its files: echoink changes {turn}").format(turn=record.turn),
    )
