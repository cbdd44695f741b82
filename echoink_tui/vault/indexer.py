"""Reads changed files into the index. The caller holds the write lock.

A file's stamp is written last, after its passages and links, so whatever a crash cuts short
still looks changed to the next process.
"""

import json
import os
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from sqlite3 import Connection

from tantivy import IndexWriter

from echoink_tui.vault.canvas import canvas_as_markdown
from echoink_tui.vault.fingerprints import fingerprint, is_source, read_stamp
from echoink_tui.vault.fulltext import documents
from echoink_tui.vault.graph import resolve_links
from echoink_tui.vault.index import Index
from echoink_tui.vault.names import fold, is_canvas, is_note, name_of
from echoink_tui.vault.note import Note, parse_note
from echoink_tui.vault.resolve import name_key
from echoink_tui.vault.scan import Scan, read_bytes, stamp_of
from echoink_tui.vault.update import Progress

_BATCH = 250
_BATCH_BYTES = 4 * 2**20
_COMMIT_SECONDS = 3.0
# File times tick coarsely: a second write this soon after the first may leave no trace.
_CLOCK_TICK_NS = 10_000_000


@dataclass
class _Reading:
    path: str
    kind: str
    stamp: int
    modified: float = 0.0
    size: int = 0
    data: bytes | None = None
    note: Note | None = None
    problem: tuple[str, int, str] | None = None


class Indexer:
    def __init__(self, index: Index, found: Scan, known: dict[str, int]) -> None:
        self._index, self._found, self._known = index, found, known
        self._database = index.database
        self._stamps: list[tuple[int, int]] = []
        self._renamed = False
        [(self._names_version,)] = index.rows("SELECT names FROM versions")

    def apply(self, changed: list[str], removed: list[str], progress: Progress | None) -> None:
        with self._index.fulltext().writing() as writer:
            with self._database.transaction() as connection:
                for path in removed:
                    self._forget(connection, writer, path)
            done, committed = 0, time.monotonic()
            while done < len(changed):
                if progress:
                    progress(done, len(changed))
                readings = self._read_batch(changed[done : done + _BATCH])
                with self._database.transaction() as connection:
                    for reading in readings:
                        self._record(connection, writer, reading)
                done += len(readings)
                # A long build can be searched as it grows.
                if time.monotonic() - committed > _COMMIT_SECONDS and done < len(changed):
                    self._commit(writer, ())
                    committed = time.monotonic()
            self._commit(writer, removed)
        if progress:
            progress(done, done)

    def _commit(self, writer: IndexWriter, removed: Sequence[str]) -> None:
        writer.commit()
        with self._database.transaction() as connection:
            for path in removed:
                connection.execute("DELETE FROM files WHERE path = ?", (path,))
                connection.execute("UPDATE links SET state = 0 WHERE name = ?", (name_key(path),))
            resolve_links(connection)
            connection.executemany("UPDATE files SET stamp = ? WHERE id = ?", self._stamps)
            self._names_version += self._renamed or bool(removed)
            bump = "UPDATE versions SET content = content + 1, names = ?"
            connection.execute(bump, (self._names_version,))
        self._stamps.clear()

    def _forget(self, connection: Connection, writer: IndexWriter, path: str) -> None:
        unstamp = "UPDATE files SET stamp = 0 WHERE path = ? RETURNING id"
        for (file,) in connection.execute(unstamp, (path,)).fetchall():
            writer.delete_documents_by_term("file", file)

    def _read_batch(self, paths: list[str]) -> list[_Reading]:
        readings, size = [], 0
        for path in paths:
            readings.append(self._read(path))
            size += len(readings[-1].data or b"")
            if size > _BATCH_BYTES:
                break
        return readings

    def _read(self, path: str) -> _Reading:
        stamp = self._found.stamps[path]
        if skipped := self._found.skipped.get(path):
            return _Reading(path, "skipped", stamp, problem=(skipped[0], 0, skipped[1]))
        kind = "note" if is_note(path) else "canvas" if is_canvas(path) else "other"
        file = os.path.join(self._index.home.root, path)
        now = time.time_ns()
        try:
            data, status = (None, os.stat(file)) if kind == "other" else read_bytes(file)
        except FileNotFoundError:
            return _Reading(path, "skipped", 0)
        except OSError as error:
            return _Reading(path, kind, stamp, problem=("unreadable", 0, error.strerror or ""))
        settled = abs(now - status.st_ctime_ns) > _CLOCK_TICK_NS
        reading = _Reading(path, kind, stamp_of(status) * settled, status.st_mtime, status.st_size)
        if data is not None:
            reading.data = data
            reading.note, reading.problem = _parse(data, kind)
        elif kind != "other":
            reading.problem = ("too_large", 0, "")
        return reading

    def _record(self, connection: Connection, writer: IndexWriter, reading: _Reading) -> None:
        path, note = reading.path, reading.note
        name = name_key(path)
        aliases = "\n".join(" ".join(alias.split()) for alias in note.aliases) if note else ""
        status = next(iter(note.frontmatter.strings("status")), "") if note else ""
        before = None
        if path in self._known:
            delete = "DELETE FROM files WHERE path = ? RETURNING id, kind, aliases, stamp, named"
            [before] = connection.execute(delete, (path,)).fetchall()
            writer.delete_documents_by_term("file", before[0])
        if before and before[1:3] == (reading.kind, aliases) and before[3]:
            named = before[4]
        else:
            named, self._renamed = self._names_version, True
        row = (path, fold(path), name, reading.kind, reading.modified, reading.size, aliases)
        file = connection.execute(
            "INSERT INTO files (id, path, folded, name, kind, modified, size, aliases, status, "
            "named, stamp) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (before and before[0], *row, fold(status), named),
        ).lastrowid
        assert file is not None
        self._stamps.append((reading.stamp, file))
        same_file = bool(before and before[1] == reading.kind)
        connection.execute(
            "UPDATE links SET state = 0 WHERE name = ? AND state != 0 AND checks_anchor >= ?",
            (name, same_file),
        )
        if reading.problem:
            connection.execute("INSERT INTO problems VALUES (?, ?, ?, ?)", (file, *reading.problem))
        if note is None:
            return
        title = note.title(path) if reading.kind == "note" else name_of(path)
        _record_note(connection, file, title, name, note)
        for document in documents(file, path, title, note):
            writer.add_document(document)
        if reading.data is not None and is_source(path):
            stamp = read_stamp(note.text)
            source = (file, fingerprint(path, reading.data), stamp and json.dumps(asdict(stamp)))
            connection.execute("INSERT INTO sources VALUES (?, ?, ?)", source)


def _parse(data: bytes, kind: str) -> tuple[Note | None, tuple[str, int, str] | None]:
    text = data.decode(errors="replace")
    if kind == "canvas":
        try:
            text = canvas_as_markdown(text)
        except ValueError as error:
            return None, ("bad_canvas", getattr(error, "lineno", 0), str(error))
    note = parse_note(text)
    if text.count("\ufffd") > data.count("\ufffd".encode()):
        return note, ("bad_encoding", text.count("\n", 0, text.index("\ufffd")) + 1, "")
    if note.frontmatter.error:
        return note, ("bad_frontmatter", note.frontmatter.error_line, note.frontmatter.error)
    return note, None


def _record_note(connection: Connection, file: int, title: str, name: str, note: Note) -> None:
    headings = [(heading.text, heading.level) for heading in note.headings]
    anchors = json.dumps([headings, [block.id.lower() for block in note.blocks]])
    details = (file, title, note.summary(), anchors)
    connection.execute("INSERT INTO details VALUES (?, ?, ?, ?)", details)
    tags = [(file, tag, fold(tag), tag in note.tags) for tag in note.possible_tags]
    connection.executemany("INSERT INTO tags VALUES (?, ?, ?, ?)", tags)
    links = [
        (
            file,
            link.line,
            link.target,
            name_key(link.path) if link.path else name,
            "#" in link.target and bool(link.anchor) and not link.in_comment,
        )
        for link in note.links
    ]
    insert = "INSERT INTO links (file, line, target, name, checks_anchor) VALUES (?, ?, ?, ?, ?)"
    connection.executemany(insert, links)
