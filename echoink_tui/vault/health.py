"""A vault's health: findings, and a score whose parts can be shown."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from echoink_tui.i18n import N_, _
from echoink_tui.vault import findings as find
from echoink_tui.vault.findings import Finding
from echoink_tui.vault.history import past_checks
from echoink_tui.vault.layout import PAGE_FOLDERS, WikiSettings, is_index_page
from echoink_tui.vault.obsidian import ignored_files
from echoink_tui.vault.sources import (
    REGISTRY,
    TO_DIGEST,
    TRACKER,
    BrokenRegistry,
    Source,
    read_registry,
    sources,
)
from echoink_tui.vault.vault import Vault

_CRITICAL = 24
_INBOX_ALLOWED = 10
_HEADLINES = {
    "healthy": N_("Health {score}/100: healthy"),
    "at_risk": N_("Health {score}/100: at risk"),
    "bad": N_("Health {score}/100: bad"),
}


@dataclass(frozen=True)
class _Rule:
    label: str
    kinds: tuple[str, ...]
    points: Callable[[int], int]
    can_be_critical: bool = False
    needs_wiki: bool = False


def _steps(free: int, mild: int, low: int, high: int) -> Callable[[int], int]:
    return lambda count: 0 if count <= free else low if count <= mild else high


def _capped(each: int, most: int) -> Callable[[int], int]:
    return lambda count: 2 + min(most, each * count)


_RULES = (
    _Rule(N_("Missing wiki files"), ("missing_structure",), lambda n: n * _CRITICAL, True),
    _Rule(N_("Unreadable registry"), ("bad_registry",), lambda n: _CRITICAL, True),
    _Rule(N_("Last run failed"), ("failed_run",), lambda n: _CRITICAL, True),
    _Rule(N_("Broken links in the wiki index"), ("index_link",), lambda n: _CRITICAL, True),
    _Rule(
        N_("Sources to digest"),
        ("raw_pending", "raw_changed", "raw_failed"),
        _steps(5, 20, 12, 44),
        can_be_critical=True,
        needs_wiki=True,
    ),
    _Rule(N_("Inbox files"), ("inbox",), _steps(_INBOX_ALLOWED, 30, 12, 44), True),
    _Rule(N_("Sources to calibrate"), ("raw_calibration",), _steps(0, 20, 4, 10), needs_wiki=True),
    _Rule(N_("Broken links"), ("broken_link", "broken_heading", "broken_block"), _capped(6, 24)),
    _Rule(N_("Orphan notes"), ("orphan",), _capped(4, 12)),
    _Rule(N_("Stale or draft pages"), ("stale_page", "bad_quote", "draft"), _capped(2, 8)),
    _Rule(N_("Uncited paragraphs"), ("uncited",), lambda n: 2),
    _Rule(N_("Numbered twins"), ("numbered_twin",), lambda n: min(4, n)),
    _Rule(N_("Bad properties"), ("bad_frontmatter",), lambda n: min(4, n)),
    _Rule(N_("Links out of the vault"), ("outside_link",), lambda n: 0),
)
_OTHER = _Rule(N_("Other warnings"), (), lambda n: 2)


@dataclass(frozen=True)
class Part:
    """One reason for the score."""

    label: str
    findings: tuple[Finding, ...]
    points: int
    critical: bool


@dataclass(frozen=True)
class Health:
    parts: tuple[Part, ...]
    keeps_wiki: bool
    """There is a rules file or a registry, so the wiki's folders are expected."""
    notes: int
    wiki_pages: int
    inbox: int
    sources: tuple[Source, ...]

    @property
    def findings(self) -> list[Finding]:
        return [finding for part in self.parts for finding in part.findings]

    @property
    def score(self) -> int:
        return max(0, 100 - sum(part.points for part in self.parts))

    @property
    def grade(self) -> Literal["healthy", "at_risk", "bad"]:
        if self.score < 60 or any(part.critical for part in self.parts):
            return "bad"
        return "healthy" if self.score >= 85 else "at_risk"

    @property
    def headline(self) -> str:
        return _(_HEADLINES[self.grade]).format(score=self.score)

    @property
    def raw_pending(self) -> list[str]:
        return [source.path for source in self.sources if source.state in TO_DIGEST]


def check_health(vault: Vault, wiki: WikiSettings, extra: Iterable[Finding] = ()) -> Health:
    """By the index as it stands. `extra` findings of an unknown kind are other warnings."""
    keeps_wiki = any(os.path.exists(vault.root / path) for path in (wiki.rules_file, REGISTRY))
    raw, inbox = sources(vault), vault.files("inbox")
    [(notes,)] = vault.rows("SELECT count(*) FROM files WHERE kind = 'note'")
    ignored = ignored_files(vault.home)
    of_notes = [
        *find.link_findings(vault),
        *find.file_findings(vault),
        *find.numbered_twins(vault),
        *(orphan for orphan in find.orphans(vault) if orphan.path != wiki.rules_file and notes > 1),
        *find.drafts(vault),
    ]
    found = [finding for finding in of_notes if not ignored(finding.path)]
    found += [*_source_findings(vault, raw), *extra]
    if keeps_wiki:
        found += _wiki_findings(vault, wiki, inbox)
    pages = sum(not is_index_page(path) for path in vault.notes("wiki"))
    return Health(_parts(found, keeps_wiki), keeps_wiki, notes, pages, len(inbox), tuple(raw))


def _parts(findings: list[Finding], keeps_wiki: bool) -> tuple[Part, ...]:
    rules = {kind: rule for rule in _RULES for kind in rule.kinds}
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        in_index = keeps_wiki and (finding.kind, finding.path) == ("broken_link", "wiki/index.md")
        rule = rules.get("index_link" if in_index else finding.kind, _OTHER)
        groups.setdefault(rule.label, []).append(finding)
    parts = []
    for rule in (*_RULES, _OTHER):
        if group := groups.get(rule.label):
            points = rule.points(len(group)) if keeps_wiki or not rule.needs_wiki else 0
            critical = rule.can_be_critical and points >= _CRITICAL
            parts.append(Part(_(rule.label), tuple(group), points, critical))
    return tuple(sorted(parts, key=lambda part: -part.points))


def _source_findings(vault: Vault, raw: list[Source]) -> Iterator[Finding]:
    for source in raw:
        if source.state != "digested":
            yield Finding(f"raw_{source.state}", source.path)
        if source.state == "changed":
            citing = {link.path: link.line for link in reversed(vault.backlinks(source.path))}
            for page, line in sorted(citing.items()):
                if page.startswith(PAGE_FOLDERS) and not is_index_page(page):
                    yield Finding("stale_page", page, line, source.path)


def _wiki_findings(vault: Vault, wiki: WikiSettings, inbox: list[str]) -> Iterator[Finding]:
    for path in (wiki.rules_file, "raw/", "wiki/", "wiki/index.md", TRACKER):
        if not os.path.exists(vault.root / path):
            yield Finding("missing_structure", path)
    try:
        read_registry(vault)
    except BrokenRegistry as error:
        yield Finding("bad_registry", REGISTRY, 0, str(error))
    if (checks := past_checks(vault)) and not checks[-1].succeeded:
        yield Finding("failed_run", "outputs/maintenance/", 0, checks[-1].day.isoformat())
    if len(inbox) > _INBOX_ALLOWED:
        yield from (Finding("inbox", path) for path in inbox)
