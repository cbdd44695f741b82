"""How lists name a change, on the screen and on the command line alike."""

import time

from echoink_tui.changes.records import WHOLE, Change
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line

LETTERS = {"added": "A", "modified": "M", "deleted": "D", "renamed": "R"}


def moment(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def name_of(change: Change) -> str:
    path = change.path + "/" * change.is_folder
    return one_line(f"{change.origin} → {path}" if change.origin else path)


def counts_of(change: Change) -> str:
    counts = (("+", change.added), ("−", change.removed))
    return " ".join(f"{sign}{count}" for sign, count in counts if count)


def state_of(change: Change) -> str:
    if not change.is_undoable:
        return _("cannot be undone")
    if change.reverted:
        return _("reverted") if change.reverted == WHOLE else _("partly reverted")
    if change.kept == WHOLE:
        return _("kept")
    return _("inferred") if change.owner == "inferred" else ""
