"""What a review lists: the files of a turn or a conversation, or the versions of a note."""

from collections.abc import Sequence
from dataclasses import dataclass

from echoink_tui.changes.history import History
from echoink_tui.changes.overview import Combined, combine
from echoink_tui.changes.records import WHOLE, Change, Record
from echoink_tui.changes.undo import Pick, whole_turns
from echoink_tui.changes.writing import Write, read_file


@dataclass(frozen=True)
class Subject:
    """A note's history if there is a `note`; else a turn, or with none the whole conversation."""

    conversation: str = ""
    turn: str = ""
    note: str = ""


@dataclass(frozen=True)
class Row:
    change: Change
    parts: tuple[Change, ...]
    """The stored changes that keep and revert act on. An undo has none: it is only shown."""
    record: Record | None = None

    @property
    def combined(self) -> Combined:
        return Combined(self.change, self.parts)

    @property
    def picks(self) -> list[Pick]:
        return [(part, WHOLE) for part in self.parts]


@dataclass(frozen=True)
class Listing:
    subject: Subject
    rows: Sequence[Row] = ()
    records: Sequence[Record] = ()
    turns: Sequence[str] = ()
    """Those of the conversation that changed files, oldest first."""

    @property
    def picks(self) -> list[Pick]:
        return whole_turns(record for record in self.records if record.can_be_reverted)

    @property
    def own(self) -> list[Change]:
        return [row.change for row in self.rows if row.change.is_own]


def list_subject(history: History, subject: Subject) -> Listing:
    ledger = history.ledger
    if subject.note:
        return Listing(subject, _versions(history, subject.note))
    turns = ledger.turns_of(subject.conversation) if subject.conversation else []
    if not subject.turn:
        records = ledger.of_conversation(subject.conversation)
        rows = [Row(*combined) for combined in combine(history.contents, records)]
        return Listing(subject, rows, records, turns)
    record = ledger.get(subject.turn)
    if record is None:
        return Listing(subject, turns=turns)
    rows = [_row(record, change) for change in (*record.files, *record.meanwhile)]
    return Listing(subject, rows, [record], turns)


def bring_back(history: History, path: str, change: Change, label: str) -> None:
    """Give the file at `path` the content that `change` left. What it holds now stays on record."""
    assert change.after
    seen = read_file(history.home, path)
    history.apply([Write(path, history.contents.read(change.after), seen)], label=label)


def _row(record: Record, change: Change) -> Row:
    return Row(change, (change,) if record.can_be_reverted else (), record)


def _versions(history: History, path: str) -> list[Row]:
    rows = [_row(record, record.changes[0]) for record in history.of_note(path)]
    if rows and (first := rows[-1].change).before:
        original = Change(first.origin or first.path, first.before, first.before)
        rows.append(Row(original, ()))
    return rows
