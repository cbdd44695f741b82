"""`echoink changes`: what turns did to the files."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from echoink_tui.changes.history import History
from echoink_tui.changes.labels import LETTERS, counts_of, moment, name_of, state_of
from echoink_tui.changes.patch import unified_diff
from echoink_tui.changes.records import WHOLE, Change, Record
from echoink_tui.cli.common import (
    json_option,
    print_json,
    print_progress,
    print_result,
    vault_option,
)
from echoink_tui.cli.undoing import open_history
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line


@click.command(help=_("List the turns that changed files, newest first, or one turn."))
@click.argument("turn", required=False)
@click.option(
    "--patch", is_flag=True, help=_("Print a unified diff; by default the latest turn's.")
)
@click.option("--note", metavar="PATH", help=_("List every change to this file."))
@click.option("--all", "everything", is_flag=True, help=_("List undos and your own edits too."))
@click.option("--limit", type=click.IntRange(1), help=_("List at most so many."))
@vault_option
@json_option
def command(
    turn: str | None,
    patch: bool,
    note: str | None,
    everything: bool,
    limit: int | None,
    vault: Path,
    as_json: bool,
) -> None:
    with open_history(vault) as history:
        if note:
            found = history.of_note(Path(note).as_posix())
            records = [record for record in found if turn in (None, record.turn)][:limit]
        elif turn:
            records = [history.require(turn)]
        else:
            records = history.ledger.latest(limit or (1 if patch else -1), everything)
        if as_json:
            print_json({"turns": [_described(history, record, patch) for record in records]})
        elif not records:
            print_progress(_("No change is on record."))
        elif patch:
            _print_patch(b"".join(_patch(history, record) for record in reversed(records)))
        else:
            print_result("\n\n".join(map(_listed, records)))


def _patch(history: History, record: Record) -> bytes:
    return b"".join(unified_diff(history.contents, change) for change in record.files)


def _print_patch(patch: bytes) -> None:
    """Exact bytes for a program; for a terminal, nothing that it would act on."""
    if sys.stdout.isatty():
        print_result(patch.decode(errors="replace").removesuffix("\n"))
    else:
        click.echo(patch, nl=False)


def _described(history: History, record: Record, with_patch: bool) -> dict[str, Any]:
    return {
        "turn": record.turn,
        "kind": record.kind,
        "conversation": record.conversation,
        "title": record.title,
        "at": record.at,
        "undone": record.is_undone,
        "files": [_described_file(change) for change in record.files],
        "meanwhile": [_described_file(change) for change in record.meanwhile],
        **({"patch": _patch(history, record).decode(errors="replace")} if with_patch else {}),
    }


def _described_file(change: Change) -> dict[str, Any]:
    return {
        "path": change.path,
        "status": change.status,
        "from": change.origin or None,
        "added": change.added,
        "removed": change.removed,
        "inferred": change.owner == "inferred",
        "undone": change.reverted == WHOLE,
        "undoable": change.is_undoable,
    }


def _listed(record: Record) -> str:
    lines = [f"{record.turn}  {moment(record.at)}  {one_line(record.title)}", *_rows(record.files)]
    if record.meanwhile:
        lines += [f"  {_('Changed meanwhile')}", *_rows(record.meanwhile)]
    return "\n".join(lines)


def _rows(changes: Sequence[Change]) -> list[str]:
    return [
        "  ".join(filter(None, [f"  {LETTERS[c.status]} {name_of(c)}", counts_of(c), state_of(c)]))
        for c in changes
    ]
