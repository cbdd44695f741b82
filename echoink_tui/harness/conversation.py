"""An open conversation: its latest turns, its queue, and the one turn that may be running."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.background import explained
from echoink_tui.harness.backlog import Backlog
from echoink_tui.harness.claims import claim_when_free, close_interrupted
from echoink_tui.harness.continuity import ConversationAgent
from echoink_tui.harness.queue import TurnQueue
from echoink_tui.harness.recorder import Recorder
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.signals import Pacer, Signal
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line, plain
from echoink_tui.protocol.events import Event, Steered, TurnStarted
from echoink_tui.protocol.offers import AgentOffer
from echoink_tui.protocol.requests import Attachment, TurnRequest
from echoink_tui.protocol.steps import Answers, Decision
from echoink_tui.protocol.turn import Turn, replay
from echoink_tui.store.conversations import ConversationRecord, ConversationStore, Queued

if TYPE_CHECKING:
    from echoink_tui.harness.harness import Harness

PAGE = 10
_TITLE_CHARACTERS = 48
_SAVE_SECONDS = 0.4


class Conversation:
    def __init__(
        self,
        harness: "Harness",
        store: ConversationStore,
        record: ConversationRecord,
        queued: list[Queued],
    ) -> None:
        self.harness = harness
        self.store = store
        self.record = self._stored = record
        self.id = record.id
        self.kind = record.kind
        self.turns: list[Turn] = []
        """The latest ones; `load_earlier` brings more."""
        self.has_earlier = False
        self.run: TurnRun | None = None
        self.habits: set[str] = set()
        """What the user has allowed always, until the conversation closes or its level changes."""
        self.changed: Signal[[]] = Signal()
        """The title, setup, offer, queue or `is_busy`."""
        self.turn_changed: Signal[Turn] = Signal()
        self.turns_replaced: Signal[[]] = Signal()
        self.happened: Signal[str, Event] = Signal()
        """Every event, with its turn's id."""
        self.backlog = Backlog(harness.background)
        self.queue = TurnQueue(self.id, queued, store, self.backlog, self.changed)
        self.agent = ConversationAgent(self)
        self.agent.link.offer_changed.listen(lambda *_offer: self.changed())
        self._background = harness.background
        self._idle: anyio.Event | None = None
        self._stop_wanted = False
        self._urgent = ""
        self._unattended: set[str] = set()
        self._saving = Pacer(_SAVE_SECONDS, self._save)
        self._open = anyio.CancelScope()
        self._background.start(self._keep_saved)

    @property
    def title(self) -> str:
        return self.record.title

    @property
    def setup(self) -> TurnRequest:
        return self.record.setup

    @property
    def offer(self) -> AgentOffer:
        return self.harness.preferences.offer(self.setup.agent)

    @property
    def is_busy(self) -> bool:
        return self._idle is not None

    @property
    def is_saved(self) -> bool:
        """False for one that lives in memory only; nothing may keep its text."""
        return self.store is self.harness.store

    @property
    def finished_plan(self) -> Turn | None:
        """The last turn, if it is a plan that nobody has acted on yet."""
        turn = self.turns[-1] if self.turns and not self.is_busy else None
        is_plan = turn and turn.request.mode == self.setup.mode == "plan"
        return turn if is_plan and turn and turn.end and turn.end.outcome == "completed" else None

    def configure(self, **changes: Any) -> None:
        """Change fields of `setup`. They apply to the requests made from now on."""
        if changes.get("agent", self.setup.agent) != self.setup.agent:
            changes.setdefault("options", self.harness.preferences.options(changes["agent"]))
        if changes.get("permission", self.setup.permission) != self.setup.permission:
            self.habits.clear()
        self.amend(setup=replace(self.setup, **changes))

    def set_draft(self, text: str, attachments: Sequence[Attachment] = ()) -> None:
        setup = replace(self.setup, text=text, attachments=tuple(attachments))
        self.record = replace(self.record, setup=setup)
        self._saving.want()

    def amend(self, **changes: Any) -> None:
        """Change fields of `record`."""
        self.record = replace(self.record, **changes)
        self._save()
        self.changed()

    def request(self, text: str, attachments: Sequence[Attachment] = ()) -> TurnRequest:
        return replace(self.setup, text=plain(text), attachments=tuple(attachments))

    def submit(self, request: TurnRequest, *, attended: bool = True) -> str:
        """Start a turn now, or queue it behind the running one. Returns the queue item's id."""
        item = self.queue.stored(request)
        if not attended:
            self._unattended.add(item.id)
        self._start_or_list(item)
        return item.id

    async def submit_once_stored(self, request: TurnRequest) -> None:
        """`submit`, but what the queue then shows is sure to survive a crash."""
        item = self.queue.stored(request)
        if self.is_busy:
            await self.backlog.settled()
        self._start_or_list(item)

    def resume_queue(self) -> None:
        self.queue.set_paused(False)
        if self.queue.items and not self.is_busy:
            self.send_now(self.queue.items[0].id)

    def send_now(self, item_id: str) -> None:
        """Stop the running turn, if there is one, and send this item next."""
        if self.is_busy:
            self.stop()
            self._urgent = item_id
        elif item := self.queue.take(item_id):
            self._start(item)

    def stop(self) -> None:
        self._stop_wanted, self._urgent = self.is_busy, ""
        if self.run:
            self.run.stop()

    def answer(self, request_id: str, answer: Decision | Answers | None) -> None:
        """Answer a waiting approval or question."""
        if self.run:
            self.run.waiting.answer(request_id, answer)

    async def steer(self, text: str) -> None:
        run, link = self.run, self.agent.link
        if not (run and link.session and "steer" in link.offer.abilities):
            raise EchoInkError(
                _("This agent cannot be steered now."), _("Queue the message, or stop the turn.")
            )
        await link.session.steer(text)
        run.emit(Steered(text))

    async def wait_until_idle(self) -> None:
        while self._idle:
            await self._idle.wait()

    async def load_latest(self) -> None:
        self.turns = []
        await self.load_earlier()
        self.turns_replaced()

    async def load_earlier(self) -> list[Turn]:
        before = {"before": int(self.turns[0].id)} if self.turns else {}
        found = await self._background.call(
            self.store.turns, self.id, after=self.record.context_after, limit=PAGE + 1, **before
        )
        if before and self.turns and int(self.turns[0].id) > before["before"]:
            return await self.load_earlier()  # some were unloaded meanwhile, which leaves a gap
        self.has_earlier = len(found) > PAGE
        known = {turn.id for turn in self.turns}
        earlier = [turn for turn in found[-PAGE:] if turn.id not in known]
        self.turns[:0] = earlier
        return earlier

    def unload_earlier(self, keep: int) -> list[Turn]:
        """Keep that many turns, or a page. Returns the others, which `load_earlier` brings back."""
        keep = max(keep, PAGE)
        unloaded, self.turns = self.turns[:-keep], self.turns[-keep:]
        self.has_earlier |= bool(unloaded)
        return unloaded

    async def rewind(self, turn_id: str) -> None:
        """Remove that turn and the later ones from the record and from the agent's memory."""
        self.stop()
        await self.wait_until_idle()
        await self._background.call(self.store.remove_turns_from, self.id, turn_id)
        await self.agent.forget()
        await self.load_latest()

    async def clear(self, after_turn: str) -> None:
        """Hide the turns up to `after_turn` from the view and from agents. History keeps them."""
        self.amend(context_after=int(after_turn))
        self.turns = [turn for turn in self.turns if int(turn.id) > int(after_turn)]
        self.has_earlier = False
        self.turns_replaced()
        await self.agent.forget()

    async def close(self) -> None:
        self.queue.set_paused(True)
        self.stop()
        await self.wait_until_idle()
        await self.agent.link.close()
        self._open.cancel()
        self._save()
        await self.backlog.settled()

    def _save(self) -> None:
        self.backlog.add(self._store_changes, self.record)

    def _store_changes(self, record: ConversationRecord) -> None:
        """Only ours: another EchoInk may have this conversation open, with a draft of its own."""
        self.store.save(record, since=self._stored)
        self._stored = record

    async def _catch_up(self) -> None:
        """Turns that another EchoInk added are missing from the view and from our agent."""
        latest = (await self._background.call(self.store.turn_ids, self.id))[-1:]
        known = self.turns[-1].id if self.turns else self.record.context_after
        if latest and int(latest[0]) > int(known):
            await self.agent.link.close()
            await self.load_latest()
            if not self.title and (stored := await self._background.call(self.store.get, self.id)):
                self.amend(title=stored.title)

    async def _keep_saved(self) -> None:
        with self._open:
            await self._saving.run()

    def _start_or_list(self, item: Queued) -> None:
        if self.is_busy:
            self.queue.add(item)
        else:
            self._start(item)

    def _start(self, item: Queued) -> None:
        self._idle, self._stop_wanted = anyio.Event(), False
        self._background.start(self._work_through, item, self._idle)
        self.changed()

    async def _work_through(self, item: Queued | None, idle: anyio.Event) -> None:
        try:
            while item:
                succeeded = await self._take_turn(item)
                item = self.queue.take(self._urgent)
                if not (item or (succeeded and not self._stop_wanted)):
                    self.queue.set_paused(True)
                elif not item and self.queue.items and not self.queue.is_paused:
                    item = self.queue.take(self.queue.items[0].id)
                self._stop_wanted, self._urgent = False, ""
        finally:
            self._idle = None
            idle.set()
            self.changed()

    async def _take_turn(self, item: Queued) -> bool:
        try:
            await self.harness.ready.wait()
            async with claim_when_free(self.harness.home.data, self.id, self._waits) as ours:
                if not ours:
                    raise EchoInkError(
                        _("Another EchoInk is working in this conversation."),
                        _("Send the message again when it has finished."),
                    )
                await self._catch_up()
                started = TurnStarted(item.request, time.time())
                turn_id = await self._background.call(self._begin, started, item.id)
                return not turn_id or await self._execute(turn_id, started, item.id)
        except Exception as error:
            if not self.turns or self.turns[-1].request is not item.request:
                self.queue.add(item, first=True)
            self._background.problems(explained(error))
            return False

    def _waits(self) -> bool:
        """A channel is shared by all processes, so its turns wait for each other."""
        return self.kind == self.id and not self._stop_wanted

    def _begin(self, started: TurnStarted, item_id: str) -> str | None:
        self.backlog.flush()
        if not self.store.is_queued(item_id):
            if self.store.get(self.id) and item_id in self.queue.restored:
                return None  # a second EchoInk on this vault has sent it
            self.store.add(self.record)
        close_interrupted(self.store, self.id)
        turn_id = self.harness.store.next_turn_id()
        self.store.begin_turn(self.id, replay(turn_id, [started]), [started], item_id)
        return turn_id

    async def _execute(self, turn_id: str, started: TurnStarted, item_id: str) -> bool:
        recorder = Recorder(turn_id, started, self.store, self.backlog)
        attended = self.harness.attended and item_id not in self._unattended
        self._unattended.discard(item_id)
        run = self.run = TurnRun(self, recorder, attended)
        recorder.happened.listen(lambda event: self.happened(turn_id, event))
        recorder.advanced.listen(lambda: self._show(recorder.turn))
        self.happened(turn_id, started)
        self._show(recorder.turn)
        self.amend(title=self.title or first_words(started.request.text), archived=False)
        if self._stop_wanted:
            run.stop()
        try:
            await run.execute()
        finally:
            self.run = None
        self.harness.turn_ended(self, run.turn)
        return run.outcome in ("completed", "held")

    def _show(self, turn: Turn) -> None:
        if self.turns and self.turns[-1].id == turn.id:
            self.turns.pop()
        self.turns.append(turn)
        self.turn_changed(turn)


def first_words(text: str) -> str:
    words = one_line(text[: 10 * _TITLE_CHARACTERS])
    if len(words) <= _TITLE_CHARACTERS:
        return words
    cut = words[:_TITLE_CHARACTERS]
    return (cut.rpartition(" ")[0] if " " in cut[_TITLE_CHARACTERS // 2 :] else cut) + "…"
