"""The notes and sources that Home shows as cards, filtered and sorted."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from echoink_tui.vault.layout import INDEX_NAMES, REPORT
from echoink_tui.vault.names import fold, name_of
from echoink_tui.vault.obsidian import ignored_files, ignores_nothing
from echoink_tui.vault.sources import TO_DIGEST, Source
from echoink_tui.vault.vault import Vault

Group = Literal["all", "notes", "suggested", "to_digest", "wiki_today", "recent", "stale"]
Order = Literal["relevance", "updated", "folder", "status", "tag", "name"]
Level = Literal["", "high", "medium", "low"]

DAY = 86_400
_SHORTLIST = 8
_BASE = {
    "failed": 96,
    "pending": 90,
    "changed": 86,
    "inbox": 70,
    "calibration": 58,
    "wiki": 38,
    "project": 38,
    "note": 36,
    "output": 34,
    "digested": 28,
}
_FRESH_PAGE, _LATEST_REPORT = 80, 62
_LEVELS = {"": (0, 999), "high": (80, 999), "medium": (50, 80), "low": (0, 50)}

# All of it is SQL, which is several times faster here and lets the screen's thread run.
_BASE_OF_STATUS = f"CASE state {' '.join(f'WHEN {s!r} THEN {n}' for s, n in _BASE.items())} END"
_CANDIDATES = f"""
    WITH states AS MATERIALIZED (SELECT key, value FROM json_each(:states)),
    stated AS (
        SELECT id, path, folded, name, kind, modified, CASE
            WHEN path GLOB 'raw/*'
                THEN coalesce((SELECT value FROM states WHERE key = path), 'note')
            WHEN path GLOB 'wiki/*' THEN 'wiki'
            WHEN path GLOB 'projects/*' THEN 'project'
            WHEN path GLOB 'inbox/*' THEN 'inbox'
            WHEN path GLOB 'outputs/*' THEN 'output'
            ELSE 'note' END AS state
        FROM files WHERE kind != 'skipped'
    ),
    candidates AS (
        SELECT *, max(0, 30 - 3 * max(:now - modified, 0) / {DAY}) + CASE
            WHEN path GLOB 'wiki/*' AND modified >= :today THEN {_FRESH_PAGE}
            WHEN path = :report THEN {_LATEST_REPORT}
            ELSE {_BASE_OF_STATUS} END AS relevance
        FROM stated
        WHERE NOT (name IN {INDEX_NAMES} AND path GLOB 'wiki/*' AND :group != 'notes') AND (
            kind != 'other' AND path NOT IN (SELECT value FROM json_each(:ignored))
            OR state NOT IN ('note', 'wiki', 'project', 'output')
        )
    )
"""
_GROUPS: dict[Group, tuple[str, str]] = {  # the condition, and the order of a shortlist
    "all": ("1", ""),
    "notes": ("kind = 'note'", ""),
    "suggested": (f"state IN {(*TO_DIGEST, 'calibration', 'inbox')}", "relevance DESC"),
    "to_digest": (f"state IN {TO_DIGEST}", ""),
    "wiki_today": ("state = 'wiki' AND modified >= :today", ""),
    "recent": ("1", "modified DESC"),
    "stale": ("1", "modified"),
}
_ORDERS: dict[Order, str] = {
    "relevance": "relevance DESC, modified DESC",
    "updated": "modified DESC",
    "folder": "rtrim(folded, replace(folded, '/', '')), folded",
    "status": f"{_BASE_OF_STATUS} DESC, state, modified DESC",
    "tag": "(SELECT min(tags.folded) FROM tags WHERE file = id AND certain) NULLS LAST",
    "name": "name",
}
_TAGGED = """id IN (
    SELECT file FROM tags WHERE certain
    AND (tags.folded = :tag OR tags.folded > :tag || '/' AND tags.folded < :tag || '0')
)"""


@dataclass(frozen=True)
class CardQuery:
    """An empty field lets everything through."""

    group: Group = "all"
    status: str = ""
    tag: str = ""
    folder: str = ""
    days: tuple[date, date] | None = None
    """The first and last day on which the file was updated."""
    relevance: Level = ""
    order: Order = "relevance"


@dataclass(frozen=True)
class Card:
    path: str
    title: str
    summary: str
    tags: tuple[str, ...]
    status: str
    """A source's state, or `wiki`, `project`, `inbox`, `output` or `note`."""
    modified: float


def day_start(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()


def cards(
    vault: Vault, query: CardQuery, sources: Iterable[Source], now: float, limit: int
) -> tuple[list[Card], int]:
    """The first cards, and how many there are in all."""
    ignored = ignored_files(vault.home)
    first, last = query.days or (date.fromtimestamp(now),) * 2
    low, high = _LEVELS[query.relevance]
    values = {
        "states": json.dumps({source.path: source.state for source in sources}),
        "ignored": json.dumps(
            [] if ignored is ignores_nothing else [*filter(ignored, vault.files())]
        ),
        "report": latest_report(vault),
        "now": now,
        "today": day_start(date.fromtimestamp(now)),
        "since": day_start(first),
        "until": day_start(last + timedelta(1)),
        "group": query.group,
        "status": query.status,
        "folder": query.folder,
        "tag": fold(query.tag),
    }
    in_group, shortlist = _GROUPS[query.group]
    conditions = {
        in_group: True,
        "state = :status": query.status,
        "path > :folder || '/' AND path < :folder || '0'": query.folder,
        "modified >= :since AND modified < :until": query.days,
        f"relevance >= {low} AND relevance < {high}": query.relevance,
        _TAGGED: query.tag,
    }
    chosen = f"SELECT * FROM candidates WHERE {' AND '.join(filter(conditions.get, conditions))}"
    if shortlist:
        chosen += f" ORDER BY {shortlist}, path LIMIT {_SHORTLIST}"
    ordered = f"FROM ({chosen}) ORDER BY {_ORDERS[query.order]}, path LIMIT {limit}"
    rows = vault.rows(f"{_CANDIDATES} SELECT path, state, modified {ordered}", values)
    [(total,)] = vault.rows(f"{_CANDIDATES} SELECT count(*) FROM ({chosen})", values)
    return [_card(vault, *row) for row in rows], total


def latest_report(vault: Vault) -> str:
    reports = filter(None, map(REPORT.fullmatch, vault.notes("outputs")))
    return max(((report[2], report[0]) for report in reports), default=("", ""))[1]


def _card(vault: Vault, path: str, status: str, modified: float) -> Card:
    details = "SELECT title, summary FROM details JOIN files ON id = file WHERE path = ?"
    [(title, summary)] = vault.rows(details, path) or [(name_of(path), "")]
    return Card(path, title, summary, tuple(vault.tags_of(path)), status, modified)
