"""The account of a run, as the channel shows it and the vault keeps it. Code writes it."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from echoink_tui.i18n import _, ngettext
from echoink_tui.knowledge.problems import Problem
from echoink_tui.knowledge.spelling import LISTED, as_code, as_link, link_to, listing
from echoink_tui.knowledge.verification import Place
from echoink_tui.plaintext import literal
from echoink_tui.vault.vault import Vault

FOLDER = "outputs/maintenance"

Spelling = Callable[[str], str]
"""How a path is written."""


@dataclass(frozen=True)
class Result:
    state: Literal["digested", "begun", "pending", "failed", "held"]
    pages: tuple[str, ...] = ()
    reason: str = ""


@dataclass
class Report:
    command: str
    results: dict[str, Result] = field(default_factory=dict)
    pages: set[str] = field(default_factory=set)
    quotes: int = 0
    uncited: list[Place] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Whole sentences, in Markdown."""
    path: str = ""
    """Where it is kept, from its first commit on."""

    def count(self, *states: str) -> int:
        return sum(result.state in states for result in self.results.values())

    def as_answer(self) -> str:
        lines = [*self._body(as_link, LISTED)]
        if self.path:
            lines += [_("Report: {link}").format(link=as_link(self.path))]
        return "\n".join(lines).strip()

    def as_note(self) -> str:
        """Paths are not links here, so that a report keeps no page from being an orphan."""
        title = _("Maintenance report, {day}").format(day=datetime.now().date())
        head = ["---", "type: maintenance-report", "status: completed", f"command: {self.command}"]
        return "\n".join([*head, "---", f"# {title}", "", *self._body(as_code, None)])

    def _body(self, spell: Spelling, most: int | None) -> Iterator[str]:
        if self.pages or self.count("digested"):
            yield from (self._verdict(), "")
        sections = (
            (_("Digested"), ("digested",)),
            (_("Held for review"), ("held",)),
            (_("Not digested"), ("begun", "pending", "failed")),
        )
        for title, states in sections:
            chosen = [(path, r) for path, r in self.results.items() if r.state in states]
            yield from listing(title, [_row(path, r, spell) for path, r in chosen], most)
        places = [
            _("{page}, line {line}").format(page=spell(path), line=line)
            for path, line in self.uncited
        ]
        yield from listing(_("Paragraphs with no citation, to review"), places, most)
        for remark in self.remarks:
            yield from (remark, "")

    def _verdict(self) -> str:
        sources, pages, quotes = self.count("digested"), len(self.pages), self.quotes
        return " ".join(
            [
                ngettext("Digested {n} source.", "Digested {n} sources.", sources).format(
                    n=sources
                ),
                ngettext("Wrote {n} page.", "Wrote {n} pages.", pages).format(n=pages),
                ngettext("Verified {n} quote.", "Verified {n} quotes.", quotes).format(n=quotes),
            ]
        )


def problem_rows(problems: Sequence[Problem]) -> list[str]:
    return [f"{as_code(problem.place)} {literal(problem.message())}" for problem in problems]


def free_report_path(vault: Vault, kind: str) -> str:
    """Each run keeps its own report: a later one on the same day gets the time too."""
    now = datetime.now()
    stem = f"{FOLDER}/kb-{kind}-{now:%Y-%m-%d}"
    names = (stem, f"{stem}-{now:%H%M%S}", f"{stem}-{now:%H%M%S-%f}")
    return next(f"{n}.md" for n in names if not os.path.lexists(vault.root / f"{n}.md"))


def _row(path: str, result: Result, spell: Spelling) -> str:
    pages = " → " + ", ".join(map(spell, result.pages)) if result.pages else ""
    source = link_to(path) if spell is as_link else spell(path)
    return source + pages + (f" — {literal(result.reason)}" if result.reason else "")
