"""What verification can hold against a run, as the user and the agent are told it."""

from dataclasses import dataclass

from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line

_MESSAGES = {
    "source_touched": N_("Sources are read-only, but this one was written or deleted."),
    "protected": N_("This file is protected, but it was written or deleted."),
    "outside": N_("This is outside what the command may write: {detail}."),
    "not_a_note": N_("Only plain Markdown notes in UTF-8 may be written."),
    "name_taken": N_("That name is taken by a note that this run cannot see."),
    "deleted": N_("The page was deleted."),
    "gutted": N_("The page lost {detail} of its text."),
    "citations_lost": N_("The page lost its citations of {detail}."),
    "entries_lost": N_("The index lost its entries for {detail}."),
    "twin": N_("This is a numbered copy of {detail}. Add to that page instead."),
    "broken_link": N_("The new link to {detail} leads nowhere."),
    "not_found": N_("This quote is not in {source}: “{detail}”"),
    "no_source": N_("This quote is attributed to {source}, which cannot be read: “{detail}”"),
    "no_evidence": N_("The new page has no quote of at least five words from a source."),
    "not_written": N_("The note was not written."),
    "conflict": N_("You changed the same lines meanwhile."),
}
_SHOWN = 160


@dataclass(frozen=True, slots=True)
class Problem:
    kind: str
    path: str
    line: int = 0
    detail: str = ""
    source: str = ""

    @property
    def place(self) -> str:
        return one_line(f"{self.path}:{self.line}" if self.line else self.path)

    def message(self, *, for_agent: bool = False) -> str:
        detail = one_line(self.detail)
        detail = detail if len(detail) <= _SHOWN else detail[:_SHOWN] + "…"
        template = _MESSAGES[self.kind]
        return (template if for_agent else _(template)).format(detail=detail, source=self.source)
