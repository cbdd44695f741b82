"""Turns a run of steps on paths into one change a file, with renames paired and lines counted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from echoink_tui.changes.contents import Contents, Version
from echoink_tui.changes.diff import Edit, count_lines, diff_lines, is_binary, split_lines
from echoink_tui.changes.entries import parents
from echoink_tui.changes.merge import Side, merge
from echoink_tui.changes.records import WHOLE, Change

LARGEST_COMPARED = 20 * 2**20
_MOST_PAIRS_TRIED = 40_000
_MOST_BYTES_TRIED = 32 * 2**20


class Conflict(Exception):
    """Two sides changed the same thing differently."""


class Lines(NamedTuple):
    old: list[bytes]
    new: list[bytes]
    edits: list[Edit]


def merge_versions(
    contents: Contents,
    base: Version | None,
    ours: Version | None,
    theirs: Version | None,
    prefer: Side | None = None,
) -> Version | None:
    if base == ours or ours == theirs:
        return theirs
    if base == theirs:
        return ours
    if base and ours and theirs and all(v.is_file and v.is_kept for v in (base, ours, theirs)):
        was, our, their = map(contents.read, (base, ours, theirs))
        if (data := merge(was, our, their, prefer)) is not None:
            return contents.keep(theirs.mode if base.mode == ours.mode else ours.mode, data)
    elif all(version.is_folder for version in (base, ours, theirs) if version):
        return theirs and ours and theirs
    elif base and theirs and base.key == theirs.key:  # they changed only its mode
        return ours
    elif base and ours and base.key == ours.key:
        return theirs
    if prefer is None:
        raise Conflict
    return ours if prefer == "ours" else theirs


def fold(contents: Contents, steps: Sequence[Change]) -> Change:
    """Steps of one author on one file as one change. What others did between them is carried
    into `before`, so that undoing the change leaves their work in place."""
    whole = steps[0]
    for step in steps[1:]:
        before, tangled = whole.before, whole.tangled or step.tangled
        try:
            before = merge_versions(contents, whole.after, whole.before, step.before)
        except Conflict:
            tangled = True
        owner = "named" if "named" in (whole.owner, step.owner) else step.owner
        path, origin = step.path, whole.origin or step.origin
        if origin and before and not step.after:
            path = origin
        if origin == path or not before:
            origin = ""
        whole = Change(path, before, step.after, owner, origin, tangled)
    return whole


def compare(contents: Contents, change: Change) -> Lines | None:
    """None where either version is not text that we have."""
    if not change.is_undoable:
        return None
    old, new = (contents.read(v) if v else b"" for v in (change.before, change.after))
    if any(len(data) > LARGEST_COMPARED or is_binary(data) for data in (old, new)):
        return None
    old_lines, new_lines = split_lines(old), split_lines(new)
    return Lines(old_lines, new_lines, diff_lines(old_lines, new_lines))


def standing(contents: Contents, change: Change) -> tuple[str, Version | None]:
    """The path and version that the change amounts to, less what has been reverted of it."""
    if change.reverted == WHOLE:
        return change.origin or change.path, change.before
    if not change.reverted or not change.after or not (lines := compare(contents, change)):
        return change.path, change.after
    result = list(lines.new)
    for edit in reversed(lines.edits):
        if edit.old_start in change.reverted:
            result[edit.new_start : edit.new_end] = lines.old[edit.old_start : edit.old_end]
    return change.path, contents.keep(change.after.mode, b"".join(result))


def described(contents: Contents, changes: Iterable[Change]) -> list[Change]:
    """Changes of one author as lists show them, in the order of their paths."""
    real = [change for change in changes if change.before != change.after or change.origin]
    holders = {
        folder for change in real for folder in parents(change.path) + parents(change.origin)
    }
    result = []
    for change in _with_renames(contents, real):
        if change.is_folder:
            implied = change.path in holders and change.status != "modified"
            result.append(replace(change, implied=implied))
            continue
        same = change.before and change.after and change.before.key == change.after.key
        lines = None if same else compare(contents, change)
        added, removed = count_lines(lines.edits if lines else ())
        result.append(replace(change, added=added, removed=removed))
    return sorted(result, key=lambda change: change.path)


def _with_renames(contents: Contents, changes: list[Change]) -> list[Change]:
    gone = {c.path: c for c in changes if c.status == "deleted" and not c.is_folder}
    come = {c.path: c for c in changes if c.status == "added" and not c.is_folder}
    result = [c for c in changes if c.path not in gone and c.path not in come]

    def pair(old_path: str, new_path: str) -> None:
        old, new = gone.pop(old_path), come.pop(new_path)
        owner = "named" if old.owner == "named" else new.owner
        tangled = old.tangled or new.tangled
        result.append(
            replace(new, before=old.before, origin=old_path, owner=owner, tangled=tangled)
        )

    for by_name in (True, False):
        sources = defaultdict(list)
        for path, change in sorted(gone.items(), reverse=True):
            sources[_likeness(path, change.before, by_name)].append(path)
        for path, change in sorted(come.items()):
            if candidates := sources.get(_likeness(path, change.after, by_name)):
                pair(candidates.pop(), path)
    if 0 < len(gone) * len(come) <= _MOST_PAIRS_TRIED:
        old_lines = _line_sets(contents, {path: c.before for path, c in gone.items()})
        new_lines = _line_sets(contents, {path: c.after for path, c in come.items()})
        scores = [
            (sum(map(len, shared)) / max(old_size, new_size), old_path, new_path)
            for old_path, (old, old_size) in old_lines.items()
            for new_path, (new, new_size) in new_lines.items()
            if (shared := old & new)
        ]
        for score, old_path, new_path in sorted(scores, reverse=True):
            if score >= 0.5 and old_path in gone and new_path in come:
                pair(old_path, new_path)
    return [*result, *gone.values(), *come.values()]


def _likeness(path: str, version: Version | None, by_name: bool) -> tuple[object, ...]:
    assert version
    return version.key, version.is_file, by_name and path.rpartition("/")[2]


def _line_sets(
    contents: Contents, versions: dict[str, Version | None]
) -> dict[str, tuple[set[bytes], int]]:
    found, budget = {}, _MOST_BYTES_TRIED
    for path, version in versions.items():
        if version and version.is_file and version.is_kept and budget > 0:
            data = contents.read(version)
            budget -= len(data)
            if not is_binary(data):
                lines = set(data.splitlines()) - {b""}
                found[path] = lines, sum(map(len, lines))
    return found
