"""Sets each quote of a page against its source, and finds the paragraphs that cite nothing."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from echoink_tui.knowledge.extraction import is_image
from echoink_tui.knowledge.matching import SourceText, essence
from echoink_tui.knowledge.quotes import Page, Paragraph, Quote, read_page
from echoink_tui.vault.layout import PAGE_FOLDERS, is_index_page
from echoink_tui.vault.links import Span

ORIGINS = ("raw/", "inbox/", "outputs/")
"""The folders whose files a page can stand on."""

LOG = "wiki/log.md"

Status = Literal["verified", "slight", "not_found", "no_source", "image"]
"""`slight` is real but too short to be evidence; what `image` says, code cannot check."""

_WORDS_OF_A_CLAIM = 8
_WORDS_BESIDE_A_LINK = 25
_WORDS_OF_AN_INTRODUCTION = 20


@dataclass(frozen=True, slots=True)
class Citation:
    quote: Quote
    source: str
    """The file, or the target as written where there is none."""
    status: Status
    span: Span | None = None

    @property
    def key(self) -> tuple[str, str]:
        """The same however the quote is wrapped or marked up."""
        return self.source, essence(self.quote.text)

    @property
    def is_false(self) -> bool:
        return self.status in ("not_found", "no_source")


@dataclass(frozen=True)
class Shelf:
    """Where links lead and what the files say."""

    resolve: Callable[[str, str], str | None]
    text: Callable[[str], SourceText | None]
    origins: tuple[str, ...] = ORIGINS
    """Words in quotation marks are taken for a quote only beside a link into these."""


def holds_evidence(path: str) -> bool:
    """Whether a file is a page of the wiki, as opposed to its index or log."""
    return path.startswith(PAGE_FOLDERS) and not is_index_page(path) and path != LOG


class Claims:
    def __init__(self, path: str, text: str, shelf: Shelf) -> None:
        self.path = path
        self.page: Page = read_page(text)
        self._shelf = shelf
        self.citations = [found for quote in self.page.quotes for found in self._cite(quote)]

    def sources_of(self, paragraph: Paragraph) -> list[str]:
        found = (self._locate(target) for target in paragraph.targets)
        return [path for path in found if path.startswith(self._shelf.origins)]

    def linked_sources(self) -> set[str]:
        linked = {path for each in self.page.paragraphs for path in self.sources_of(each)}
        return linked | {c.source for c in self.citations if c.source.startswith(ORIGINS)}

    def is_prose(self) -> bool:
        """False for a list of links to other pages, with at most a line above it."""
        entries = [each for each in self.page.paragraphs if self._is_entry(each)]
        words = sum(each.words for each in self.page.paragraphs) - sum(e.words for e in entries)
        return bool(self.linked_sources()) or words > _WORDS_OF_AN_INTRODUCTION * bool(entries)

    def uncited(self) -> list[Paragraph]:
        """A paragraph is cited by its own link, or by a quote next to it under the same heading."""
        supported = {id(each) for found in self.citations for each in self.claim_of(found)}
        return [
            each
            for each in self.page.paragraphs
            if each.words >= _WORDS_OF_A_CLAIM
            and not (id(each) in supported or self.sources_of(each) or self._is_entry(each))
        ]

    def claim_of(self, citation: Citation) -> list[Paragraph]:
        """What a quote supports: the paragraph or list above it, or else the paragraph below."""
        paragraphs, breaks, line = self.page.paragraphs, self.page.breaks, citation.quote.line
        section = ([0, *breaks])[bisect_right(breaks, line)]
        end = start = bisect_right(paragraphs, line, key=lambda each: each.line)
        while start and paragraphs[start - 1].section == section:
            start -= 1
            if not (paragraphs[start].is_item and citation.quote.is_block):
                break
        if citation.quote.is_block and start < end - 1:
            earlier = [q.line for q in self.page.quotes if q.line < paragraphs[end - 1].line]
            start = max(
                start, bisect_right(paragraphs, max(earlier, default=0), key=lambda p: p.line)
            )
        return paragraphs[start:end] or [
            p for p in paragraphs[end : end + 1] if p.section == section
        ]

    def _is_entry(self, paragraph: Paragraph) -> bool:
        brief = paragraph.words <= _WORDS_BESIDE_A_LINK * (paragraph.text.count("\n") + 1)
        return brief and paragraph.leads_with_link and not self.sources_of(paragraph)

    def _locate(self, target: str) -> str:
        return self._shelf.resolve(target, self.path) or target.lstrip("./")

    def _cite(self, quote: Quote) -> list[Citation]:
        named = list(dict.fromkeys(map(self._locate, quote.targets)))
        sources = [path for path in named if path.startswith(self._shelf.origins)]
        chosen = (sources or named[:1]) if quote.is_block else sources[:1]
        return [self._check(quote, source) for source in chosen if essence(quote.text)]

    def _check(self, quote: Quote, source: str) -> Citation:
        if is_image(source) and self._shelf.resolve(source, ""):
            return Citation(quote, source, "image")
        if (text := self._shelf.text(source)) is None:
            return Citation(quote, source, "no_source")
        if (span := text.find(quote.text)) is None:
            return Citation(quote, source, "not_found")
        return Citation(quote, source, "verified" if text.has_substance(span) else "slight", span)
