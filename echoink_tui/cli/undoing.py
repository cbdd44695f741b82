"""What `changes`, `undo` and `redo` share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from echoink_tui.changes.history import History
from echoink_tui.changes.merge import Side
from echoink_tui.changes.notices import skipped_error, some_of
from echoink_tui.changes.undo import Undone
from echoink_tui.cli.common import print_json, print_progress, print_result
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.store.home import find_home

SIDES: dict[str | None, Side | None] = {
    None: None,
    "overwrite": "ours",
    "keep": "theirs",
    "both": "both",
}

conflict_option = click.option(
    "--on-conflict",
    type=click.Choice([name for name in SIDES if name]),
    help=_("Where later edits overlap: overwrite them, keep them, or keep both texts."),
)


@contextmanager
def open_history(vault: Path) -> Iterator[History]:
    with closing(History(find_home(vault))) as history:
        history.settle()
        yield history


def report(turn: str, undone: Undone, as_json: bool) -> None:
    """Print the outcome, and fail if anything that was asked for was not done."""
    conflicts = [clash.path for clash in undone.conflicts]
    if as_json:
        lists = {"inferred": undone.inferred, "skipped": undone.skipped}
        print_json({"turn": turn, "files": undone.files, "conflicts": conflicts, **lists})
    else:
        inferred = set(undone.inferred)
        for path in conflicts or undone.files:
            mark = _("conflict") if conflicts else _("inferred") if path in inferred else ""
            print_result(f"{one_line(path)}  ({mark})" if mark else one_line(path))
    if conflicts:
        raise EchoInkError(
            _("Later edits overlap in {paths}, so nothing was written.").format(
                paths=some_of(conflicts)
            ),
            _("Choose with --on-conflict overwrite, keep or both."),
        )
    if undone.skipped:
        raise skipped_error(undone.skipped)
    if not undone.files:
        print_progress(_("The files were already that way."))
