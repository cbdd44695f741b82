"""Asks a model what is worth keeping of a turn, and checks what it says."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.memory import statements
from echoink_tui.memory.cues import cued
from echoink_tui.memory.records import KINDS, Proposal, Record
from echoink_tui.memory.scraps import json_objects
from echoink_tui.protocol.requests import Attachment
from echoink_tui.protocol.turn import Turn
from echoink_tui.store.redaction import redacted

KNOWN_SHOWN = 64
_MOST_PROPOSALS = 8
_TURN_CHARACTERS = 12_000

REQUEST = f"""\
Propose memory records from the quoted turn. Keep only what will still matter in later \
conversations: what the user asked to have remembered, or the lasting result of a maintenance run. \
Leave out what the known records already say. Write each record as one short statement that stands \
alone, in the user's language, and in the user's own words where they do. To change a known \
record, use its kind and begin with its subject.

Reply with JSON only: {{"records": [{{"kind": "...", "statement": "...", "confidence": 0.9, \
"sensitive": false}}]}}. The list may be empty. The kinds are {", ".join(KINDS)}. Set "sensitive" \
for health, money, identity numbers, and private matters of other people."""


def evidence_for_model(turn: Turn, known: Sequence[Record]) -> list[Attachment]:
    texts = {
        "known records": "\n".join(f"- ({r.kind}) {r.statement[:300]}" for r in known),
        "the user's message": turn.request.text,
        "the answer": turn.answer,
    }
    return [
        Attachment("reference", label, redacted(text[: 2 * _TURN_CHARACTERS])[:_TURN_CHARACTERS])
        for label, text in texts.items()
        if text
    ]


def from_reply(reply: str, turn: Turn, source: str) -> list[Proposal]:
    for found in json_objects(reply, "records"):
        if isinstance(entries := found.get("records"), list):
            return list(_checked(entries[:_MOST_PROPOSALS], turn, source))
    raise EchoInkError(
        _("The utility model's reply held no list of records."),
        _("Sync again in /memory, or use /remember."),
    )


def from_cues(turn: Turn, source: str) -> list[Proposal]:
    """For an agent that has no utility model: the user's words as they are."""
    said = map(statements.classified, cued(turn.request.text)[:_MOST_PROPOSALS])
    entries = [{"kind": kind, "statement": words, "confidence": 1} for kind, words in said]
    return list(_checked(entries, turn, source))


def _checked(entries: Sequence[Any], turn: Turn, source: str) -> Iterator[Proposal]:
    message = statements.normalised(turn.request.text)
    evidence = tuple(f"file:{file.path}" for file in turn.files if _fits(file.path))[:32]
    for entry in entries:
        match entry:
            case {"kind": str(kind), "statement": str(text)} if kind in KINDS:
                confidence = entry.get("confidence")
                if type(confidence) not in (int, float) or not 0 <= confidence <= 1:
                    confidence = 0.5
                with suppress(EchoInkError):  # empty, or too long
                    text = statements.cleaned(text)
                    sensitive = bool(entry.get("sensitive")) or statements.is_sensitive(text)
                    own_words = statements.normalised(text) in message
                    yield Proposal(kind, text, source, evidence, confidence, sensitive, own_words)


def _fits(path: str) -> bool:
    return len(path) < 150 and path.isprintable()
