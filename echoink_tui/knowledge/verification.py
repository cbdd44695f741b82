"""Checks an agent's edits before any of them reaches the vault. Everything here blocks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from echoink_tui.changes.text import as_text
from echoink_tui.knowledge.claims import LOG, ORIGINS, Claims, Shelf, holds_evidence
from echoink_tui.knowledge.extraction import is_image
from echoink_tui.knowledge.library import Library
from echoink_tui.knowledge.matching import without_markup
from echoink_tui.knowledge.problems import Problem
from echoink_tui.knowledge.remit import Remit
from echoink_tui.knowledge.staging import Edit
from echoink_tui.vault.layout import PAGE_FOLDERS
from echoink_tui.vault.names import fold, name_of
from echoink_tui.vault.note import parse_links, parse_note
from echoink_tui.vault.resolve import Resolver
from echoink_tui.vault.vault import Vault

_TWIN = re.compile(r"(.*\S) (?:\d+|\(\d+\))(\.md)", re.IGNORECASE)
_TOKEN = re.compile(r"[a-z0-9]+|[^\W_]")
_TYPED = re.compile(r"[a-z0-9]+|[^\s\x00-\x7f\ufeff]")
_STAMP = re.compile(r"^(?:updated|modified):.*", re.MULTILINE)
_UNSEEN = re.compile(r"%%.*?%%|<!--(?:(?!<!--).)*?-->", re.DOTALL)
_MAY_LOSE = 0.3
"""The share of a page's words that a rewrite may drop."""
_FEW_WORDS = 8


class Place(NamedTuple):
    path: str
    line: int


@dataclass
class Verdict:
    edits: list[Edit]
    """Those within the remit, sound or not."""
    problems: list[Problem] = field(default_factory=list)
    evidence: dict[str, set[str]] = field(default_factory=dict)
    """For each source, the pages on which the edits put a verified quote of substance."""
    pictured: dict[str, set[str]] = field(default_factory=dict)
    """For each image, the pages that now cite it."""
    quotes: int = 0
    """How many new quotes were found in their sources."""
    uncited: list[Place] = field(default_factory=list)
    moves: dict[str, str] = field(default_factory=dict)


class Outlook:
    """The vault as it would be with the edits."""

    def __init__(self, vault: Vault, library: Library, edits: Sequence[Edit], remit: Remit) -> None:
        self.vault = vault
        gone = {
            e.before: e.path for e in edits if e.after is None and e.path.startswith(remit.movable)
        }
        self.moves = {
            edit.path: gone.pop(edit.after)
            for edit in edits
            if edit.before is None and edit.path.startswith(remit.movable) and edit.after in gone
        }
        """The old path of each note that was moved, by its new one."""
        self._added = {edit.path for edit in edits if edit.before is None}
        self._removed = {edit.path for edit in edits if edit.after is None}
        self.files = (set(vault.files()) | self._added) - self._removed
        self._resolver = Resolver(self.files)
        self.shelf = Shelf(self.resolve, lambda path: library.text(self.moves.get(path, path)))

    def resolve(self, target: str, source: str) -> str | None:
        # A name with `#` in it can be cited only by its whole path.
        return target if target in self.files else self._resolver.resolve(target, source)


def verify(vault: Vault, library: Library, edits: Sequence[Edit], remit: Remit) -> Verdict:
    if not (edits or remit.required):
        return Verdict([])
    outlook = Outlook(vault, library, edits, remit)
    verdict = Verdict(list(edits), moves=outlook.moves)
    folded = {fold(path): path for path in outlook.files}
    for edit in edits:
        if edit.path in outlook.moves:
            verdict.problems += _links_left_behind(outlook, outlook.moves[edit.path])
        elif edit.after is not None:
            _verify_note(edit, outlook, remit, verdict)
            twin = _TWIN.fullmatch(edit.path) if edit.before is None else None
            if twin and (original := folded.get(fold(twin[1] + twin[2]))):
                verdict.problems.append(Problem("twin", edit.path, detail=original))
        elif edit.path not in outlook.moves.values():
            verdict.problems.append(Problem("deleted", edit.path))
    if remit.required and not any(e.path == remit.required and e.after for e in edits):
        verdict.problems.append(Problem("not_written", remit.required))
    return verdict


def _verify_note(edit: Edit, outlook: Outlook, remit: Remit, verdict: Verdict) -> None:
    path, before, after = edit.path, as_text(edit.before or b""), as_text(edit.after or b"")
    old, new = Claims(path, before, outlook.shelf), Claims(path, after, outlook.shelf)
    known = {citation.key for citation in old.citations}
    added = [citation for citation in new.citations if citation.key not in known]
    verdict.quotes += sum(citation.span is not None for citation in added)
    verdict.problems += [
        Problem(citation.status, path, citation.quote.line, citation.quote.text, citation.source)
        for citation in added
        if citation.is_false
    ]
    verdict.problems += _new_broken_links(path, before, after, outlook)
    verdict.problems += _losses(old, new, before, after, outlook, whole=path == remit.required)
    images = {source for source in new.linked_sources() if is_image(source)} & outlook.files
    quoted_images = {citation.source for citation in added if citation.status == "image"}
    for image in (images - old.linked_sources()) | quoted_images:
        verdict.pictured.setdefault(image, set()).add(path)
    proven = {
        c.source for c in new.citations if c.status == "verified" and c.source.startswith(ORIGINS)
    }
    stands = images or any(source.startswith(remit.origins) for source in proven)
    is_new = not old.is_prose() if holds_evidence(path) else edit.before is None and path != LOG
    if (
        path.startswith(PAGE_FOLDERS)
        and is_new
        and new.is_prose()
        and not (stands or remit.required)
    ):
        verdict.problems.append(Problem("no_evidence", path))
    if not holds_evidence(path):
        return
    # To take out what a changed source no longer says is also to digest it.
    outdated = {citation.source for citation in old.citations if citation.is_false}
    outdated -= {citation.source for citation in new.citations if citation.is_false}
    for source in proven & ({c.source for c in added if c.status == "verified"} | outdated):
        verdict.evidence.setdefault(outlook.moves.get(source, source), set()).add(path)
    written = {paragraph.text for paragraph in old.page.paragraphs}
    verdict.uncited += [Place(path, p.line) for p in new.uncited() if p.text not in written]


def _new_broken_links(path: str, before: str, after: str, outlook: Outlook) -> Iterator[Problem]:
    seen = {link.path for link in parse_links(before)}
    for link in parse_links(after):
        if link.path not in seen and not outlook.resolve(link.target, path):
            seen.add(link.path)
            yield Problem("broken_link", path, link.line, link.target)


def _links_left_behind(outlook: Outlook, old_path: str) -> Iterator[Problem]:
    for link in outlook.vault.backlinks(old_path):
        if not outlook.resolve(link.target, link.path):
            yield Problem("broken_link", link.path, link.line, link.target)


def _losses(
    old: Claims, new: Claims, before: str, after: str, outlook: Outlook, *, whole: bool
) -> Iterator[Problem]:
    """With `whole`, as for a note of the user's own, nothing at all may be lost."""
    path = old.path
    had = _words(before)
    for citation in old.citations:
        if citation.is_false and citation.quote.is_certain:
            had -= _words(
                "\n".join([citation.quote.text, *(p.text for p in old.claim_of(citation))])
            )
    lost, total = (had - _words(after)).total(), had.total()
    if whole and not lost:
        lost, total = (_typed(before) - _typed(after)).total(), _typed(before).total()
    is_most = lost > _MAY_LOSE * total and (lost > _FEW_WORDS or lost > total * (1 - _MAY_LOSE))
    if is_most or (whole and lost):
        yield Problem("gutted", path, detail=f"{max(1, round(100 * lost / total))}%")
        return
    sound = {citation.key for citation in old.citations if not citation.is_false}
    dropped = sound - {citation.key for citation in new.citations}
    refuted = {citation.source for citation in old.citations if citation.is_false}
    sources = ((old.linked_sources() - new.linked_sources()) & outlook.files) - refuted
    if len(dropped) - (len(new.citations) - len(sound - dropped)) > _MAY_LOSE * len(sound):
        sources |= {source for source, _quote in dropped}
    if sources:
        yield Problem("citations_lost", path, detail=", ".join(sorted(sources)))
    if path.startswith(PAGE_FOLDERS) and not holds_evidence(path):
        listed, still = (_destinations(path, text, outlook) for text in (before, after))
        if missing := listed - still:
            yield Problem("entries_lost", path, detail=", ".join(sorted(map(name_of, missing))))


def _destinations(path: str, text: str, outlook: Outlook) -> set[str]:
    targets = {link.path for link in parse_links(text)}
    return set(filter(None, (outlook.resolve(target, path) for target in targets)))


def _words(text: str) -> Counter[str]:
    """Of the text that a reader sees, so that hiding it in a comment counts as losing it."""
    body = _UNSEEN.sub("", parse_note(text).body)
    return Counter(_TOKEN.findall(without_markup(body).lower()))


def _typed(text: str) -> Counter[str]:
    """Also of properties, comments, addresses and emoji, apart from the time of the last change."""
    return Counter(_TYPED.findall(_STAMP.sub("", text.lower())))
