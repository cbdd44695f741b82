"""Which sources a run takes, in which order, and from where in their text. It all blocks."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from echoink_tui.i18n import _
from echoink_tui.knowledge.attempts import Attempt, Attempts
from echoink_tui.knowledge.claims import holds_evidence
from echoink_tui.knowledge.extraction import UnreadableSource, is_image
from echoink_tui.knowledge.held import HeldRuns
from echoink_tui.knowledge.library import Document, Edition, Library
from echoink_tui.knowledge.parts import Part, cut
from echoink_tui.knowledge.remit import is_within
from echoink_tui.knowledge.report import FOLDER, Result
from echoink_tui.knowledge.rules import Rules
from echoink_tui.vault.layout import REPORT, is_index_page
from echoink_tui.vault.sources import Source, read_registry, sources
from echoink_tui.vault.vault import Vault

_NEWEST = 20
_OUR_OUTPUTS = (FOLDER, "outputs/reviews", "outputs/obsidian-weekly-review")


@dataclass
class Agenda:
    vault: Vault
    library: Library
    rules: Rules
    command: str
    paths: list[str] = field(default_factory=list)
    forced: set[str] = field(default_factory=set)
    """Those that are taken even if they are digested."""
    skipped: dict[str, Result] = field(default_factory=dict)
    copies: list[tuple[Edition, str]] = field(default_factory=list)
    private: int = 0
    """How many have an excluded tag. They are not named, since agents can read reports."""
    left_over: int = 0
    """How many did not fit under the cap."""

    def __post_init__(self) -> None:
        self.folder = self.command if self.command in ("inbox", "outputs") else "raw"
        read_registry(self.vault)  # a broken one stops the run before any agent starts
        self._attempts = Attempts(self.vault.home).read()
        self._sources = {s.path: s for s in sources(self.vault)} if self.folder == "raw" else {}

    def candidates(self) -> list[str]:
        if self.folder == "raw":
            return [*self._sources]
        notes = self.vault.notes(self.folder)
        return [p for p in notes if not (is_index_page(p) or REPORT.fullmatch(p))]

    def choose(self, named: list[str], agent: str, most: int) -> None:
        self.paths = named or self._due()
        self._leave_out_private()
        if named or self.command == "reingest":
            self.forced = set(self.paths)
        if not named:
            self._leave_to_review(agent)
            self._note_copies()
        self.paths.sort(key=self._rank)
        if most:
            self.paths, self.left_over = self.paths[:most], max(0, len(self.paths) - most)

    def parts(self, size: int) -> Iterator[tuple[Part, str]]:
        """Reads each source only when its turn comes."""
        first_with: dict[str, str] = {}
        unreadable: dict[str, str] = {}
        for path in self.paths:
            try:
                document = self.library.open(path)
            except UnreadableSource as error:
                unreadable[path] = str(error)
                continue
            self.give_up(unreadable)
            unreadable = {}
            original = first_with.setdefault(document.edition.fingerprint, path)
            if original != path and self.folder == "raw":
                self.copies.append((document.edition, original))
            elif (done := self._done(document)) < len(document.text.text) or is_image(path):
                yield from cut(document, size, done)
        self.give_up(unreadable)

    def give_up(self, reasons: Mapping[str, str], *, failed: bool = True) -> None:
        """`reasons` are by path."""
        if not reasons:
            return
        attempts = Attempts(self.vault.home)
        known, changes = attempts.read(), {}
        for path, reason in reasons.items():
            self.skipped[path] = Result("failed" if failed else "pending", (), reason)
            changes[path] = replace(
                known.get(path, Attempt()), reason=reason, failed=failed, at=time.time()
            )
        attempts.update(changes)

    def is_news(self, path: str) -> bool:
        """Whether a source that was given up was asked for, or had not failed so before."""
        return (
            path in self.forced
            or self._attempts.get(path, Attempt()).reason != self.skipped[path].reason
        )

    def citing(self, path: str) -> set[str]:
        return {link.path for link in self.vault.backlinks(path) if holds_evidence(link.path)}

    def is_digested(self, path: str) -> bool:
        return path in self._sources and self._sources[path].state == "digested"

    def _due(self) -> list[str]:
        closed = (*self.rules.ignored, *_OUR_OUTPUTS)
        wanted = [path for path in self.candidates() if not is_within(path, closed)]
        if self.folder != "raw":
            return [p for p in wanted if p in self._attempts or not self.citing(p)]
        known: list[Source] = [self._sources[path] for path in wanted]
        if self.command != "reingest":
            return [source.path for source in known if source.state != "digested"]
        newest = sorted(known, key=lambda source: -source.modified)[:_NEWEST]
        return [source.path for source in [s for s in known if s.state == "changed"] or newest]

    def _leave_out_private(self) -> None:
        private = {path for path in self.paths if self.library.is_private(path)}
        attempt = Attempt(
            reason=_("It has an excluded tag, so no agent may read it."), at=time.time()
        )
        Attempts(self.vault.home).update({p: attempt for p in private if p in self._sources})
        self.paths, self.private = [p for p in self.paths if p not in private], len(private)

    def _leave_to_review(self, agent: str) -> None:
        for held in HeldRuns(self.vault.home).all():
            if not held.problems and held.origin.agent == agent:
                reason = _("Turn {turn} made its pages.").format(turn=held.origin.turn)
                waiting = {part.path for part in held.parts}.intersection(self.paths)
                self.skipped |= dict.fromkeys(sorted(waiting), Result("held", (), reason))
        self.paths = [path for path in self.paths if path not in self.skipped]

    def _note_copies(self) -> None:
        for source in self._sources.values():
            if source.same_as:
                edition = Edition(
                    source.path, source.fingerprint, source.size, source.modified * 1000
                )
                self.copies.append((edition, source.same_as))

    def _rank(self, path: str) -> tuple[bool, float, bool]:
        """What has failed before goes last, so that it cannot use up every run's cap. So does
        what the wiki links to already without a quote, as one that was kept by other means does."""
        attempt = self._attempts.get(path, Attempt())
        is_begun = bool(attempt.done and not attempt.failed)
        is_linked = (
            path in self._sources and self._sources[path].state != "changed" and self.citing(path)
        )
        return is_image(path), 0 if is_begun else attempt.at, bool(is_linked) and not is_begun

    def _done(self, document: Document) -> int:
        """An earlier run's progress counts while the source is the same and its pages stand."""
        path = document.edition.path
        attempt = self._attempts.get(path, Attempt())
        if attempt.fingerprint != document.edition.fingerprint:
            return 0
        if attempt.done >= len(document.text.text) and path in self.forced:
            return 0
        return attempt.done if self.citing(path).issuperset(attempt.pages) else 0
