"""SQLite files with a format version, shared between threads and processes."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _

_BUSY_SECONDS = 30


class StorageError(EchoInkError):
    """A database of ours cannot be read or written."""


class Database:
    """One connection behind a lock. Every call blocks, so use it from a worker thread.

    `migrations[n]` is the SQL that takes the file from format n to n + 1. Once a format
    is released, its script never changes: append another.
    """

    def __init__(self, path: Path | None, migrations: Sequence[str]) -> None:
        """Without a `path` the database lives in memory only."""
        self.path = path or Path(":memory:")
        self._lock = threading.RLock()
        with self._explaining_errors():
            if path and not path.exists():
                path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._use_write_ahead_log()
            self._connection.executescript("PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON")
        if self.rows("PRAGMA user_version")[0][0] != len(migrations):
            self._migrate(migrations)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """Run one statement, as a transaction of its own unless one is open.

        One dictionary stands for parameters written `:name`.
        """
        bound = parameters[0] if parameters and isinstance(parameters[0], dict) else parameters
        with self._lock, self._explaining_errors():
            return self._connection.execute(sql, bound).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining_errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def empty_log(self) -> None:
        """The write-ahead log holds old pages, and so text that has been deleted since."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _use_write_ahead_log(self) -> None:
        # SQLite does not wait for a lock here, and two processes may create the file together.
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode=WAL")
                return
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _migrate(self, migrations: Sequence[str]) -> None:
        with self.transaction() as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(migrations):
                raise StorageError(
                    _("{path} was written by a newer EchoInk.").format(path=self.path),
                    _("Upgrade EchoInk to open it."),
                )
            for script in migrations[version:]:
                for statement in _statements(script):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version={len(migrations)}")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                next_step = _("Restore it from a backup, or move it away to start afresh.")
            else:
                next_step = _("Check that the disk has room and the file is writable.")
            cause = _("{path} cannot be used: {error}.")
            raise StorageError(cause.format(path=self.path, error=error), next_step) from error


def rows_of(path: Path, migrations: Sequence[str], sql: str, *parameters: object) -> list[Any]:
    """Run one statement on a file that is used too seldom to be kept open."""
    with closing(Database(path, migrations)) as database:
        return database.rows(sql, *parameters)


def _statements(script: str) -> Iterator[str]:
    """Split by hand, because `executescript` would commit the open transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
