"""Stores and finds records."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import fsdecode, fsencode
from typing import Any

from echoink_tui.changes.contents import Contents, version_from
from echoink_tui.changes.folding import described, fold, standing
from echoink_tui.changes.records import WHOLE, Change, Hunks, Kind, Record
from echoink_tui.store.database import Database

_CHANGE = """
    SELECT c.path, old_mode, old_key, new_mode, new_key, owner, origin, tangled, implied,
        added, removed, reverted, kept, c.id, record
    FROM changes c JOIN records r ON r.id = record
"""
_STANDING = """
    EXISTS (SELECT 1 FROM changes WHERE record = r.id AND owner != 'meanwhile' AND NOT implied
        AND reverted != '-1' AND ifnull(length(old_key), 0) <= 20
        AND ifnull(length(new_key), 0) <= 20 {also})
"""
_UNREVIEWED = "kind = 'turn' AND " + _STANDING.format(also="AND kept != '-1'")
_REDOABLE = """
    kind = 'undo' AND EXISTS (
        SELECT 1 FROM marks m JOIN changes c ON c.id = m.change JOIN records t ON t.id = c.record
        WHERE m.record = r.id AND c.reverted = m.now AND ? IN ('', t.turn, r.turn)
        AND NOT EXISTS (SELECT 1 FROM marks later JOIN records l ON l.id = later.record
            WHERE later.change = c.id AND later.record > r.id AND l.kind = 'undo'
            AND later.now = m.now)
    )
"""


def dump_hunks(hunks: Hunks) -> str:
    return ",".join(map(str, sorted(hunks)))


def load_hunks(text: str) -> Hunks:
    return frozenset(map(int, filter(None, text.split(","))))


class Ledger:
    def __init__(self, database: Database, contents: Contents) -> None:
        self._database, self._contents = database, contents

    def find(self, where: str = "1", *parameters: object, limit: int = -1) -> list[Record]:
        """Newest first."""
        rows = self._database.rows(
            f"""SELECT id, turn, kind, conversation, label, at FROM records r
            WHERE NOT pending AND ({where}) ORDER BY at DESC, id DESC LIMIT ?""",
            *parameters,
            limit,
        )
        return [
            Record(id, turn, kind, conversation, label, at, tuple(self.changes("record = ?", id)))
            for id, turn, kind, conversation, label, at in rows
        ]

    def get(self, turn: str) -> Record | None:
        return next(iter(self.find("turn = ?", turn)), None)

    def latest(self, limit: int, every_kind: bool = False) -> list[Record]:
        return self.find("? OR kind = 'turn'", every_kind, limit=limit)

    def heading(self, record: int) -> Record:
        """A record without its changes."""
        query = "SELECT turn, kind, conversation, label, at FROM records WHERE id = ?"
        ((turn, kind, conversation, label, at),) = self._database.rows(query, record)
        return Record(record, turn, kind, conversation, label, at, ())

    def changes(self, where: str, *parameters: object) -> list[Change]:
        rows = self._database.rows(
            f"{_CHANGE} WHERE {where} ORDER BY at, r.id, c.path", *parameters
        )
        return [_change(*row) for row in rows]

    def latest_undoable(self, conversation: str = "") -> Record | None:
        where = "kind = 'turn' AND ? IN ('', conversation) AND" + _STANDING.format(also="")
        return next(iter(self.find(where, conversation, limit=1)), None)

    def latest_redoable(self, turn: str) -> Record | None:
        return next(iter(self.find(_REDOABLE, turn, limit=1)), None)

    def unreviewed(self) -> list[tuple[str, str, str]]:
        """The id, conversation and label of each turn that waits for review, newest first."""
        return self._database.rows(
            f"SELECT turn, conversation, label FROM records r WHERE {_UNREVIEWED} ORDER BY at DESC"
        )

    def marks(self, record: Record) -> list[tuple[int, str, str]]:
        return self._database.rows("SELECT change, was, now FROM marks WHERE record = ?", record.id)

    def add_pending(
        self,
        kind: Kind,
        conversation: str,
        label: str,
        changes: Sequence[Change],
        marks: Iterable[tuple[int, str, str]] = (),
        part_of: str = "",
    ) -> int:
        """For a write that is about to be made. Nothing shows it until it is confirmed."""
        with self._database.transaction() as connection:
            (record,) = connection.execute(
                "INSERT INTO records VALUES (NULL, NULL, ?, ?, ?, ?, 1, ?, 0) RETURNING id",
                (kind, conversation, label, self._now(), part_of),
            ).fetchone()
            name = f"{'e' if kind == 'edit' else 'u'}{record}"
            connection.execute("UPDATE records SET turn = ? WHERE id = ?", (name, record))
            _insert(connection, record, changes)
            rows = [(record, *mark) for mark in marks]
            connection.executemany("INSERT INTO marks VALUES (?, ?, ?, ?)", rows)
        return int(record)

    def pending(self) -> list[int]:
        return [id for (id,) in self._database.rows("SELECT id FROM records WHERE pending")]

    def confirm(self, record: int) -> None:
        query = "SELECT part_of, conversation, label FROM records WHERE id = ?"
        ((turn, conversation, label),) = self._database.rows(query, record)
        if turn:
            finish = ("DELETE FROM records WHERE id = ?", record)
            self.add_to_turn(turn, conversation, label, self.changes("record = ?", record), finish)
            return
        with self._database.transaction() as connection:
            connection.execute(
                """UPDATE changes SET reverted = now FROM marks
                WHERE change = changes.id AND marks.record = ?""",
                (record,),
            )
            connection.execute("UPDATE records SET pending = 0 WHERE id = ?", (record,))

    def discard(self, record: int) -> None:
        self._database.rows("DELETE FROM records WHERE id = ?", record)

    def add_to_turn(
        self,
        turn: str,
        conversation: str,
        label: str,
        changes: Sequence[Change],
        finish: tuple[str, object],
        at: float | None = None,
    ) -> None:
        """Join `changes` to those that the turn has, in one transaction with `finish`."""
        known = self.get(turn)
        replaced, joined = self._joined(known.changes if known else (), changes)
        with self._database.transaction() as connection:
            connection.execute(finish[0], finish[1:])
            if known or joined:
                (record,) = connection.execute(
                    """INSERT INTO records (turn, kind, conversation, label, at)
                    VALUES (?1, 'turn', ?2, ?3, ?4) ON CONFLICT (turn) DO UPDATE SET at = ?4,
                    conversation = iif(conversation = '', ?2, conversation),
                    label = iif(label = '', ?3, label) RETURNING id""",
                    (turn, conversation, label, at or self._now()),
                ).fetchone()
                connection.executemany("DELETE FROM changes WHERE id = ?", replaced)
                _insert(connection, record, joined)

    def set_kept(self, kept: Iterable[tuple[Change, Hunks]]) -> None:
        with self._database.transaction() as connection:
            rows = [(dump_hunks(hunks), change.id) for change, hunks in kept]
            connection.executemany("UPDATE changes SET kept = ? WHERE id = ?", rows)

    def untold(self, conversation: str) -> list[tuple[str, Change]]:
        """What the user reverted or restored since its agent last heard, with the turn's label."""
        where = "conversation = ? AND kind = 'turn' AND told != reverted AND NOT rewound"
        changes = self.changes(f"{where} AND owner != 'meanwhile' AND NOT implied", conversation)
        query = "SELECT id, label FROM records WHERE conversation = ?"
        labels = dict(self._database.rows(query, conversation)) if changes else {}
        return [(labels[change.record], change) for change in changes]

    def set_told(self, changes: Iterable[Change]) -> None:
        with self._database.transaction() as connection:
            rows = [(dump_hunks(change.reverted), change.id) for change in changes]
            connection.executemany("UPDATE changes SET told = ? WHERE id = ?", rows)

    def set_rewound(self, records: Iterable[Record]) -> None:
        """They can still be redone, but are no longer part of their conversation."""
        with self._database.transaction() as connection:
            rows = [(record.id,) for record in records]
            connection.executemany("UPDATE records SET rewound = 1 WHERE id = ?", rows)

    def of_conversation(self, conversation: str) -> list[Record]:
        return self.find("kind = 'turn' AND conversation = ? AND NOT rewound", conversation)

    def reverted_or_among(self, conversation: str, turns: Sequence[str]) -> list[Record]:
        """The conversation's turns of which anything is reverted, and those that are named."""
        where = """kind = 'turn' AND conversation = ? AND (turn IN (SELECT value FROM json_each(?))
            OR EXISTS (SELECT 1 FROM changes WHERE record = r.id AND reverted != ''))"""
        return self.find(where, conversation, json.dumps(turns))

    def turns_of(self, conversation: str) -> list[str]:
        """Those that changed files, oldest first."""
        where = "kind = 'turn' AND conversation = ? AND NOT rewound"
        rows = self._database.rows(
            f"SELECT turn FROM records WHERE {where} ORDER BY at", conversation
        )
        return [turn for (turn,) in rows]

    def changed_paths(self) -> list[tuple[str, float]]:
        """Every file that has a history, with its last change, latest first."""
        rows = self._database.rows(
            """SELECT path, max(at) FROM changes JOIN records r ON r.id = record
            WHERE length(coalesce(new_key, old_key)) GROUP BY path ORDER BY 2 DESC"""
        )
        return [(fsdecode(path), at) for path, at in rows]

    def also_edited(self, record: Record, since: float) -> list[str]:
        """The record's files in which another conversation has changes that await review."""
        rows = self._database.rows(
            """SELECT DISTINCT ours.path FROM changes ours JOIN changes theirs USING (path)
            JOIN records r ON r.id = theirs.record
            WHERE ours.record = ? AND r.conversation != ? AND r.at > ? AND kind = 'turn'
            AND 'meanwhile' NOT IN (ours.owner, theirs.owner) AND NOT ours.implied
            AND '-1' NOT IN (theirs.reverted, theirs.kept) ORDER BY 1""",
            *(record.id, record.conversation, since),
        )
        return [fsdecode(path) for (path,) in rows]

    def later_renames(self, change: Change) -> list[Change]:
        """The recorded renames since `change`, undos included, oldest first."""
        since = "(SELECT at FROM records WHERE id = ?)"
        return self.changes(f"origin != x'' AND NOT pending AND at > {since}", change.record)

    def free_id(self, turn: str) -> None:
        """Turns are numbered anew if the conversations are lost. The old one stays listed."""
        self._database.rows("UPDATE records SET turn = 't' || id WHERE turn = ?", turn)

    def _now(self) -> float:
        """Later than every record, even when the clock was set back: undo goes by this order."""
        ((latest,),) = self._database.rows("SELECT ifnull(max(at), 0) FROM records")
        return float(max(time.time(), latest + 1e-3))

    def _joined(
        self, known: Sequence[Change], changes: Sequence[Change]
    ) -> tuple[list[tuple[int]], list[Change]]:
        earlier = {(change.is_own, change.path): change for change in known}
        replaced, joined = [], []
        for change in changes:
            if first := earlier.pop((change.is_own, change.origin or change.path), None):
                replaced.append((first.id,))
                if first.reverted != WHOLE:
                    first = replace(first, after=standing(self._contents, first)[1])
                    joined += described(self._contents, [fold(self._contents, [first, change])])
                    continue
            joined.append(change)
        return replaced, joined


def _insert(connection: sqlite3.Connection, record: int, changes: Iterable[Change]) -> None:
    absent = (None, None)
    connection.executemany(
        "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', '', '')",
        (
            (
                *(record, fsencode(c.path), fsencode(c.origin)),
                *(*(c.before or absent), *(c.after or absent)),
                *(c.owner, c.tangled, c.implied, c.added, c.removed),
            )
            for c in changes
        ),
    )


def _change(path: bytes, *row: Any) -> Change:
    owner, origin, tangled, implied, added, removed, reverted, kept, id, record = row[4:]
    return Change(
        fsdecode(path),
        version_from(*row[:2]),
        version_from(*row[2:4]),
        owner,
        fsdecode(origin),
        bool(tangled),
        bool(implied),
        added,
        removed,
        load_hunks(reverted),
        load_hunks(kept),
        id,
        record,
    )
