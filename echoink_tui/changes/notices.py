"""What a turn's agent and its user are told about changes."""

from collections.abc import Iterable, Sequence

from echoink_tui.changes.contents import MAX_KEPT_BYTES
from echoink_tui.changes.folding import compare
from echoink_tui.changes.history import History
from echoink_tui.changes.records import WHOLE, Change, Record
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _

_MOST_REPORTED = 60
_MOST_NAMED = 5
_RECENT_SECONDS = 3600
_UNDONE = {
    "added": "you created it; it was removed",
    "deleted": "you deleted it; it was brought back",
    "modified": "your edits were reverted",
    "renamed": "you moved it from {origin}; it was moved back",
}


def some_of(paths: Sequence[str]) -> str:
    named = ", ".join(paths[:_MOST_NAMED])
    if len(paths) <= _MOST_NAMED:
        return named
    return _("{paths} and {count:,} more").format(paths=named, count=len(paths) - _MOST_NAMED)


def skipped_error(paths: Sequence[str]) -> EchoInkError:
    return EchoInkError(
        _("Could not be restored: {paths}.").format(paths=some_of(paths)),
        _("No version of it was kept, or something else is in its place."),
    )


def reverted_report(history: History, changes: Sequence[tuple[str, Change]]) -> str:
    """For the model, so in English. It quotes no note, since a note may be private by now."""
    if not changes:
        return ""
    lines = [
        "Since your last turn the user reverted or restored these changes of yours. Read the"
        " files again before you rely on them, and do not redo a change unless you are asked to."
    ]
    for label, change in changes[:_MOST_REPORTED]:
        turn = f' (from the request "{label}")' if label else ""
        lines.append(f"- {change.path}{turn}: {_fate(history, change)}")
    if len(changes) > _MOST_REPORTED:
        lines.append(f"- and {len(changes) - _MOST_REPORTED} more files")
    return "\n".join(lines)


def warnings_for(
    history: History, record: Record | None, problems: Iterable[EchoInkError]
) -> list[str]:
    warnings = [
        _("{cause} Changes in it cannot be reviewed or undone.").format(cause=cause)
        for cause in dict.fromkeys(problem.cause for problem in problems)
    ]
    if record is None:
        return warnings
    if lost := [change.path for change in record.files if not change.is_undoable]:
        warning = _(
            "Cannot be undone, being over {limit} MiB, unreadable or short of disk room: {paths}."
        )
        warnings.append(warning.format(limit=MAX_KEPT_BYTES // 2**20, paths=some_of(lost)))
    if shared := history.ledger.also_edited(record, record.at - _RECENT_SECONDS):
        warning = _("Another conversation has just edited {paths} too. Review both turns.")
        warnings.append(warning.format(paths=some_of(shared)))
    return warnings


def _fate(history: History, change: Change) -> str:
    if change.reverted == WHOLE:
        return _UNDONE[change.status].format(origin=change.origin)
    if not change.reverted:
        return "your change, which had been reverted, is back in place"
    lines = compare(history.contents, change)
    edits = [edit for edit in (lines.edits if lines else ()) if edit.old_start in change.reverted]
    places = ", ".join(str(edit.new_start + 1) for edit in edits[:_MOST_REPORTED])
    return f"your edits at these lines of your version were reverted: {places}"
