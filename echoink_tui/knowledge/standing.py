"""Each source as done, pending, changed or failed, with the reason. It blocks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from echoink_tui.i18n import N_, _
from echoink_tui.knowledge.attempts import Attempt, Attempts
from echoink_tui.knowledge.held import HeldRuns
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.sources import Source

State = Literal["failed", "held", "changed", "pending", "done"]
STATES: dict[State, str] = {
    "failed": N_("failed"),
    "held": N_("in review"),
    "changed": N_("changed"),
    "pending": N_("pending"),
    "done": N_("done"),
}
"""The most pressing first."""
_REASONS = {
    "failed": N_("Its last digest failed."),
    "changed": N_("Changed since it was digested."),
    "calibration": N_("May have been digested, but nothing proves it. Run /calibrate raw."),
}


@dataclass(frozen=True)
class Standing:
    path: str
    state: State
    reason: str = ""
    turn: str = ""
    """The turn that holds its pages for review."""


def standings(home: VaultHome, sources: Iterable[Source]) -> list[Standing]:
    attempts = Attempts(home).read()
    held = {part.path: run.origin.turn for run in HeldRuns(home).all()[::-1] for part in run.parts}
    found = [_standing(s, attempts.get(s.path, Attempt()), held.get(s.path, "")) for s in sources]
    return sorted(found, key=lambda standing: [*STATES].index(standing.state))


def _standing(source: Source, attempt: Attempt, turn: str) -> Standing:
    path = source.path
    if source.state == "digested":
        same = _("It has the same content as {path}.").format(path=source.same_as)
        return Standing(path, "done", same if source.same_as else "")
    if turn:
        return Standing(path, "held", _("Turn {turn} holds its pages.").format(turn=turn), turn)
    if attempt.at < source.modified:  # the file has been replaced since
        attempt = Attempt()
    reason = attempt.reason or _(_REASONS.get(source.state, ""))
    if attempt.failed or source.state == "failed":
        return Standing(path, "failed", reason)
    return Standing(path, "changed" if source.state == "changed" else "pending", reason)
