"""The history of checks and maintenance runs, behind the heatmap and the streak."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from echoink_tui.store.database import Database, StorageError
from echoink_tui.vault.layout import REPORT
from echoink_tui.vault.vault import Vault

_FORMATS = ["CREATE TABLE checks (at REAL NOT NULL, kind TEXT NOT NULL, succeeded INT, score INT)"]


@dataclass(frozen=True)
class Check:
    at: float
    kind: str
    """`check`, `maintain` or `reingest`."""
    succeeded: bool
    """The run finished; it says nothing of the vault's health."""
    score: int | None = None

    @property
    def day(self) -> date:
        return date.fromtimestamp(self.at)


def record_check(vault: Vault, kind: str, *, succeeded: bool, score: int | None = None) -> None:
    with closing(_open(vault)) as database:
        database.rows("INSERT INTO checks VALUES (?, ?, ?, ?)", time.time(), kind, succeeded, score)


def past_checks(vault: Vault) -> list[Check]:
    """Oldest first. Reports in the vault stand in for runs on other devices and the plugin's."""
    rows = []
    # Damage is reported when a check is recorded; it must not take health and Home with it.
    with suppress(StorageError), closing(_open(vault)) as database:
        rows = database.rows("SELECT at, kind, succeeded, score FROM checks")
    checks = [Check(at, kind, bool(succeeded), score) for at, kind, succeeded, score in rows]
    recorded = {check.day for check in checks}
    for path, status in vault.rows(
        "SELECT path, status FROM files WHERE path > 'outputs/' AND path < 'outputs0'"
    ):
        if report := REPORT.fullmatch(path):
            try:
                when = datetime.fromisoformat(report[2])
                at = when.timestamp()
            except (ValueError, OverflowError):
                continue
            if when.date() not in recorded:
                kind = "check" if report[1] == "check" else "maintain"
                checks.append(Check(at, kind, status != "failed"))
    return sorted(checks, key=lambda check: (check.at, check.succeeded))


def heatmap(checks: list[Check]) -> dict[date, bool]:
    """Whether the last run of each day finished."""
    return {check.day: check.succeeded for check in checks}


def streak(checks: list[Check]) -> int:
    """Successful days in a row, counted back from the latest."""
    days, count = heatmap(checks), 0
    while checks and days.get(checks[-1].day - timedelta(count)):
        count += 1
    return count


def _open(vault: Vault) -> Database:
    return Database(vault.home.data / "checks.db", _FORMATS)
