"""Unsaved text, kept outside the vault so that it survives a crash. Everything here blocks."""

import os
from dataclasses import dataclass

from echoink_tui.store.database import Database
from echoink_tui.store.home import VaultHome

_FILE_NAME = "drafts.sqlite"
_MIGRATIONS = ["CREATE TABLE drafts (path BLOB PRIMARY KEY, base BLOB, text BLOB NOT NULL);"]


@dataclass(frozen=True)
class Draft:
    base: bytes | None
    """The file as it was when the text was typed, which a later merge needs."""
    text: str


class Drafts:
    def __init__(self, home: VaultHome) -> None:
        self._path = home.data / _FILE_NAME
        self._database: Database | None = None

    def paths(self) -> list[str]:
        """The latest first."""
        if not self._path.exists():
            return []
        rows = self._opened().rows("SELECT path FROM drafts ORDER BY rowid DESC")
        return [os.fsdecode(path) for (path,) in rows]

    def get(self, path: str) -> Draft | None:
        rows = self._opened().rows(
            "SELECT base, text FROM drafts WHERE path = ?", os.fsencode(path)
        )
        return Draft(rows[0][0], rows[0][1].decode(errors="surrogateescape")) if rows else None

    def keep(self, path: str, draft: Draft) -> None:
        text = draft.text.encode(errors="surrogateescape")
        self._opened().rows(
            "REPLACE INTO drafts VALUES (?, ?, ?)", os.fsencode(path), draft.base, text
        )

    def forget(self, path: str) -> None:
        self._opened().rows("DELETE FROM drafts WHERE path = ?", os.fsencode(path))

    def move(self, old: str, new: str) -> None:
        moved = "UPDATE OR REPLACE drafts SET path = ? WHERE path = ?"
        self._opened().rows(moved, os.fsencode(new), os.fsencode(old))

    def close(self) -> None:
        if self._database:
            self._database.close()

    def _opened(self) -> Database:
        if self._database is None:
            self._database = Database(self._path, _MIGRATIONS)
            self._database.rows("PRAGMA secure_delete=ON")
        return self._database
