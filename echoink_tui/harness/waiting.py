"""Approvals and questions that wait for the user."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

import anyio

from echoink_tui.protocol import events as ev
from echoink_tui.protocol.steps import Answers, Approval, Decision, Question


class Waiting:
    """Whatever ends a wait other than the user's answer counts as a refusal."""

    def __init__(self, turn_id: str, emit: Callable[[ev.Event], None]) -> None:
        self._emit = emit
        # Our own ids: agents reuse theirs, and a late key must never answer a newer request.
        self._ids = (f"{turn_id}.{number}" for number in count(1))
        self._open: dict[str, anyio.Event] = {}
        self._answers: dict[str, Any] = {}
        self._closed = False

    async def approval(self, approval: Approval) -> Decision:
        approval = replace(approval, id=next(self._ids))
        decision: Decision = "deny"
        try:
            decision = await self._wait(approval.id, ev.ApprovalRequested(approval)) or "deny"
            return decision
        finally:
            self._emit(ev.ApprovalAnswered(approval.id, decision))

    async def question(self, question: Question) -> Answers | None:
        question = replace(question, id=next(self._ids))
        try:
            answers: Answers | None = await self._wait(question.id, ev.QuestionAsked(question))
            return answers
        finally:
            self._emit(ev.QuestionClosed(question.id))

    def answer(self, request_id: str, answer: Decision | Answers | None) -> None:
        if answered := self._open.pop(request_id, None):
            self._answers[request_id] = answer
            answered.set()

    def close(self) -> None:
        self._closed = True
        for request_id in [*self._open]:
            self.answer(request_id, None)

    async def _wait(self, request_id: str, announcement: ev.Event) -> Any:
        if self._closed:
            return None
        answered = self._open[request_id] = anyio.Event()
        self._emit(announcement)
        await answered.wait()
        return self._answers.pop(request_id)
