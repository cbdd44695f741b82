"""Records and confirmations, and what Memory V2 accepts as one. Times are Unix milliseconds."""

import re
import time
from dataclasses import dataclass
from math import inf
from typing import Any, Literal, NamedTuple

from echoink_tui.i18n import N_
from echoink_tui.protocol.json_object import Json

State = Literal["active", "superseded", "expired", "deleted"]

KINDS = {
    "current-state": N_("fact"),
    "preference": N_("preference"),
    "decision": N_("decision"),
    "constraint": N_("constraint"),
    "workflow-rule": N_("rule"),
    "lesson": N_("lesson"),
    "open-loop": N_("open loop"),
    "task-state": N_("task"),
}
LASTING_KINDS = ("preference", "decision", "constraint", "workflow-rule", "lesson")
STANDING_KINDS = ("preference", "constraint", "workflow-rule")
"""These apply whatever the question is."""
LONGEST_STATEMENT = 4_000

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_ENDINGS: dict[str, State] = {
    "deletedAt": "deleted",
    "supersededAt": "superseded",
    "expiredAt": "expired",
}


class Record(NamedTuple):
    id: str
    kind: str
    statement: str
    confidence: float
    source: str
    evidence: tuple[str, ...]
    updated_at: float
    ending: State
    expires_at: float

    @classmethod
    def of(cls, stored: Json) -> "Record":
        return cls(
            *(stored["id"], stored["kind"], stored["statement"], stored["confidence"]),
            *(stored["sourceRunId"], tuple(stored["evidenceRefs"]), stored.get("updatedAt", 0)),
            _ending(stored),
            stored.get("expiresAt", inf),
        )

    def state(self, at: float) -> State:
        return "expired" if self.ending == "active" and self.expires_at <= at else self.ending


@dataclass(frozen=True, slots=True)
class Confirmation:
    """A record that is not recalled until the user accepts it."""

    id: str
    candidate: Record
    reason: str
    conflicts: tuple[str, ...]

    @classmethod
    def of(cls, stored: Json) -> "Confirmation":
        candidate = Record.of(stored["candidate"] | {"updatedAt": stored["createdAt"]})
        return cls(stored["id"], candidate, stored["reason"], tuple(stored["conflictsWith"]))


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: str
    statement: str
    source: str
    evidence: tuple[str, ...] = ()
    confidence: float = 1.0
    sensitive: bool = False
    confirmed: bool = False
    """The user has said it in these words."""


def now() -> int:
    return int(time.time() * 1000)


def is_active(stored: Json, at: float) -> bool:
    return _ending(stored) == "active" and bool(stored.get("expiresAt", inf) > at)


def utf16_length(text: str) -> int:
    """The format counts as JavaScript does."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def is_valid_record(stored: Any, *, timed: bool = True) -> bool:
    return (
        isinstance(stored, dict)
        and _is_line(stored.get("id"), 240)
        and str(stored.get("kind")) in KINDS
        and stored.get("scope") == "vault"
        and _is_text(stored.get("statement"), LONGEST_STATEMENT)
        and _is_line(stored.get("sourceRunId"), 320)
        and _are_lines(stored.get("evidenceRefs"), 32)
        and _is_number(stored.get("confidence"))
        and stored["confidence"] <= 1
        and _is_number(stored.get("createdAt")) == _is_number(stored.get("updatedAt")) == timed
        and all(_is_number(stored[name]) for name in (*_ENDINGS, "expiresAt") if name in stored)
    )


def is_valid_confirmation(stored: Any) -> bool:
    return (
        isinstance(stored, dict)
        and _is_line(stored.get("id"), 260)
        and is_valid_record(stored.get("candidate"), timed=False)
        and _is_text(stored.get("reason"), 1_000)
        and _are_lines(stored.get("sourceEventIds"), 500)
        and _are_lines(stored.get("conflictsWith"), 500)
        and _is_number(stored.get("createdAt"))
    )


def _ending(stored: Json) -> State:
    for name, state in _ENDINGS.items():
        if name in stored:
            return state
    return "active"


def _is_text(value: Any, longest: int) -> bool:
    return (
        isinstance(value, str)
        and 0 < utf16_length(value) <= longest
        and (value.isprintable() or not _CONTROL.search(value))
    )


def _is_line(value: Any, longest: int) -> bool:
    return _is_text(value, longest) and "\n" not in value and "\r" not in value


def _are_lines(value: Any, most: int) -> bool:
    return isinstance(value, list) and len(value) <= most and all(_is_line(v, 320) for v in value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < inf
