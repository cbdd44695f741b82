"""Everything that can happen in a turn. `TurnStarted` comes first, `TurnEnded` last, each once."""

from dataclasses import dataclass
from typing import Literal

from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.steps import (
    Approval,
    Decision,
    FileChange,
    PlanEntry,
    Question,
    ToolCall,
    Usage,
)

Outcome = Literal["completed", "failed", "cancelled", "held"]


@dataclass(frozen=True, slots=True)
class TurnStarted:
    request: TurnRequest
    at: float


@dataclass(frozen=True, slots=True)
class TextArrived:
    text: str


@dataclass(frozen=True, slots=True)
class AnswerReplaced:
    """Code has checked the answer and marked it up, or has put its own report in its place."""

    text: str


@dataclass(frozen=True, slots=True)
class ThoughtArrived:
    text: str


@dataclass(frozen=True, slots=True)
class ToolUpdated:
    """Carries the whole call, and replaces an earlier one with the same id."""

    call: ToolCall


@dataclass(frozen=True, slots=True)
class PlanUpdated:
    entries: tuple[PlanEntry, ...]


@dataclass(frozen=True, slots=True)
class UsageReported:
    """Replaces the turn's earlier figures."""

    usage: Usage


@dataclass(frozen=True, slots=True)
class ApprovalRequested:
    """Only for a request that waits for the user, not for one that the level decides."""

    approval: Approval


@dataclass(frozen=True, slots=True)
class ApprovalAnswered:
    approval_id: str
    decision: Decision


@dataclass(frozen=True, slots=True)
class QuestionAsked:
    question: Question


@dataclass(frozen=True, slots=True)
class QuestionClosed:
    """Without the answers, which may be secret."""

    question_id: str


@dataclass(frozen=True, slots=True)
class Steered:
    text: str


@dataclass(frozen=True, slots=True)
class NoticeRaised:
    """EchoInk's own remark on the turn, such as what it denied and why."""

    text: str
    level: Literal["info", "warning"] = "info"


@dataclass(frozen=True, slots=True)
class ProgressReported:
    text: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True, slots=True)
class FilesChanged:
    """Replaces the turn's earlier list."""

    files: tuple[FileChange, ...]


@dataclass(frozen=True, slots=True)
class TurnEnded:
    outcome: Outcome
    at: float
    error: str = ""
    next_step: str = ""
    interrupted: bool = False
    """EchoInk died during the turn, so how far the agent got is unknown."""


Event = (
    TurnStarted
    | TextArrived
    | AnswerReplaced
    | ThoughtArrived
    | ToolUpdated
    | PlanUpdated
    | UsageReported
    | ApprovalRequested
    | ApprovalAnswered
    | QuestionAsked
    | QuestionClosed
    | Steered
    | NoticeRaised
    | ProgressReported
    | FilesChanged
    | TurnEnded
)
