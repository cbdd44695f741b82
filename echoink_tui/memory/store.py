"""The memory of one vault: the ways that it changes. Everything blocks."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.memory import statements
from echoink_tui.memory.files import Index, changing
from echoink_tui.memory.origins import BY_HAND
from echoink_tui.memory.reading import MemoryReader
from echoink_tui.memory.records import LASTING_KINDS, Proposal, Record, is_active
from echoink_tui.protocol.json_object import Json

_ERASED = "(deleted)"


@dataclass(frozen=True, slots=True)
class Admission:
    record: Record
    outcome: Literal["added", "waiting", "known"]

    def message(self) -> str:
        said = {
            "added": _("Remembered: {text}"),
            "known": _("Already remembered: {text}"),
            "waiting": _("Waiting for you to confirm it in /memory: {text}"),
        }
        return said[self.outcome].format(text=self.record.statement)


class MemoryStore(MemoryReader):
    def remember(self, text: str, kind: str = "", source: str = BY_HAND) -> Admission:
        """Keep the user's own words. Only a conflict makes them wait."""
        suggested, statement = statements.classified(statements.cleaned(text))
        proposal = Proposal(kind or suggested, statement, source, confirmed=True)
        with self._changing() as index:
            return admit(index, proposal)

    def propose(self, proposals: Sequence[Proposal]) -> list[Admission]:
        """A model's suggestions, except those that the user has deleted before."""
        with self._changing() as index:
            gone = deleted_digests(index)
            return [
                admit(index, p) for p in proposals if statements.digest(p.statement) not in gone
            ]

    def accept(self, record_id: str, *, keep_both: bool = False) -> Record:
        """Activate a waiting record, in place of those that it contradicts unless `keep_both`."""
        with self._changing() as index:
            waiting = _take_confirmation(index, record_id)
            stored = waiting["candidate"] | {"createdAt": index.at, "updatedAt": index.at}
            if any(other["id"] == record_id for other in index.memories):
                stored["id"] = _new_id()
            conflicts = {*waiting["conflictsWith"], *_conflicts(index, stored)}
            for other in [] if keep_both else index.memories:
                if other["id"] in conflicts and is_active(other, index.at):
                    other |= {"supersededAt": index.at, "updatedAt": index.at}
                    other["supersededReason"] = f"Replaced by {stored['id']}"
            index.memories.append(stored)
            index.note("confirmed", memoryId=stored["id"])
            return Record.of(stored)

    def edit(self, record_id: str, text: str, kind: str = "") -> Record:
        with self._changing() as index:
            stored = _find(index, record_id)
            stored |= {"statement": statements.cleaned(text), "kind": kind or stored["kind"]}
            if "updatedAt" in stored:
                stored["updatedAt"] = index.at
            for waiting in index.confirmations:
                if waiting["candidate"] is stored:
                    waiting["conflictsWith"] = _conflicts(index, stored)
            index.note("edited", memoryId=record_id)
            return Record.of(stored)

    def delete(self, record_id: str) -> Record:
        """The record stays, as the format wants, but its words are erased. Also dismisses."""
        with self._changing() as index:
            stored = _find(index, record_id)
            record = Record.of(stored)
            if "createdAt" not in stored:
                _take_confirmation(index, record_id)
                stored |= {"id": _new_id(), "createdAt": index.at}
                index.memories.append(stored)
            stored |= {"statementDigest": statements.digest(record.statement), "statement": _ERASED}
            stored |= {"deletedAt": index.at, "updatedAt": index.at}
            stored["deletedReason"] = "Deleted by the user"
            index.note("deleted", memoryId=stored["id"])
            return record

    @contextmanager
    def _changing(self) -> Iterator[Index]:
        with changing(self.home) as index:
            yield index
        if index.written:
            self.take_in(index)


def new_record(proposal: Proposal) -> Json:
    return {
        "id": _new_id(),
        "kind": proposal.kind,
        "scope": "vault",
        "statement": proposal.statement,
        "evidenceRefs": list(proposal.evidence),
        "sourceRunId": proposal.source,
        "confidence": proposal.confidence,
    }


def deleted_digests(index: Index) -> set[str]:
    return {
        str(stored.get("statementDigest") or statements.digest(stored["statement"]))
        for stored in index.memories
        if "deletedAt" in stored
    }


def admit(index: Index, proposal: Proposal) -> Admission:
    stored, words = new_record(proposal), statements.normalised(proposal.statement)
    for other in index.memories:
        if statements.normalised(other["statement"]) == words and is_active(other, index.at):
            return Admission(Record.of(other), "known")
    conflicts = _conflicts(index, stored)
    reason = _reason_to_wait(proposal, conflicts)
    for candidate in [waiting["candidate"] for waiting in index.confirmations]:
        if statements.normalised(candidate["statement"]) == words:
            if reason:
                return Admission(Record.of(candidate), "waiting")
            _take_confirmation(index, candidate["id"])
    index.note("proposed" if reason else "added", memoryId=stored["id"], runId=proposal.source)
    if not reason:
        index.memories.append(stored | {"createdAt": index.at, "updatedAt": index.at})
        return Admission(Record.of(index.memories[-1]), "added")
    index.confirmations.append(
        {
            "id": f"confirmation:{stored['id']}",
            "candidate": stored,
            "sourceEventIds": [index.events[-1]["eventId"]],
            "reason": reason,
            "conflictsWith": conflicts,
            "createdAt": index.at,
        }
    )
    return Admission(Record.of(stored), "waiting")


def _reason_to_wait(proposal: Proposal, conflicts: Sequence[str]) -> str:
    """Stored in English, and translated when shown."""
    if conflicts:
        return N_("It contradicts an earlier record.")
    if proposal.sensitive:
        return N_("It may be sensitive.")
    if proposal.kind in LASTING_KINDS and not proposal.confirmed:
        return N_("It would guide later turns, and these are not your own words.")
    return ""


def _conflicts(index: Index, stored: Json) -> list[str]:
    about = statements.subject(stored["statement"])
    return [
        other["id"]
        for other in (index.memories if about else [])
        if other["kind"] == stored["kind"]
        and is_active(other, index.at)
        and statements.subject(other["statement"]) == about
    ][:500]


def _find(index: Index, record_id: str) -> Json:
    for stored in [*(waiting["candidate"] for waiting in index.confirmations), *index.memories]:
        if stored["id"] == record_id and "deletedAt" not in stored:
            found: Json = stored
            return found
    raise EchoInkError(
        _("There is no memory {id}.").format(id=record_id), _("`echoink memory list` shows them.")
    )


def _take_confirmation(index: Index, record_id: str) -> Json:
    for position, waiting in enumerate(index.confirmations):
        if waiting["candidate"]["id"] == record_id:
            return index.confirmations.pop(position)
    raise EchoInkError(
        _("No memory {id} is waiting.").format(id=record_id), _("`echoink memory list` shows them.")
    )


def _new_id() -> str:
    return f"memory-{os.urandom(8).hex()}"
