"""The latest calls through the broker. Arguments and results, which may be secret, are not kept."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from echoink_tui.store.database import rows_of
from echoink_tui.store.home import VaultHome

Outcome = Literal["approved", "denied", "completed", "failed"]

_KEPT = 100
_FORMATS = [
    """
    CREATE TABLE calls (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, server TEXT NOT NULL, tool TEXT NOT NULL,
        scope TEXT NOT NULL, outcome TEXT NOT NULL
    );
    """
]


@dataclass(frozen=True)
class LoggedCall:
    at: float
    server: str
    tool: str
    scope: str
    outcome: Outcome
    """It stays `approved` while the call runs, and for one that was stopped."""


class CallLog:
    """Everything blocks."""

    def __init__(self, home: VaultHome) -> None:
        self._home = home

    def add(self, server: str, tool: str, scope: str, outcome: Outcome) -> int:
        insert = "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id"
        [(number,)] = self._rows(insert, time.time(), server, tool, scope, outcome)
        self._rows("DELETE FROM calls WHERE id <= ?", number - _KEPT)
        return int(number)

    def end(self, number: int, outcome: Outcome) -> None:
        self._rows("UPDATE calls SET outcome = ? WHERE id = ?", outcome, number)

    def latest(self) -> list[LoggedCall]:
        newest_first = "SELECT at, server, tool, scope, outcome FROM calls ORDER BY id DESC"
        return [LoggedCall(*row) for row in self._rows(newest_first)]

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        return rows_of(self._home.data / "mcp-calls.sqlite", _FORMATS, sql, *parameters)
