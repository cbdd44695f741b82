"""Undo and redo of turns, files and hunks. Everything here blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from echoink_tui.changes.entries import parents
from echoink_tui.changes.folding import compare, described, standing
from echoink_tui.changes.history import History
from echoink_tui.changes.ledger import dump_hunks
from echoink_tui.changes.merge import Side
from echoink_tui.changes.plan import Clash, Place, Plan
from echoink_tui.changes.records import NOTHING, WHOLE, Change, Hunks, Kind, Record
from echoink_tui.changes.writing import write_lock

Pick = tuple[Change, Hunks]
"""A change, and the hunks of it that are meant."""


@dataclass(frozen=True, slots=True)
class Undone:
    """With any conflict, nothing was written. Ask the user, and try again with `prefer`:
    `ours` lets the undo win in the conflicting places, and `theirs` the later edits."""

    files: tuple[str, ...] = ()
    conflicts: tuple[Clash, ...] = ()
    inferred: tuple[str, ...] = ()
    """Those of `files` that were the turn's only by the time at which they changed."""
    skipped: tuple[str, ...] = ()
    """Files that were too large to keep, or whose place is taken."""


def whole_turns(records: Iterable[Record]) -> list[Pick]:
    return [(change, WHOLE) for record in records for change in record.changes if change.is_own]


def revert(history: History, picks: Sequence[Pick], prefer: Side | None = None) -> Undone:
    return _shift(history, "undo", picks, prefer)


def restore(history: History, picks: Sequence[Pick], prefer: Side | None = None) -> Undone:
    """Bring back what was reverted of these changes."""
    return _shift(history, "redo", picks, prefer)


def redo(history: History, undo: Record, prefer: Side | None = None) -> Undone:
    """Take back exactly what an undo wrote."""
    with write_lock(history.home):
        history.settle_writes()
        plan = Plan(history.home, history.contents, prefer)
        renames = _Renames(history)
        for change in undo.changes:
            source, target = (
                (change.path, change.after),
                (change.origin or change.path, change.before),
            )
            plan.move(*renames.followed(plan, change, source, target))
        marks = [(change, now, was) for change, was, now in history.ledger.marks(undo)]
        return _carry_out(history, "redo", undo, plan, marks, ())


def keep(history: History, picks: Sequence[Pick]) -> None:
    """Mark as reviewed."""
    kept = [
        (change, _united(history, change, change.kept, hunks))
        for change, hunks in _current(history, picks)
    ]
    history.ledger.set_kept(
        (change, WHOLE if _united(history, change, hunks, change.reverted) == WHOLE else hunks)
        for change, hunks in kept
    )


def _shift(history: History, kind: Kind, picks: Sequence[Pick], prefer: Side | None) -> Undone:
    with write_lock(history.home):
        history.settle_writes()
        plan, renames = Plan(history.home, history.contents, prefer), _Renames(history)
        marks, inferred = [], []
        picks = _current(history, picks, with_folders=True)
        for change, hunks in reversed(picks) if kind == "undo" else picks:
            if kind == "undo":
                reverted = _united(history, change, change.reverted, hunks)
            else:
                reverted = _less(history, change, change.reverted, hunks)
            if reverted == change.reverted and not change.implied:
                continue
            source = standing(history.contents, change)
            target = standing(history.contents, replace(change, reverted=reverted))
            if change.implied:  # it may have outlived an undo of only some of its files
                source = (change.path, change.after if kind == "undo" else change.before)
            tangled = change.tangled and kind == "undo" and hunks == WHOLE
            if plan.move(*renames.followed(plan, change, source, target), tangled):
                if reverted != change.reverted:
                    marks.append((change.id, dump_hunks(change.reverted), dump_hunks(reverted)))
                if change.owner == "inferred":
                    inferred += [change.path, change.origin]
        if not marks:
            return Undone(skipped=tuple(plan.skipped))
        first = history.ledger.heading(picks[0][0].record)
        return _carry_out(history, kind, first, plan, marks, inferred)


def _carry_out(
    history: History,
    kind: Kind,
    subject: Record,
    plan: Plan,
    marks: Sequence[tuple[int, str, str]],
    inferred: Iterable[str],
) -> Undone:
    planned = plan.changes()
    if plan.clashes:
        return Undone(conflicts=tuple(plan.clashes.values()), skipped=tuple(plan.skipped))
    changes = described(history.contents, planned)
    if changes or marks:
        history.commit(kind, subject.conversation, subject.label, changes, marks)
    files = {path for c in changes if not c.implied for path in (c.path, c.origin) if path}
    return Undone(
        tuple(sorted(files)), (), tuple(sorted(files.intersection(inferred))), tuple(plan.skipped)
    )


def _current(history: History, picks: Sequence[Pick], with_folders: bool = False) -> list[Pick]:
    """The picks as they stand now, oldest first, since another process may have undone some."""
    wanted: dict[int, Hunks] = {}
    holders = set()
    for change, hunks in picks:
        wanted[change.id] = wanted.get(change.id, NOTHING) | hunks
        if with_folders and hunks == WHOLE:
            folders = parents(change.path) + parents(change.origin)
            holders |= {(change.record, change.is_own, folder) for folder in folders}
    records = ",".join(map(str, {change.record for change, _hunks in picks}))
    return [
        (change, wanted.get(change.id, WHOLE))
        for change in history.ledger.changes(f"record IN ({records})")
        if change.id in wanted
        or (change.implied and (change.record, change.is_own, change.path) in holders)
    ]


def _all_hunks(history: History, change: Change) -> Hunks:
    lines = compare(history.contents, change)
    return frozenset(edit.old_start for edit in lines.edits) if lines else NOTHING


def _united(history: History, change: Change, some: Hunks, more: Hunks) -> Hunks:
    both = some | more
    if both >= WHOLE or not (change.before and change.after):
        return WHOLE if both else NOTHING
    only_text = not change.origin and change.before.mode == change.after.mode
    return WHOLE if both and only_text and both >= _all_hunks(history, change) else both


def _less(history: History, change: Change, some: Hunks, these: Hunks) -> Hunks:
    if these >= WHOLE or not (change.before and change.after):
        return NOTHING
    return (_all_hunks(history, change) if some == WHOLE else some) - these


class _Renames:
    """Finds a file that a later turn or edit has moved."""

    def __init__(self, history: History) -> None:
        self._ledger = history.ledger
        self._since: dict[int, dict[str, list[Change]]] = {}

    def followed(
        self, plan: Plan, change: Change, source: Place, target: Place
    ) -> tuple[Place, Place]:
        path, version = source
        if version is None or version.is_folder or plan.holds(path):
            return source, target
        if change.record not in self._since:
            self._since[change.record] = {}
            for rename in self._ledger.later_renames(change):
                self._since[change.record].setdefault(rename.origin, []).append(rename)
        since = 0
        while later := [r for r in self._since[change.record].get(path, ()) if r.id > since]:
            path, since = later[0].path, later[0].id
        if plan.holds(path) is None:
            return source, target
        return (path, version), (path if target[0] == source[0] else target[0], target[1])
