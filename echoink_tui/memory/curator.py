"""Turns finished turns into records. A capture waits on disk until it is done or dismissed."""

from dataclasses import dataclass
from typing import Any

import anyio
from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.harness import Harness
from echoink_tui.harness.signals import Signal
from echoink_tui.memory import proposals
from echoink_tui.memory.origins import turn_source
from echoink_tui.memory.store import Admission, MemoryStore
from echoink_tui.protocol.turn import Turn, replay
from echoink_tui.store.database import rows_of

_FORMATS = ["CREATE TABLE captures (turn INTEGER PRIMARY KEY, problem TEXT NOT NULL DEFAULT '');"]


@dataclass(frozen=True)
class Capture:
    conversation_id: str
    turn: Turn
    problem: str
    """Why the last try failed."""


class Curator:
    """Only the turn's number is kept, so a deleted conversation takes its captures with it."""

    def __init__(self, harness: Harness, store: MemoryStore, admitted: Signal[Admission]) -> None:
        self._store = store
        self._admitted = admitted
        self._harness = harness
        self._syncing = anyio.Lock()
        self._unfinished: dict[anyio.Event, anyio.CancelScope] = {}

    def capture(self, turn_id: str) -> None:
        """Note the turn, and process it in the background."""
        done, scope = anyio.Event(), anyio.CancelScope()

        async def process() -> None:
            try:
                with scope:
                    await self.sync(failed_too=False)
            finally:
                del self._unfinished[done]
                done.set()

        self._unfinished[done] = scope
        self._harness.background.later(self._note, turn_id)
        self._harness.background.start(process)

    async def sync(self, *, failed_too: bool = True) -> list[Admission]:
        """Process what waits. After trying each, raise the first failure."""
        admissions, failures = [], []
        async with self._syncing:
            for capture in await self._harness.background.call(self.captures):
                try:
                    if failed_too or not capture.problem:
                        admissions += await self._process(capture)
                except EchoInkError as error:
                    failures.append(error)
        if failures:
            raise failures[0]
        return admissions

    async def close(self, *, wait: bool) -> None:
        for done, scope in [*self._unfinished.items()]:
            if not wait:
                scope.cancel()
            await done.wait()

    def captures(self) -> list[Capture]:
        """Blocks, as `dismiss` does."""
        history, found = self._harness.store, []
        for turn, problem in self._rows("SELECT turn, problem FROM captures"):
            conversation, events = history.conversation_of(str(turn)), history.events(str(turn))
            if conversation and events:
                found.append(Capture(conversation, replay(str(turn), events), problem))
            else:
                self.dismiss(str(turn))
        return found

    def dismiss(self, turn_id: str) -> None:
        self._rows("DELETE FROM captures WHERE turn = ?", turn_id)

    def _note(self, turn_id: str, problem: str = "") -> None:
        self._rows("REPLACE INTO captures VALUES (?, ?)", int(turn_id), problem)

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        return rows_of(self._harness.home.data / "memory.sqlite", _FORMATS, sql, *parameters)

    async def _process(self, capture: Capture) -> list[Admission]:
        turn, source = capture.turn, turn_source(capture.conversation_id, capture.turn.id)
        try:
            evidence = await run_sync(
                lambda: proposals.evidence_for_model(
                    turn, self._store.search(turn.request.text, proposals.KNOWN_SHOWN)
                )
            )
            reply = await self._harness.ask_utility(turn.request.agent, proposals.REQUEST, evidence)
            if reply is None:
                proposed = proposals.from_cues(turn, source)
            else:
                proposed = proposals.from_reply(reply, turn, source)
            admissions = await run_sync(self._store.propose, proposed)
        except EchoInkError as error:
            await run_sync(self._note, turn.id, error.cause)
            raise
        await run_sync(self.dismiss, turn.id)
        for admission in admissions:
            self._admitted(admission)
        return admissions
