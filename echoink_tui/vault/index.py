"""The index on disk: a catalogue in SQLite and passages in tantivy, shared by processes.

Both can be rebuilt from the vault at any time, so a new format only needs a new folder name.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from echoink_tui.store.database import Database, StorageError
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import private_dir

if TYPE_CHECKING:
    from echoink_tui.vault.fulltext import FullText

_FOLDER = "index-1"
_SCHEMA = """
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    folded TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,  -- note, canvas, other or skipped
    stamp INTEGER NOT NULL,  -- 0 until the file's passages are committed too
    modified REAL NOT NULL,
    size INTEGER NOT NULL,
    aliases TEXT NOT NULL,  -- one a line
    status TEXT NOT NULL,
    named INTEGER NOT NULL  -- the version of names at which its kind and aliases were recorded
);
CREATE INDEX files_by_naming ON files (named);
CREATE INDEX files_by_name ON files (name);
CREATE INDEX files_by_age ON files (modified, kind);
CREATE INDEX notes_by_folder ON files (substr(path, 1, instr(path, '/') - 1)) WHERE kind = 'note';
CREATE INDEX files_with_a_number ON files (path) WHERE name GLOB '* [0-9]*';
CREATE TABLE aliases (
    file INTEGER REFERENCES files ON DELETE CASCADE,
    folded TEXT,
    PRIMARY KEY (file, folded)
) WITHOUT ROWID;
CREATE INDEX aliases_by_name ON aliases (folded);
CREATE TABLE details (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    title TEXT NOT NULL,
    summary TEXT NOT NULL,
    anchors TEXT NOT NULL  -- JSON: headings with levels, and block ids
);
CREATE TABLE tags (
    file INTEGER REFERENCES files ON DELETE CASCADE,
    tag TEXT,
    folded TEXT NOT NULL,
    certain INTEGER NOT NULL,
    PRIMARY KEY (file, tag)
) WITHOUT ROWID;
CREATE INDEX tags_by_name ON tags (folded, certain);
CREATE TABLE links (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    line INTEGER NOT NULL,
    target TEXT NOT NULL,
    name TEXT NOT NULL,
    checks_anchor INTEGER NOT NULL,
    state INTEGER NOT NULL DEFAULT 0,
    destination INTEGER
);
CREATE INDEX links_by_file ON links (file);
CREATE INDEX links_by_name ON links (name);
CREATE INDEX links_by_destination ON links (destination, file);
CREATE INDEX links_in_doubt ON links (state) WHERE state != 1;
CREATE TABLE problems (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    kind TEXT NOT NULL,
    line INTEGER NOT NULL,
    detail TEXT NOT NULL
);
CREATE TABLE sources (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    stamp TEXT  -- JSON: what the Obsidian plugin wrote into the source
);
CREATE TABLE versions (content INTEGER NOT NULL, names INTEGER NOT NULL);
INSERT INTO versions VALUES (abs(random() >> 8), abs(random() >> 8));
"""


class LinkState(IntEnum):
    UNRESOLVED = 0
    GOOD = 1
    NO_FILE = 2
    NO_ANCHOR = 3


class DamagedIndex(Exception):
    """What is on disk cannot be used, and has to be built again."""


class Index:
    """One incarnation of the files on disk. After a rebuild, open another."""

    def __init__(self, home: VaultHome) -> None:
        self.home = home
        self.folder = private_dir(home.cache, _FOLDER)
        self._passages = self.folder / "passages"
        self._loaded_version: int | None = None
        self._lock = threading.Lock()
        with noticing_damage():
            self.database = Database(self.folder / "catalogue.db", [_SCHEMA])
        self._identity = self._identify()

    def is_current(self) -> bool:
        return self._identity is not None and self._identify() == self._identity

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.database.rows(sql, *parameters)

    def version(self) -> int:
        """Differs after any change, by any process."""
        return int(self.rows("SELECT content FROM versions")[0][0])

    def fulltext(self) -> "FullText":
        """The passages as last committed."""
        with self._lock:
            version = self.version()
            if version != self._loaded_version:
                self._fulltext.reload()
                self._loaded_version = version
            return self._fulltext

    def has_passages(self) -> bool:
        return (self._passages / "meta.json").exists()

    @cached_property
    def _fulltext(self) -> "FullText":
        from echoink_tui.vault.fulltext import FullText

        return FullText(private_dir(self._passages))

    def _identify(self) -> int | None:
        try:
            return os.stat(self.database.path).st_ino
        except OSError:
            return None


@contextmanager
def write_lock(home: VaultHome) -> Iterator[None]:
    from filelock import FileLock

    with FileLock(private_dir(home.cache) / "index.lock"):
        yield


def discard_index(home: VaultHome) -> None:
    import shutil

    with write_lock(home):
        shutil.rmtree(home.cache / _FOLDER, ignore_errors=True)


@contextmanager
def noticing_damage() -> Iterator[None]:
    """Tantivy reports bad files as ValueError or a panic, SQLite by an error code."""
    try:
        yield
    except StorageError as error:
        code = getattr(error.__cause__, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise DamagedIndex(str(error)) from error
        raise
    except BaseException as error:
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise DamagedIndex(str(error)) from error
        raise
