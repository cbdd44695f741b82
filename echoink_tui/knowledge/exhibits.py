"""What a run wrote, as claims set beside the passages that they stand on. It blocks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from echoink_tui.changes.history import History
from echoink_tui.changes.text import as_text
from echoink_tui.knowledge.claims import Citation, Claims, Shelf, Status, holds_evidence
from echoink_tui.knowledge.evidence import claims_on, shelf_of
from echoink_tui.knowledge.extraction import is_image
from echoink_tui.knowledge.library import Library
from echoink_tui.knowledge.matching import BLANK, SourceText
from echoink_tui.knowledge.problems import Problem
from echoink_tui.knowledge.remit import Remit
from echoink_tui.knowledge.staging import Edit
from echoink_tui.knowledge.verification import Outlook
from echoink_tui.vault.links import Span
from echoink_tui.vault.prose import strip_markup
from echoink_tui.vault.vault import Vault

_CONTEXT = 140
_SEARCHED_FOR_A_LIKENESS = 500_000
_LIKENESS = 60


@dataclass(frozen=True)
class Passage:
    before: str
    words: str
    after: str
    line: int


@dataclass(frozen=True)
class Exhibit:
    status: Status | Literal["linked", "uncited"]
    line: int
    claim: str
    quote: str = ""
    source: str = ""
    passage: Passage | None = None
    """For a quote that was not found, the one most like it."""


@dataclass(frozen=True)
class FileUnderReview:
    path: str
    edit: Edit | None
    """None where the edit was beyond the command's remit, and was not kept."""
    exhibits: Sequence[Exhibit] = ()
    problems: Sequence[Problem] = ()


def files_under_review(
    vault: Vault, edits: Sequence[Edit], remit: Remit, problems: Sequence[Problem] = ()
) -> list[FileUnderReview]:
    """Those with a problem come first."""
    shelf = Outlook(vault, Library(vault), edits, remit).shelf
    files = {e.path: FileUnderReview(e.path, e, _exhibits(e, shelf)) for e in edits}
    for problem in problems:
        file = files.get(problem.path, FileUnderReview(problem.path, None))
        files[problem.path] = replace(file, problems=(*file.problems, problem))
    return sorted(files.values(), key=lambda file: (not file.problems, not file.edit, file.path))


def committed_pages(history: History, turn: str) -> list[Edit]:
    """What a turn did to the wiki's pages, unless it has been undone."""
    record = history.ledger.get(turn)
    return [
        Edit(c.path, c.before and history.contents.read(c.before), history.contents.read(c.after))
        for c in (record.files if record and not record.is_undone else ())
        if holds_evidence(c.path) and c.after and c.after.is_file and c.is_undoable
    ]


def cited_passage(vault: Vault, page: str, line: int, source: str) -> Passage | None:
    """The passage behind the link to `source` in the block that starts on that line of a page."""
    shelf = shelf_of(vault, Library(vault))
    citations = [c for c in claims_on(vault, shelf, page).citations if c.source == source]
    found = next((c for c in citations if c.quote.line - 1 <= line <= c.quote.last_line), None)
    return _passage_for(found, shelf) if found else None


def _exhibits(edit: Edit, shelf: Shelf) -> list[Exhibit]:
    old, new = (
        Claims(edit.path, as_text(data or b""), shelf) for data in (edit.before, edit.after)
    )
    known = {citation.key for citation in old.citations}
    written = {paragraph.text for paragraph in old.page.paragraphs}
    found: list[Exhibit] = []
    shown: set[int] = set()
    for citation in new.citations:
        claim = [paragraph for paragraph in new.claim_of(citation) if paragraph.line not in shown]
        shown.update(paragraph.line for paragraph in claim)
        if citation.key not in known or any(each.text not in written for each in claim):
            words = "\n".join(strip_markup(paragraph.text) for paragraph in claim)
            quote, passage = strip_markup(citation.quote.text), _passage_for(citation, shelf)
            found.append(
                Exhibit(
                    citation.status, citation.quote.line, words, quote, citation.source, passage
                )
            )
    uncited = {paragraph.line for paragraph in new.uncited()}
    for paragraph in new.page.paragraphs if holds_evidence(edit.path) else ():
        source = next(iter(new.sources_of(paragraph)), "")
        if paragraph.text in written or paragraph.line in shown:
            continue
        exhibit = Exhibit("uncited", paragraph.line, strip_markup(paragraph.text), source=source)
        if source:
            found.append(replace(exhibit, status="image" if is_image(source) else "linked"))
        elif paragraph.line in uncited:
            found.append(exhibit)
    return sorted(found, key=lambda exhibit: exhibit.line)


def _passage_for(citation: Citation, shelf: Shelf) -> Passage | None:
    source = shelf.text(citation.source)
    span = citation.span or (source and _likest(source, citation.quote.text))
    if not (source and span):
        return None
    text, (start, end) = source.bare, span
    before = text[max(0, start - _CONTEXT) : start].rpartition("\n\n")
    after = text[end : end + _CONTEXT].partition("\n\n")
    opening = before[2] if before[1] or start <= _CONTEXT else "…" + before[2].split(" ", 1)[-1]
    is_whole = after[1] or end + _CONTEXT >= len(text)
    closing = after[0] if is_whole else after[0].rsplit(" ", 1)[0] + "…"
    opening, words, closing = (p.replace(BLANK, "") for p in (opening, text[start:end], closing))
    return Passage(opening, words, closing, source.line_of(start))


def _likest(source: SourceText, quote: str) -> Span | None:
    from rapidfuzz.fuzz import partial_ratio_alignment

    text = source.text[:_SEARCHED_FOR_A_LIKENESS]
    found = partial_ratio_alignment(quote[:_CONTEXT], text, score_cutoff=_LIKENESS)
    if not found:
        return None
    words = (
        word.span() for word in re.finditer(r"[A-Za-z0-9]+", text[: found.dest_end + _CONTEXT])
    )
    edges = [e for a, b in words if a < found.dest_end and b > found.dest_start for e in (a, b)]
    return min([found.dest_start, *edges]), max([found.dest_end, *edges])
