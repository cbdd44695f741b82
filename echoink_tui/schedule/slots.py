"""Which slots have been taken. A slot is a job and a day, so changing the time repeats nothing."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from echoink_tui.store.database import rows_of
from echoink_tui.store.home import VaultHome

_FORMATS = [
    """
    CREATE TABLE slots (
        job TEXT NOT NULL, day TEXT NOT NULL, at REAL NOT NULL, outcome TEXT NOT NULL,
        turn TEXT NOT NULL DEFAULT '', error TEXT NOT NULL DEFAULT '', PRIMARY KEY (job, day)
    )
    """
]
# Flying west can turn the date back. A slot further ahead than this came from a wrong clock.
_AHEAD = timedelta(days=2)
_TAKEN = "SELECT 1 FROM slots WHERE job = ?1 AND day BETWEEN ?2 AND ?3"


@dataclass(frozen=True)
class Run:
    at: float
    outcome: str
    """That of its turn, or `running`."""
    turn: str
    error: str


class Slots:
    """Every method blocks."""

    def __init__(self, home: VaultHome) -> None:
        self._path = home.data / "schedule.sqlite"

    def is_taken(self, job: str, day: date) -> bool:
        return bool(self._rows(_TAKEN, job, str(day), str(day + _AHEAD)))

    def take(self, job: str, day: date, at: float, outcome: str = "running") -> bool:
        """True for exactly one caller, whatever the number of processes."""
        sql = (
            "INSERT INTO slots (job, day, at, outcome)"
            f" SELECT ?1, ?2, ?4, ?5 WHERE NOT EXISTS ({_TAKEN}) RETURNING job"
        )
        return bool(self._rows(sql, job, str(day), str(day + _AHEAD), at, outcome))

    def give_back(self, job: str, day: date) -> None:
        self._rows("DELETE FROM slots WHERE job = ? AND day = ?", job, str(day))

    def finish(self, job: str, day: date, run: Run) -> None:
        sql = "UPDATE slots SET outcome = ?, turn = ?, error = ? WHERE job = ? AND day = ?"
        self._rows(sql, run.outcome, run.turn, run.error, job, str(day))

    def last_run(self, job: str) -> Run | None:
        rows = self._rows(
            "SELECT at, outcome, turn, error FROM slots WHERE job = ? AND outcome != 'skipped'"
            " ORDER BY rowid DESC LIMIT 1",
            job,
        )
        return Run(*rows[0]) if rows else None

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        return rows_of(self._path, _FORMATS, sql, *parameters)
