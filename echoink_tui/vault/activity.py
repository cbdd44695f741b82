"""What has happened in a vault lately, for Home."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from echoink_tui.vault.cards import day_start, latest_report
from echoink_tui.vault.history import Check, past_checks
from echoink_tui.vault.layout import is_index_page
from echoink_tui.vault.vault import Vault

_LATEST = 6


@dataclass(frozen=True)
class Edit:
    at: float
    path: str


@dataclass(frozen=True)
class Activity:
    by_day: Counter[date]
    """Notes last changed on each day of one month, plus checks."""
    checks: list[Check]
    latest: list[Edit | Check]
    wiki_today: int
    report: str
    """The latest maintenance or check report, if any."""


def activity(vault: Vault, month: date, today: date) -> Activity:
    checks = past_checks(vault)
    by_day = Counter(check.day for check in checks)
    between = "FROM files WHERE modified >= ? AND modified < ? AND kind = 'note'"
    day = month.replace(day=1)
    while day.month == month.month:
        start, day = day, day + timedelta(1)
        [(count,)] = vault.rows(f"SELECT count(*) {between}", day_start(start), day_start(day))
        by_day[start] += count
    newest = "SELECT modified, path FROM files WHERE kind = 'note' ORDER BY 1 DESC, 2 LIMIT ?"
    events: list[Edit | Check] = [*(Edit(*row) for row in vault.rows(newest, _LATEST)), *checks]
    latest = sorted(events, key=lambda event: -event.at)[:_LATEST]
    fresh = "SELECT path FROM files WHERE path GLOB 'wiki/*' AND kind = 'note' AND modified >= ?"
    wiki_today = sum(not is_index_page(path) for (path,) in vault.rows(fresh, day_start(today)))
    return Activity(by_day, checks, latest, wiki_today, latest_report(vault))
