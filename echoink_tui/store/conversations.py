"""The record of conversations: their turns as events, queues, drafts and native sessions."""

import json
import os
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.plaintext import folded
from echoink_tui.protocol.codec import decode, decode_event, encode, encode_event
from echoink_tui.protocol.events import Event
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.turn import Turn, replay
from echoink_tui.store.conversation_formats import FORMATS
from echoink_tui.store.database import Database
from echoink_tui.store.history_search import match_expression, matching_turns, searchable, sweep

FILE_NAME = "conversations.sqlite"
_LAST = 2**62
_MOST_WORDS = 32
_IMAGE_NAME = re.compile(r"[0-9a-f]{32}\.(?:png|jpeg)")
_SUMMARY = "id, kind, title, setup, updated_at, archived, context_after"


@dataclass(frozen=True)
class ConversationRecord:
    id: str
    kind: str
    """`chat`, or the name of the feature that the conversation belongs to."""
    title: str
    setup: TurnRequest
    """What the next request starts from; its text and attachments are the unsent draft."""
    updated_at: float
    archived: bool = False
    context_after: int = 0
    """Turns up to this one are history only: no agent is told of them."""


@dataclass(frozen=True)
class Hit:
    record: ConversationRecord
    turn_id: str
    """The newest turn that matches, if one does."""


@dataclass(frozen=True)
class Queued:
    id: str
    request: TurnRequest


@dataclass(frozen=True)
class NativeSession:
    id: str
    cwd: str
    seen_turn: int
    """The last of our turns that the agent knows of."""
    instructions: str = ""
    """A digest of the standing instructions that it was last given."""


class ConversationStore:
    """Every method blocks. A turn's id is its number in the vault, as text."""

    def __init__(self, path: Path | None) -> None:
        self._database = Database(path, FORMATS)
        self._rows = self._database.rows
        self._rows("PRAGMA secure_delete=ON")

    def close(self) -> None:
        self._database.close()

    def add(self, record: ConversationRecord) -> None:
        self._rows(
            "INSERT OR IGNORE INTO conversations (id, kind, title, folded_title, setup, updated_at)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            *(record.id, record.kind, record.title, folded(record.title)),
            *(_dump(record.setup), record.updated_at),
        )

    def get(self, conversation: str) -> ConversationRecord | None:
        rows = self._rows(f"SELECT {_SUMMARY} FROM conversations WHERE id = ?", conversation)
        return _record(*rows[0]) if rows else None

    def require(self, conversation: str) -> ConversationRecord:
        if record := self.get(conversation):
            return record
        raise EchoInkError(
            _("This vault has no conversation {id}.").format(id=conversation),
            _("`echoink history` lists them."),
        )

    def save(self, record: ConversationRecord, since: ConversationRecord | None = None) -> None:
        """With `since`, only what differs from that earlier state is written."""
        before = _columns(since) if since else {}
        changed = {name: v for name, v in _columns(record).items() if before.get(name) != v}
        if changed:
            names = ", ".join(f"{name} = ?" for name in changed)
            self._rows(
                f"UPDATE conversations SET {names} WHERE id = ?", *changed.values(), record.id
            )

    def search(self, query: str = "", *, archived: bool = False, limit: int = -1) -> list[Hit]:
        """Conversations with a turn, newest first, whose title or one turn holds every word."""
        words = folded(query).split()[:_MOST_WORDS]
        in_text = matching_turns(self._database, query, archived, limit) if words else {}
        in_title = " AND ".join(["instr(folded_title, ?)"] * len(words)) or "true"
        rows = self._rows(
            f"SELECT {_SUMMARY} FROM conversations AS c WHERE archived = ?"
            f" AND (id IN (SELECT value FROM json_each(?)) OR {in_title})"
            " AND EXISTS (SELECT 1 FROM turns WHERE conversation = c.id)"
            " ORDER BY last_turn DESC LIMIT ?",
            *(archived, json.dumps([*in_text]), *words, limit),
        )
        return [Hit(_record(*row), in_text.get(row[0], "")) for row in rows]

    def idle_for(self, seconds: float, now: float) -> list[str]:
        """A chat that was used after a recent one is recent too, whatever the clock said then."""
        rows = self._rows(
            "SELECT id FROM conversations WHERE kind = 'chat' AND updated_at < ?1 AND last_turn <"
            " (SELECT coalesce(min(last_turn), ?3) FROM conversations"
            " WHERE last_turn AND updated_at BETWEEN ?1 AND ?2)",
            *(now - seconds, now, _LAST),
        )
        return [conversation for (conversation,) in rows]

    def delete(self, *conversations: str) -> None:
        """The text leaves the file and its log at once, and its words leave with `sweep_index`."""
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM conversations WHERE id = ?", zip(conversations))
        self._database.empty_log()

    def sweep_index(self) -> bool:
        """One short step of clearing deleted words from the index. Whether more are needed."""
        return sweep(self._database)

    def next_turn_id(self) -> str:
        return str(self._rows("UPDATE turn_numbers SET last = last + 1 RETURNING last")[0][0])

    def begin_turn(
        self, conversation: str, turn: Turn, events: Sequence[Event], queued: str = ""
    ) -> None:
        """Takes the request off the queue in the same step, so a crash never sends it twice."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM queue WHERE id = ?", [queued])
            _open_turn(connection, conversation, turn, used_at=turn.started_at)
            _append(connection, turn.id, events)

    def append_events(self, turn_id: str, events: Sequence[Event]) -> None:
        with self._database.transaction() as connection:
            _append(connection, turn_id, events)

    def end_turn(self, turn: Turn, events: Sequence[Event]) -> None:
        """Replaces the turn's batches with all of its `events`."""
        with self._database.transaction() as connection:
            _close_turn(connection, turn, events)

    def add_past_turn(
        self, conversation: str, turn: Turn, events: Sequence[Event], now: float
    ) -> None:
        """A turn that ended elsewhere. It keeps its date, but its conversation is in use `now`."""
        with self._database.transaction() as connection:
            _open_turn(connection, conversation, turn, used_at=now)
            _close_turn(connection, turn, events)

    def events(self, turn_id: str) -> list[Event]:
        rows = self._rows("SELECT batch FROM events WHERE turn = ? ORDER BY rowid", turn_id)
        return [decode_event(event) for (batch,) in rows for event in json.loads(batch)]

    def turn_ids(self, conversation: str, *, unended: bool = False) -> list[str]:
        sql = "SELECT id FROM turns WHERE conversation = ? AND ended <= ? ORDER BY id"
        return [str(turn) for (turn,) in self._rows(sql, conversation, not unended)]

    def turns(
        self, conversation: str, *, after: int = 0, before: int = _LAST, limit: int = -1
    ) -> list[Turn]:
        """The last `limit` turns between two turn numbers, oldest first."""
        rows = self._rows(
            "SELECT id FROM turns WHERE conversation = ? AND id > ? AND id < ?"
            " ORDER BY id DESC LIMIT ?",
            *(conversation, after, before, limit),
        )
        return [turn for _owner, turn in self._replayed([(conversation, t) for (t,) in rows[::-1]])]

    def turns_between(self, start: float, end: float) -> list[tuple[str, Turn]]:
        """Every turn that started in that time, oldest first, each with its conversation."""
        sql = "SELECT conversation, id FROM turns WHERE started_at >= ? AND started_at < ?"
        return self._replayed(self._rows(f"{sql} ORDER BY id", start, end))

    def search_turns(self, query: str, limit: int) -> list[tuple[str, Turn]]:
        """The turns that match best, each with its conversation."""
        sql = (
            "SELECT conversation, id FROM turn_text JOIN turns ON id = turn_text.rowid"
            " WHERE turn_text MATCH ? ORDER BY rank LIMIT ?"
        )
        return self._replayed(self._rows(sql, match_expression(query) or '""', limit))

    def conversation_of(self, turn_id: str) -> str | None:
        rows = self._rows("SELECT conversation FROM turns WHERE id = ?", turn_id)
        return rows[0][0] if rows else None

    def images(self, conversation: str | None = None) -> set[str]:
        """The image copies in the turns, queue and draft of one conversation, or of all."""
        whose = "conversation = ?" if conversation else "? IS NULL"
        rows = self._rows(
            "SELECT text FROM (SELECT conversation, batch AS text FROM turns JOIN events"
            " ON id = turn UNION ALL SELECT conversation, request FROM queue"
            f" UNION ALL SELECT id, setup FROM conversations) WHERE {whose}"
            " AND instr(text, '\"image/')",
            conversation,
        )
        return {name for (text,) in rows for name in _IMAGE_NAME.findall(text)}

    def prompts(self, conversation: str) -> list[tuple[str, str, float]]:
        """The id, request and time of each turn that has ended."""
        sql = "SELECT id || '', prompt, started_at FROM turns WHERE conversation = ? AND ended"
        return self._rows(f"{sql} ORDER BY id", conversation)

    def remove_turns_from(self, conversation: str, turn_id: str) -> None:
        self._rows("DELETE FROM turns WHERE conversation = ? AND id >= ?", conversation, turn_id)

    def recent_prompts(self, limit: int) -> list[str]:
        """Without repeats, newest last."""
        rows = self._rows("SELECT prompt FROM turns ORDER BY id DESC LIMIT ?", limit)
        return [*dict.fromkeys(prompt for (prompt,) in rows)][::-1]

    def queue(self, conversation: str) -> list[Queued]:
        sql = "SELECT id, request FROM queue WHERE conversation = ? ORDER BY position, rowid"
        return [Queued(id, _load(request)) for id, request in self._rows(sql, conversation)]

    def is_queued(self, queued: str) -> bool:
        return bool(self._rows("SELECT 1 FROM queue WHERE id = ?", queued))

    def enqueue(self, conversation: str, item: Queued) -> None:
        self._rows(
            "INSERT INTO queue SELECT ?, ?, coalesce(max(position), 0) + 1, ? FROM queue WHERE true"
            " ON CONFLICT (id) DO UPDATE SET request = excluded.request",
            *(item.id, conversation, _dump(item.request)),
        )

    def dequeue(self, queued: str) -> None:
        self._rows("DELETE FROM queue WHERE id = ?", queued)

    def order_queue(self, ids: Sequence[str]) -> None:
        with self._database.transaction() as connection:
            connection.executemany("UPDATE queue SET position = ? WHERE id = ?", enumerate(ids))

    def session(self, conversation: str, agent: str) -> NativeSession | None:
        sql = "SELECT id, cwd, seen_turn, instructions FROM sessions"
        sql += " WHERE conversation = ? AND agent = ?"
        for session_id, cwd, *rest in self._rows(sql, conversation, agent):
            return NativeSession(session_id, os.fsdecode(cwd), *rest)
        return None

    def save_session(self, conversation: str, agent: str, session: NativeSession) -> None:
        self._rows(
            "REPLACE INTO sessions SELECT id, ?, ?, ?, ?, ? FROM conversations WHERE id = ?",
            *(agent, session.id, os.fsencode(session.cwd)),
            *(session.seen_turn, session.instructions, conversation),
        )

    def session_ids(self) -> set[str]:
        return {session for (session,) in self._rows("SELECT id FROM sessions")}

    def forget_sessions(self, conversation: str) -> None:
        self._rows("DELETE FROM sessions WHERE conversation = ?", conversation)

    def _replayed(self, rows: Sequence[Any]) -> list[tuple[str, Turn]]:
        found = ((owner, str(turn), self.events(turn)) for owner, turn in rows)
        return [(owner, replay(turn, events)) for owner, turn, events in found if events]


def _open_turn(
    connection: sqlite3.Connection, conversation: str, turn: Turn, used_at: float
) -> None:
    connection.execute(
        "INSERT INTO turns (id, conversation, started_at, prompt) VALUES (?, ?, ?, ?)",
        [turn.id, conversation, turn.started_at, turn.request.text],
    )
    connection.execute(
        "UPDATE conversations SET updated_at = ?, last_turn = ?, archived = 0 WHERE id = ?",
        [used_at, turn.id, conversation],
    )


def _close_turn(connection: sqlite3.Connection, turn: Turn, events: Sequence[Event]) -> None:
    if connection.execute("UPDATE turns SET ended = 1 WHERE id = ?", [turn.id]).rowcount:
        connection.execute("DELETE FROM events WHERE turn = ?", [turn.id])
        _append(connection, turn.id, events)
        text = searchable(f"{turn.request.text}\n{turn.answer}")
        connection.execute(
            "REPLACE INTO turn_text (rowid, text) VALUES (?, ?)", [int(turn.id), text]
        )


def _append(connection: sqlite3.Connection, turn_id: str, events: Sequence[Event]) -> None:
    batch = json.dumps([encode_event(event) for event in events], ensure_ascii=False)
    # A path that is no UTF-8 holds lone surrogates, which then become JSON's own escapes.
    batch = batch.encode(errors="backslashreplace").decode()
    connection.execute("INSERT INTO events SELECT id, ? FROM turns WHERE id = ?", [batch, turn_id])


def _dump(request: TurnRequest) -> str:
    return json.dumps(encode(request))


def _load(text: str) -> TurnRequest:
    return decode(TurnRequest, json.loads(text))


def _record(
    id: str, kind: str, title: str, setup: str, updated_at: float, archived: int, after: int
) -> ConversationRecord:
    return ConversationRecord(id, kind, title, _load(setup), updated_at, bool(archived), after)


def _columns(record: ConversationRecord) -> dict[str, object]:
    return {
        "title": record.title,
        "folded_title": folded(record.title),
        "setup": _dump(record.setup),
        "archived": record.archived,
        "context_after": record.context_after,
    }
