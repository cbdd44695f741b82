"""One row of a review, read and compared. Opening blocks; the rest is quick."""

import stat
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass

from echoink_tui.changes.contents import Contents, Version
from echoink_tui.changes.diff import split_lines
from echoink_tui.changes.folding import Lines, compare
from echoink_tui.changes.history import History
from echoink_tui.changes.overview import sources
from echoink_tui.changes.records import WHOLE, Change, Hunks
from echoink_tui.changes.review import Row
from echoink_tui.changes.undo import Pick
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.diff.layout import Comparison
from echoink_tui.tui.diff.remarks import property_remarks
from echoink_tui.vault.names import is_note
from echoink_tui.vault.properties import body_start

_QUOTED_CHARACTERS = 4000


@dataclass(frozen=True)
class Opened:
    key: object
    comparison: Comparison
    places: Sequence[str] = ()
    """Where each hunk is, in words."""
    sources: Sequence[Sequence[Pick]] = ()

    def picks(self, row: Row, hunk: int) -> list[Pick]:
        """As `row` has them now. Where there are no hunks, the whole file."""
        if not self.sources:
            return row.picks
        parts = {part.id: part for part in row.parts}
        return [(parts[part.id], hunks) for part, hunks in self.sources[hunk]]

    def titles(self, row: Row) -> tuple[list[str], set[int]]:
        """Each hunk's title, and the hunks that are reverted."""
        titles, reverted = [], set()
        for hunk, place in enumerate(self.places):
            picks = self.picks(row, hunk)
            if are_reverted(picks):
                reverted.add(hunk)
                place = f"↶ {_('reverted')} · {place}"
            elif picks and all(_holds(part.kept, hunks) for part, hunks in picks):
                place = f"✓ {_('kept')} · {place}"
            titles.append(f"{hunk + 1}/{len(self.places)} {place}")
        return titles, reverted

    def line_of(self, hunk: int) -> int:
        return self.comparison.edits[hunk].new_start + 1 if self.places else 0

    def quote(self, path: str, hunk: int) -> str:
        if not self.places:
            return _("About your change to {path}:").format(path=path) + "\n"
        comparison, edit = self.comparison, self.comparison.edits[hunk]
        lines = [f"> - {line.rstrip()}" for line in comparison.old[edit.old_start : edit.old_end]]
        lines += [f"> + {line.rstrip()}" for line in comparison.new[edit.new_start : edit.new_end]]
        quoted = "\n".join(lines)
        if len(quoted) > _QUOTED_CHARACTERS:
            quoted = quoted[:_QUOTED_CHARACTERS] + "…"
        heading = _("About your change to {path}, line {line}:")
        return f"{heading.format(path=path, line=self.line_of(hunk))}\n{quoted}\n\n"


def are_reverted(picks: Sequence[Pick]) -> bool:
    return bool(picks) and all(_holds(part.reverted, hunks) for part, hunks in picks)


def key_of(row: Row, as_version: bool) -> object:
    """Equal for rows that open alike, whatever has been kept or reverted of them."""
    change = row.change
    return change.path, change.before, change.after, [part.id for part in row.parts], as_version


def open_row(history: History, row: Row, as_version: bool) -> Opened:
    """With `as_version`, the file as the change left it, in place of the difference."""
    change, key = row.change, key_of(row, as_version)
    lines = None if change.is_folder else compare(history.contents, change)
    remarks = _remarks(history.contents, change, lines)
    if lines is None:
        return Opened(key, Comparison(remarks=remarks))
    old, new = (_decoded(b"".join(side)) for side in (lines.old, lines.new))
    old_lines, new_lines = (
        _same_count(text, side) for text, side in ((old, lines.old), (new, lines.new))
    )
    if as_version or not lines.edits:
        return Opened(key, Comparison(new_lines, new_lines, (), remarks))
    remarks += property_remarks(change.path, old, new)
    comparison = Comparison(old_lines, new_lines, lines.edits, remarks)
    found = sources(history.contents, row.combined, lines)
    return Opened(key, comparison, _places(change.path, comparison, new), found)


def _holds(marked: Hunks, hunks: Hunks) -> bool:
    return marked == WHOLE or hunks <= marked


def _decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", "surrogateescape")


def _same_count(text: str, lines: list[bytes]) -> list[str]:
    """A file that holds only a BOM still has a line."""
    return split_lines(text) or [""] * len(lines)


def _places(path: str, comparison: Comparison, new: str) -> list[str]:
    properties = new.count("\n", 0, body_start(new))
    places, heading, read = [], "", properties
    for edit in comparison.edits:
        for line in comparison.new[read : edit.new_start] if is_note(path) else ():
            if line.startswith("#") and line.lstrip("#").startswith(" "):
                heading = line.lstrip("#")
        read = max(read, edit.new_start)
        section = _("Properties") if edit.new_start < properties else one_line(heading[:200])
        line = _("line {line}").format(line=edit.new_start + 1)
        places.append(f"{line} · {section}" if section else line)
    return places


def _remarks(contents: Contents, change: Change, lines: Lines | None) -> list[str]:
    before, after = change.before, change.after
    remarks = []
    if not change.is_own:
        remarks.append(_("Changed by something else during the turn. Undo leaves it alone."))
    elif change.owner == "inferred":
        remarks.append(_("Inferred: it changed while the agent ran a command."))
    if change.tangled:
        remarks.append(_("Somebody else's edit is mixed into this change."))
    if change.origin:
        remarks.append(_("Renamed from {old} to {new}").format(old=change.origin, new=change.path))
    if before and after and before.mode != after.mode:
        modes = {"old": stat.filemode(before.mode), "new": stat.filemode(after.mode)}
        remarks.append(_("Mode {old} → {new}").format(**modes))
    if any(version and stat.S_ISLNK(version.mode) for version in (before, after)):
        remarks.append(_("A symbolic link; the text is its target."))
    if not change.is_undoable:
        remarks.append(_("No copy was kept: it is too large or could not be read."))
    elif change.is_folder:
        remarks.append(_("A folder."))
    elif lines is None:
        sizes = {"old": _size(contents, before), "new": _size(contents, after)}
        remarks.append(_("Binary or too long to compare: {old:,} → {new:,} bytes").format(**sizes))
    elif not (lines.old or lines.new):
        remarks.append(_("The file is empty."))
    elif lines.old and lines.new:
        had, has = (side[0].startswith(BOM_UTF8) for side in (lines.old, lines.new))
        if had != has:
            remarks.append(
                _("A byte order mark was added.") if has else _("The byte order mark was removed.")
            )
    return remarks


def _size(contents: Contents, version: Version | None) -> int:
    return len(contents.read(version)) if version else 0
