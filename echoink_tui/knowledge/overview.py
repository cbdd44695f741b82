"""The facts on the channel's health panel. It blocks."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from echoink_tui.knowledge.held import HeldRuns
from echoink_tui.knowledge.rules import BadRules, read_rules
from echoink_tui.knowledge.standing import Standing, standings
from echoink_tui.vault.cards import day_start
from echoink_tui.vault.health import Health
from echoink_tui.vault.history import Check, past_checks
from echoink_tui.vault.layout import is_index_page
from echoink_tui.vault.vault import Vault

_FILES_BELOW = "SELECT path, modified FROM files WHERE path > ?1 || '/' AND path < ?1 || '0'"


@dataclass(frozen=True)
class Folder:
    path: str
    count: int
    share: float
    today: int
    """How many of its files changed today."""


@dataclass(frozen=True)
class Overview:
    health: Health
    rules_file: str
    rules_error: BadRules | None
    sources: list[Standing]
    held: list[str]
    wiki_folders: list[Folder]
    raw_folders: list[Folder]
    checks: list[Check]


def overview(vault: Vault, health: Health, rules_file: str, today: date) -> Overview:
    try:
        read_rules(vault, rules_file)
        error = None
    except BadRules as bad:
        error = bad
    rows = vault.rows(f"{_FILES_BELOW} AND kind = 'note'", "wiki")
    pages = [(path, modified) for path, modified in rows if not is_index_page(path)]
    sources = [(source.path, source.modified) for source in health.sources]
    return Overview(
        health,
        rules_file,
        error,
        standings(vault.home, health.sources),
        HeldRuns(vault.home).turns(),
        _folders(pages, day_start(today)),
        _folders(sources, day_start(today)),
        past_checks(vault),
    )


def _folders(files: list[tuple[str, float]], midnight: float) -> list[Folder]:
    def folder(path: str) -> str:
        return "/".join(path.split("/")[:-1][:2])

    counts = Counter(folder(path) for path, _modified in files)
    fresh = Counter(folder(path) for path, modified in files if modified >= midnight)
    ranked = sorted(counts, key=lambda path: (-counts[path], path))
    return [Folder(path, counts[path], counts[path] / len(files), fresh[path]) for path in ranked]
