"""What several turns did to each file, as one change, and which turn each hunk came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from echoink_tui.changes.contents import Contents
from echoink_tui.changes.diff import Edit, diff_lines
from echoink_tui.changes.folding import Lines, compare, described, fold
from echoink_tui.changes.records import NOTHING, WHOLE, Change, Record
from echoink_tui.changes.undo import Pick


class Combined(NamedTuple):
    change: Change
    parts: tuple[Change, ...]
    """The stored changes that it is made of, oldest first."""


def combine(contents: Contents, records: Iterable[Record]) -> list[Combined]:
    chains: dict[str, list[Change]] = {}
    for record in sorted(records, key=lambda record: record.at):
        for change in record.files:
            earlier = chains.pop(change.origin, []) + chains.pop(change.path, [])
            chains[change.path] = [*earlier, change]
    combined = []
    for _path, parts in sorted(chains.items()):
        if len(parts) == 1:
            combined.append(Combined(parts[0], tuple(parts)))
            continue
        reverted = all(part.reverted == WHOLE for part in parts)
        settled = all(WHOLE in (part.kept, part.reverted) for part in parts)
        for change in described(contents, [fold(contents, parts)]):
            change = replace(
                change, reverted=WHOLE if reverted else NOTHING, kept=WHOLE if settled else NOTHING
            )
            combined.append(Combined(change, tuple(parts)))
    return combined


def sources(contents: Contents, combined: Combined, lines: Lines) -> list[list[Pick]]:
    """For each hunk of `lines`, the hunks of the stored changes that wrote it."""
    if len(combined.parts) == 1:
        return [[(combined.parts[0], frozenset({edit.old_start}))] for edit in lines.edits]
    found: list[list[Pick]] = [[] for _edit in lines.edits]
    starts, ends = [e.new_start for e in lines.edits], [e.new_end for e in lines.edits]
    for part in combined.parts:
        if own := compare(contents, part):
            since = diff_lines(own.new, lines.new)
            for edit in own.edits:
                start, end = _moved(edit, since)
                for at in range(bisect_left(ends, start), bisect_right(starts, end)):
                    found[at].append((part, frozenset({edit.old_start})))
    return found


def _moved(edit: Edit, since: Sequence[Edit]) -> tuple[int, int]:
    """Where the lines that `edit` wrote are after the later edits."""
    start, end = edit.new_start, edit.new_end
    if at := bisect_right(since, start, key=lambda later: later.old_start):
        later = since[at - 1]
        start = later.new_start if start < later.old_end else start + later.new_end - later.old_end
    if at := bisect_left(since, end, key=lambda later: later.old_start):
        later = since[at - 1]
        end = later.new_end + max(end - later.old_end, 0)
    return min(start, end), end
