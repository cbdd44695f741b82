"""The notes and sources that Home shows as cards, filtered and sorted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from heapq import nlargest, nsmallest
from typing import Literal, NamedTuple

from echoink_tui.vault.layout import REPORT, is_index_page
from echoink_tui.vault.names import fold, folder_of, name_of
from echoink_tui.vault.obsidian import ignored_files
from echoink_tui.vault.sources import TO_DIGEST, Source
from echoink_tui.vault.vault import Vault

Group = Literal["all", "suggested", "to_digest", "wiki_today", "recent", "stale"]
Order = Literal["relevance", "updated", "folder", "status", "tag", "name"]
Level = Literal["", "high", "medium", "low"]

DAY = 86_400
_SHORTLIST = 8
_BY_FOLDER = {"wiki": "wiki", "projects": "project", "inbox": "inbox", "outputs": "output"}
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


class _File(NamedTuple):
    path: str
    modified: float
    status: str
    relevance: float


def day_start(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()


def cards(
    vault: Vault, query: CardQuery, sources: Iterable[Source], now: float, limit: int
) -> tuple[list[Card], int]:
    """The first cards, and how many there are in all."""
    low, high = _LEVELS[query.relevance]
    files = [
        file
        for file in _files(vault, query, sources, now)
        if low <= file.relevance < high and query.status in ("", file.status)
    ]
    files = _in_group(files, query.group, day_start(date.fromtimestamp(now)))
    first = nsmallest(limit, files, key=_sort_key(vault, query.order))
    return [_card(vault, file) for file in first], len(files)


def latest_report(vault: Vault) -> str:
    reports = filter(None, map(REPORT.fullmatch, vault.notes("outputs")))
    return max(((report[2], report[0]) for report in reports), default=("", ""))[1]


def _files(vault: Vault, query: CardQuery, sources: Iterable[Source], now: float) -> list[_File]:
    conditions = ["(kind IN ('note', 'canvas') OR kind = 'other' AND path GLOB '[ri]*')"]
    values: list[object] = []
    if query.folder:
        conditions.append("path > ? AND path < ?")
        values += [f"{query.folder}/", f"{query.folder}0"]
    if query.days:
        conditions.append("modified >= ? AND modified < ?")
        values += [day_start(query.days[0]), day_start(query.days[1] + timedelta(1))]
    if query.tag:
        nested = "tags.folded = ? OR tags.folded > ? AND tags.folded < ?"
        conditions.append(f"id IN (SELECT file FROM tags WHERE certain AND ({nested}))")
        values += [fold(query.tag) + ending for ending in ("", "/", "0")]
    rows = vault.rows(
        f"SELECT path, modified, kind FROM files WHERE {' AND '.join(conditions)}", *values
    )
    states: dict[str, str] = {source.path: source.state for source in sources}
    ignored, report = ignored_files(vault.home), latest_report(vault)
    today = day_start(date.fromtimestamp(now))
    files = []
    for path, modified, kind in rows:
        status = states.get(path) or _BY_FOLDER.get(path.partition("/")[0], "note")
        base = _BASE[status]
        if status == "wiki" and is_index_page(path):
            continue
        if path not in states and status != "inbox" and (kind == "other" or ignored(path)):
            continue
        if status == "wiki" and modified >= today:
            base = _FRESH_PAGE
        elif path == report:
            base = _LATEST_REPORT
        age = (now - modified) / DAY
        files.append(
            _File(path, modified, status, base if age > 10 else base + 30 - 3 * max(age, 0))
        )
    return files


def _in_group(files: list[_File], group: Group, today: float) -> list[_File]:
    match group:
        case "to_digest":
            return [file for file in files if file.status in TO_DIGEST]
        case "wiki_today":
            return [file for file in files if file.status == "wiki" and file.modified >= today]
        case "suggested":
            waiting = (f for f in files if f.status in (*TO_DIGEST, "calibration", "inbox"))
            return nlargest(_SHORTLIST, waiting, key=lambda file: file.relevance)
        case "recent":
            return nlargest(_SHORTLIST, files, key=lambda file: file.modified)
        case "stale":
            return nsmallest(_SHORTLIST, files, key=lambda file: file.modified)
        case "all":
            return files


def _sort_key(vault: Vault, order: Order) -> Callable[[_File], tuple[object, ...]]:
    match order:
        case "relevance":
            return lambda file: (-file.relevance, -file.modified, file.path)
        case "updated":
            return lambda file: (-file.modified, file.path)
        case "folder":
            return lambda file: (fold(folder_of(file.path)), fold(file.path))
        case "status":
            return lambda file: (-_BASE[file.status], file.status, -file.modified, file.path)
        case "name":
            return lambda file: (fold(name_of(file.path)), file.path)
        case "tag":
            tagged = "SELECT path, min(tags.folded) FROM tags JOIN files ON id = file WHERE certain"
            tags = dict(vault.rows(f"{tagged} GROUP BY file"))
            return lambda file: (file.path not in tags, tags.get(file.path, ""), file.path)


def _card(vault: Vault, file: _File) -> Card:
    details = "SELECT title, summary FROM details JOIN files ON id = file WHERE path = ?"
    [(title, summary)] = vault.rows(details, file.path) or [(name_of(file.path), "")]
    tags = tuple(vault.tags_of(file.path))
    return Card(file.path, title, summary, tags, file.status, file.modified)
