"""Reads changed files into the index. The caller holds the write lock.

A file's stamp is written last, after its passages and links, so whatever a crash cuts short
still looks changed to the next process.
"""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from sqlite3 import Connection

from tantivy import IndexWriter

from echoink_tui.vault.batches import batches
from echoink_tui.vault.extract import Extract
from echoink_tui.vault.fulltext import documents
from echoink_tui.vault.graph import resolve_links
from echoink_tui.vault.index import Index
from echoink_tui.vault.names import fold
from echoink_tui.vault.resolve import name_key
from echoink_tui.vault.scan import Scan
from echoink_tui.vault.update import Progress

_COMMIT_SECONDS = 3.0
_ADD_LINK = "INSERT INTO links (file, line, target, name, checks_anchor) VALUES (?, ?, ?, ?, ?)"


class Indexer:
    def __init__(self, index: Index, found: Scan, known: dict[str, int]) -> None:
        self._index, self._found, self._known = index, found, known
        self._database = index.database
        self._stamps: list[tuple[int, int]] = []
        self._renamed = False
        self._has_resolved = bool(index.rows("SELECT 1 FROM links WHERE state != 0 LIMIT 1"))
        [(self._names_version,)] = index.rows("SELECT names FROM versions")

    def apply(self, changed: list[str], removed: list[str], progress: Progress | None) -> None:
        reasons = self._found.skipped
        skipped = [
            Extract(path, "skipped", problem=(reasons[path][0], 0, reasons[path][1]))
            for path in changed
            if path in reasons
        ]
        root, wanted = os.fspath(self._index.home.root), [p for p in changed if p not in reasons]
        with self._index.fulltext().writing() as writer, closing(batches(root, wanted)) as read:
            with self._database.transaction() as connection:
                for path in removed:
                    self._forget(connection, writer, path)
            done, committed = 0, time.monotonic()
            for batch in chain([skipped], read):
                with self._database.transaction() as connection:
                    for found in batch:
                        self._record(connection, writer, found)
                done += len(batch)
                if progress and done < len(changed):
                    progress(done, len(changed))
                # A long build can be searched as it grows.
                if time.monotonic() - committed > _COMMIT_SECONDS and done < len(changed):
                    self._commit(writer, (), is_last=False)
                    committed = time.monotonic()
            self._commit(writer, removed, is_last=True)
        if progress:
            progress(done, done)

    def _commit(self, writer: IndexWriter, removed: Sequence[str], *, is_last: bool) -> None:
        """Links wait for the last commit, since each new namesake would reopen them.

        So does one stamp, which makes the next process finish them after a crash.
        """
        writer.commit()
        with self._database.transaction() as connection:
            for path in removed:
                connection.execute("DELETE FROM files WHERE path = ?", (path,))
                connection.execute("UPDATE links SET state = 0 WHERE name = ?", (name_key(path),))
            if is_last:
                resolve_links(connection)
            stamps = self._stamps if is_last else self._stamps[1:]
            connection.executemany("UPDATE files SET stamp = ? WHERE id = ?", stamps)
            self._names_version += self._renamed or bool(removed)
            bump = "UPDATE versions SET content = content + 1, names = ?"
            connection.execute(bump, (self._names_version,))
        del self._stamps[1:]

    def _forget(self, connection: Connection, writer: IndexWriter, path: str) -> None:
        unstamp = "UPDATE files SET stamp = 0 WHERE path = ? RETURNING id"
        for (file,) in connection.execute(unstamp, (path,)).fetchall():
            writer.delete_documents_by_term("file", file)

    def _record(self, connection: Connection, writer: IndexWriter, found: Extract) -> None:
        file = self._record_file(connection, writer, found)
        stamp = self._found.stamps[found.path] if found.stamp is None else found.stamp
        self._stamps.append((stamp, file))
        if found.problem:
            connection.execute("INSERT INTO problems VALUES (?, ?, ?, ?)", (file, *found.problem))
        if found.details:
            connection.execute("INSERT INTO details VALUES (?, ?, ?, ?)", (file, *found.details))
        if found.source:
            connection.execute("INSERT INTO sources VALUES (?, ?, ?)", (file, *found.source))
        aliases = {(file, alias) for alias in fold(found.aliases).split("\n") if alias}
        connection.executemany("INSERT INTO aliases VALUES (?, ?)", aliases)
        tags = [(file, *tag) for tag in found.tags]
        connection.executemany("INSERT INTO tags VALUES (?, ?, ?, ?)", tags)
        connection.executemany(_ADD_LINK, [(file, *link) for link in found.links])
        for document in documents(file, found):
            writer.add_document(document)

    def _record_file(self, connection: Connection, writer: IndexWriter, found: Extract) -> int:
        """Replace the file's row, keeping its id, and reopen the links that may lead to it."""
        path, name, before = found.path, name_key(found.path), None
        if path in self._known:
            delete = "DELETE FROM files WHERE path = ? RETURNING id, kind, aliases, stamp, named"
            [before] = connection.execute(delete, (path,)).fetchall()
            writer.delete_documents_by_term("file", before[0])
        if before and before[1:3] == (found.kind, found.aliases) and before[3]:
            named = before[4]
        else:
            named, self._renamed = self._names_version, True
        row = (path, fold(path), name, found.kind, found.modified, found.size, found.aliases)
        file = connection.execute(
            "INSERT INTO files (id, path, folded, name, kind, modified, size, aliases, status, "
            "named, stamp) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (before and before[0], *row, found.status, named),
        ).lastrowid
        assert file is not None
        if self._has_resolved:
            connection.execute(
                "UPDATE links SET state = 0 WHERE name = ? AND state != 0 AND checks_anchor >= ?",
                (name, bool(before and before[1] == found.kind)),
            )
        return file
