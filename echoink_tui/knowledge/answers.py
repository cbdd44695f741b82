"""Checks the links and quotes of an agent's answer, and marks those that fail. It blocks."""

from dataclasses import dataclass

from echoink_tui.i18n import _, ngettext
from echoink_tui.knowledge.claims import Claims
from echoink_tui.knowledge.evidence import shelf_of
from echoink_tui.knowledge.library import Library
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.note import parse_links
from echoink_tui.vault.vault import Vault


@dataclass(frozen=True)
class CheckedAnswer:
    text: str
    verified: int
    failures: int

    @property
    def verdict(self) -> str:
        good = ngettext("{n} quote verified.", "{n} quotes verified.", self.verified)
        bad = ngettext(
            "{n} quote or link failed the check, and is marked with ⚠.",
            "{n} quotes or links failed the check, and are marked with ⚠.",
            self.failures,
        )
        counted = ((good, self.verified), (bad, self.failures))
        return " ".join(text.format(n=count) for text, count in counted if count)


def check_answer(vault: Vault, privacy: PrivacySettings, answer: str) -> CheckedAnswer:
    library = Library(vault, privacy)
    shelf = shelf_of(vault, library, origins=("",))
    marks: set[tuple[int, str]] = set()
    for link in parse_links(answer):
        target = link.path.removeprefix(f"{vault.root}/").rsplit(":", 1)[0]
        if link.path and not (shelf.resolve(link.path, "") or shelf.resolve(target, "")):
            marks.add((link.span[1], _("no such note")))
    ends = [0]
    for line in answer.split("\n"):
        ends.append(ends[-1] + len(line) + 1)
    citations = Claims("", answer, shelf).citations
    for citation in citations:
        if citation.is_false:
            unreadable = citation.status == "no_source"
            why = (
                _("this quote cannot be checked")
                if unreadable
                else _("this quote is not in that note")
            )
            marks.add((ends[citation.quote.last_line] - 1, why))
    for at, why in sorted(marks, reverse=True):
        answer = f"{answer[:at]} **⚠ {why}**{answer[at:]}"
    return CheckedAnswer(answer, sum(c.span is not None for c in citations), len(marks))
