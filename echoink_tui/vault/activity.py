"""What has happened in a vault lately, for Home."""

import calendar
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from echoink_tui.vault.cards import day_start, latest_report
from echoink_tui.vault.history import Check, past_checks
from echoink_tui.vault.layout import is_index_page
from echoink_tui.vault.vault import Vault

_LATEST = 6
_LARGEST_FOLDERS = """
    SELECT substr(path, 1, instr(path, '/') - 1) AS folder, count(*) FROM files
    WHERE kind = 'note' AND folder != '' GROUP BY folder ORDER BY 2 DESC, 1 LIMIT 6
"""


@dataclass(frozen=True)
class Edit:
    at: float
    path: str


@dataclass(frozen=True)
class Activity:
    by_day: Counter[date]
    """Notes last changed on each day of one month, plus checks."""
    last_week: list[int]
    """Notes last changed today, yesterday and so on."""
    checks: list[Check]
    latest: list[Edit | Check]
    wiki_today: int
    report: str
    """The latest maintenance or check report, if any."""
    folders: list[tuple[str, int]]
    """The first-level folders with the most notes, and how many they have."""


def activity(vault: Vault, month: date, today: date) -> Activity:
    checks = past_checks(vault)
    by_day = Counter(check.day for check in checks)
    days = calendar.Calendar().itermonthdates(month.year, month.month)
    by_day.update({day: _changed_on(vault, day) for day in days if day.month == month.month})
    last_week = [_changed_on(vault, today - timedelta(back)) for back in range(7)]
    newest = "SELECT modified, path FROM files WHERE kind = 'note' ORDER BY 1 DESC, 2 LIMIT ?"
    events: list[Edit | Check] = [*(Edit(*row) for row in vault.rows(newest, _LATEST)), *checks]
    latest = sorted(events, key=lambda event: -event.at)[:_LATEST]
    fresh = "SELECT path FROM files WHERE path GLOB 'wiki/*' AND kind = 'note' AND modified >= ?"
    wiki_today = sum(not is_index_page(path) for (path,) in vault.rows(fresh, day_start(today)))
    folders = vault.rows(_LARGEST_FOLDERS)
    return Activity(by_day, last_week, checks, latest, wiki_today, latest_report(vault), folders)


def _changed_on(vault: Vault, day: date) -> int:
    between = "SELECT count(*) FROM files WHERE modified >= ? AND modified < ? AND kind = 'note'"
    return int(vault.rows(between, day_start(day), day_start(day + timedelta(1)))[0][0])
