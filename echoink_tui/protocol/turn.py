"""A turn, and the one reducer that builds it from events, live and from storage alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce as fold
from operator import attrgetter, indexOf
from typing import assert_never

from echoink_tui.protocol import events as ev
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.steps import (
    Approval,
    FileChange,
    PlanEntry,
    Question,
    Thought,
    ToolCall,
    ToolStatus,
    Usage,
)

Step = Thought | ToolCall
_LEFT_RUNNING: dict[ev.Outcome, ToolStatus] = {"failed": "failed", "cancelled": "stopped"}


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    request: TurnRequest
    started_at: float
    answer: str = ""
    """Only grows while the turn runs, except by `AnswerReplaced`."""
    steps: tuple[Step, ...] = ()
    plan: tuple[PlanEntry, ...] = ()
    usage: Usage = field(default_factory=Usage)
    approvals: tuple[Approval, ...] = ()
    """Those that wait for the user, as do the `questions`."""
    questions: tuple[Question, ...] = ()
    steers: tuple[str, ...] = ()
    notices: tuple[ev.NoticeRaised, ...] = ()
    progress: ev.ProgressReported | None = None
    files: tuple[FileChange, ...] = ()
    end: ev.TurnEnded | None = None
    answer_paused: bool = False
    """A tool was called since the last text, so more text starts a new paragraph."""


def replay(turn_id: str, events: Iterable[ev.Event]) -> Turn:
    remaining = iter(events)
    started = next(remaining)
    assert isinstance(started, ev.TurnStarted)
    return fold(reduce, remaining, Turn(turn_id, started.request, started.at))


def reduce(turn: Turn, event: ev.Event) -> Turn:
    if turn.end is not None:
        return turn
    match event:
        case ev.TextArrived(text):
            gap = _paragraph_gap(turn.answer) if turn.answer_paused else ""
            return replace(turn, answer=turn.answer + gap + text, answer_paused=False)
        case ev.ToolUpdated(call):
            return _with_call(turn, call)
        case ev.ThoughtArrived(text):
            if turn.steps and isinstance(last := turn.steps[-1], Thought):
                return replace(turn, steps=(*turn.steps[:-1], Thought(last.text + text)))
            return replace(turn, steps=(*turn.steps, Thought(text)))
        case ev.AnswerReplaced(text):
            return replace(turn, answer=text)
        case ev.PlanUpdated(entries):
            return replace(turn, plan=entries)
        case ev.UsageReported(usage):
            return replace(turn, usage=usage)
        case ev.ApprovalRequested(approval):
            return replace(turn, approvals=(*turn.approvals, approval))
        case ev.ApprovalAnswered(answered):
            return replace(turn, approvals=tuple(a for a in turn.approvals if a.id != answered))
        case ev.QuestionAsked(question):
            return replace(turn, questions=(*turn.questions, question))
        case ev.QuestionClosed(closed):
            return replace(turn, questions=tuple(q for q in turn.questions if q.id != closed))
        case ev.Steered(text):
            return replace(turn, steers=(*turn.steers, text), answer_paused=True)
        case ev.NoticeRaised():
            return replace(turn, notices=(*turn.notices, event))
        case ev.ProgressReported():
            return replace(turn, progress=event if event.text else None)
        case ev.FilesChanged(files):
            return replace(turn, files=files)
        case ev.TurnEnded():
            return _ended(turn, event)
        case ev.TurnStarted():
            return turn
        case _:
            assert_never(event)


def _paragraph_gap(answer: str) -> str:
    if not answer or answer.endswith("\n\n"):
        return ""
    return "\n" if answer.endswith("\n") else "\n\n"


def _with_call(turn: Turn, call: ToolCall) -> Turn:
    steps = turn.steps
    try:
        index = len(steps) - 1 - indexOf(map(attrgetter("id"), reversed(steps)), call.id)
    except ValueError:
        return replace(turn, steps=(*steps, call), answer_paused=True)
    return replace(turn, steps=(*steps[:index], call, *steps[index + 1 :]))


def _ended(turn: Turn, end: ev.TurnEnded) -> Turn:
    # Some agents never complete their calls, and none does when it dies.
    steps = tuple(
        replace(step, status=_LEFT_RUNNING.get(end.outcome, "completed"))
        if isinstance(step, ToolCall) and step.status == "running"
        else step
        for step in turn.steps
    )
    return replace(turn, steps=steps, approvals=(), questions=(), progress=None, end=end)
