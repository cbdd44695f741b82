"""The evidence that stands in the vault now, for health, calibration and the reader. It blocks."""

from collections.abc import Iterator
from functools import cache, lru_cache

from echoink_tui.knowledge.claims import ORIGINS, Claims, Shelf, holds_evidence
from echoink_tui.knowledge.library import Library
from echoink_tui.vault.findings import Finding
from echoink_tui.vault.index import LinkState
from echoink_tui.vault.links import split_target
from echoink_tui.vault.scan import UnreadableNote
from echoink_tui.vault.vault import Vault

_INTO_ORIGINS = " OR ".join(f"source.path GLOB '{folder}*'" for folder in ORIGINS)
_PAGES_REMEMBERED = 50_000


def shelf_of(vault: Vault, library: Library, origins: tuple[str, ...] = ORIGINS) -> Shelf:
    @cache
    def resolve(target: str, source: str) -> str | None:
        is_path = "#" in target and vault.rows("SELECT 1 FROM files WHERE path = ?", target)
        return target if is_path else vault.resolve(target, source)

    return Shelf(resolve, library.text, origins)


def claims_on(vault: Vault, shelf: Shelf, page: str) -> Claims:
    try:
        return Claims(page, vault.read_text(page), shelf)
    except UnreadableNote:
        return Claims(page, "", shelf)


def standing_evidence(vault: Vault, library: Library, source: str) -> set[str]:
    """The pages that hold a verified quote of substance from `source`."""
    shelf = shelf_of(vault, library)
    return {
        page
        for page in {link.path for link in vault.backlinks(source) if holds_evidence(link.path)}
        for citation in claims_on(vault, shelf, page).citations
        if (citation.source, citation.status) == (source, "verified")
    }


def cited_sources(vault: Vault) -> dict[str, set[str]]:
    """Every source that a page names, by a link or a bare path, with the pages that quote it."""
    shelf = shelf_of(vault, Library(vault))
    cited: dict[str, set[str]] = {}
    for page in filter(holds_evidence, vault.notes()):
        claims = claims_on(vault, shelf, page)
        for source in claims.linked_sources():
            cited.setdefault(source, set())
        for citation in claims.citations:
            if citation.status == "verified":
                cited.setdefault(citation.source, set()).add(page)
    return cited


def evidence_findings(vault: Vault) -> Iterator[Finding]:
    """Quotes that their source does not hold, uncited paragraphs, and sources that are gone."""
    # `state != 1` lets SQLite use the index of the links that lead nowhere.
    for page, line, target in vault.rows(
        "SELECT path, min(line), target FROM links JOIN files ON id = file WHERE state != 1 "
        "AND state = ? AND target GLOB 'raw/*' GROUP BY path, target ORDER BY path",
        LinkState.NO_FILE,
    ):
        if holds_evidence(page):
            yield Finding("stale_page", page, line, split_target(target)[0])
    shelf = shelf_of(vault, Library(vault))
    for page, stamp, source_stamps in vault.rows(
        "SELECT page.path, page.stamp, group_concat(DISTINCT source.stamp) FROM files AS source "
        "CROSS JOIN links ON destination = source.id CROSS JOIN files AS page ON page.id = file "
        f"WHERE {_INTO_ORIGINS} GROUP BY page.path ORDER BY page.path"
    ):
        if holds_evidence(page):
            known = _memo(str(vault.root), page, stamp, source_stamps)
            if not known:
                known.append(tuple(_page_findings(claims_on(vault, shelf, page))))
            yield from known[0]


@lru_cache(_PAGES_REMEMBERED)
def _memo(*_versions: object) -> list[tuple[Finding, ...]]:
    """A place for the findings on one version of a page and its sources."""
    return []


def _page_findings(claims: Claims) -> Iterator[Finding]:
    """A wiki that has never cited by quotes is not blamed for each of its paragraphs."""
    for citation in claims.citations:
        quote = citation.quote
        if citation.status == "not_found" and quote.is_certain and quote.is_block:
            yield Finding("bad_quote", claims.path, quote.line, citation.source)
    if any(
        citation.status == "verified" and citation.quote.is_block for citation in claims.citations
    ):
        yield from (Finding("uncited", claims.path, each.line) for each in claims.uncited())
