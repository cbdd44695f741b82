"""Finds the few records that bear on a question, without reading all the others.

The records are copied into a SQLite file in the cache. It notes which `index.json` it was made
from, and a new revision costs only the records that differ.
"""

import json
import weakref
from collections.abc import Iterable
from math import log
from pathlib import Path

from echoink_tui.memory.records import STANDING_KINDS, Record, now
from echoink_tui.store.database import Database
from echoink_tui.vault.words import query_terms, terms

MOST_RECALLED = 8
_KEPT_FOR_STANDING_RULES = 3
_QUERY_CHARACTERS = 4_000
_QUERY_TERMS = 32
_SPARE_CANDIDATES = 300
_FILLERS = frozenset("的了是在和与吗呢吧啊我你他她它们这那什么有一个不要请のはがをにでと")
_SCHEMA = """
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    terms TEXT NOT NULL,  -- each between spaces
    confidence REAL NOT NULL,
    updated REAL NOT NULL,
    active_until REAL NOT NULL,  -- 0 once superseded or expired, -1 once deleted
    standing INTEGER NOT NULL,
    record BLOB NOT NULL  -- JSON
);
CREATE INDEX records_by_end ON records (active_until);
CREATE INDEX standing_rules ON records (updated) WHERE standing;
CREATE VIRTUAL TABLE words USING fts5(
    terms, content=records, content_rowid=id, tokenize=ascii, detail=none, columnsize=0
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
CREATE TABLE origin (digest BLOB NOT NULL, records INTEGER NOT NULL);
INSERT INTO origin VALUES (x'', 0);
"""
_ENDED = {"superseded": 0, "expired": 0, "deleted": -1}
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Recall:
    """Every call blocks, and is safe from any thread."""

    def __init__(self, file: Path | None) -> None:
        self._database = Database(file, [_SCHEMA])
        self._database.rows("PRAGMA secure_delete=ON")
        weakref.finalize(self, self._database.close)

    def is_made_from(self, digest: bytes) -> bool:
        return bool(self._database.rows("SELECT 1 FROM origin WHERE digest = ?", digest))

    def update(self, digest: bytes, records: Iterable[Record]) -> None:
        wanted = {_as_json(record).encode(errors="surrogatepass"): record for record in records}
        with self._database.transaction() as connection:
            held = connection.execute("SELECT record, id FROM records")
            gone = [(number,) for stored, number in held if not wanted.pop(stored, None)]
            connection.executemany("DELETE FROM words WHERE rowid = ?", gone)
            connection.executemany("DELETE FROM records WHERE id = ?", gone)
            last = connection.execute("SELECT ifnull(max(id), 0) FROM records").fetchone()
            connection.executemany(
                "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                ((*_columns(record), stored) for stored, record in wanted.items()),
            )
            connection.execute(
                "INSERT INTO words (rowid, terms) SELECT id, terms FROM records WHERE id > ?", last
            )
            connection.execute(
                "UPDATE origin SET digest = ?, records = (SELECT count(*) FROM records)", (digest,)
            )
            if gone:  # until it is merged, the full-text index keeps their words
                connection.execute("INSERT INTO words (words) VALUES ('optimize')")
        if gone:
            self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def is_empty(self) -> bool:
        return not self._database.rows("SELECT 1 FROM records WHERE active_until >= 0 LIMIT 1")

    def count_active(self) -> int:
        ended = "SELECT count(*) FROM records WHERE active_until <= ?"
        return int(self._database.rows(f"SELECT records - ({ended}) FROM origin", now())[0][0])

    def deleted(self) -> list[Record]:
        return self._records("WHERE active_until < 0")

    def search(self, query: str, limit: int, *, inactive_too: bool = False) -> list[Record]:
        """Records that share a word with `query`. Rare words count most, then confidence."""
        wanted = set(query_terms(query[:_QUERY_CHARACTERS])) - _FILLERS
        found = self._database.rows(
            "SELECT term, doc, records FROM json_each(?) CROSS JOIN vocabulary ON term = value "
            "CROSS JOIN origin ORDER BY doc, term LIMIT ?",
            *(json.dumps([*wanted]), _QUERY_TERMS),
        )
        if not found:
            return []
        finders, weights, candidates = [], [], 0
        for term, count, total in found:
            # Once rarer words have found enough, a common one only ranks what they found.
            if candidates < limit + _SPARE_CANDIDATES:
                finders.append(f'"{term}"')
                candidates += count
            is_part_of_a_word = len(term) == 1 and not term.isascii()
            weights += [f" {term} ", log(1 + total / count) / (3 if is_part_of_a_word else 1)]
        score = " + ".join(["(instr(terms, ?) > 0) * ?"] * len(found))
        return self._records(
            "WHERE id IN (SELECT rowid FROM words WHERE words MATCH ?) AND +active_until > ? "
            f"ORDER BY {score} + confidence / 10 DESC, updated DESC, id DESC LIMIT ?",
            *(" OR ".join(finders), -1 if inactive_too else now(), *weights, limit),
        )

    def for_turn(self, question: str) -> list[Record]:
        """The best matches, and then standing rules, which need no word in common."""
        matches = self.search(question, MOST_RECALLED)
        newest = "WHERE standing AND +active_until > ? ORDER BY updated DESC, id DESC LIMIT ?"
        rules = [r for r in self._records(newest, now(), 2 * MOST_RECALLED) if r not in matches]
        del rules[max(_KEPT_FOR_STANDING_RULES, MOST_RECALLED - len(matches)) :]
        return matches[: MOST_RECALLED - len(rules)] + rules

    def _records(self, clauses: str, *parameters: object) -> list[Record]:
        rows = self._database.rows(f"SELECT record FROM records {clauses}", *parameters)
        loaded = (Record(*json.loads(stored)) for (stored,) in rows)
        return [record._replace(evidence=tuple(record.evidence)) for record in loaded]


def _columns(record: Record) -> tuple[str, float, float, float, bool]:
    words = [] if record.ending == "deleted" else dict.fromkeys(terms(record.statement))
    until = float(_ENDED.get(record.ending, record.expires_at))
    standing = record.kind in STANDING_KINDS
    return f" {' '.join(words)} ", record.confidence, float(record.updated_at), until, standing
