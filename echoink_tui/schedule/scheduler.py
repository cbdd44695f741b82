"""Runs the jobs that are due through the Knowledge channel's queue.

It looks at the wall clock again and again rather than sleeping until a slot, so a laptop that
wakes, a new time zone and a start after days away are all the same case: the latest slot has
not been taken.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.claims import claim
from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.conversations import Conversations
from echoink_tui.harness.harness import Harness
from echoink_tui.harness.recurrence import local_now
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _
from echoink_tui.protocol.turn import Turn
from echoink_tui.schedule.jobs import JOBS, Job
from echoink_tui.schedule.settings import ScheduleSettings
from echoink_tui.schedule.slots import Run, Slots

CHANNEL = "knowledge"
_CLAIM = "schedule"
_POLL_SECONDS = 20


@dataclass(frozen=True)
class JobStatus:
    job: Job
    next_run: datetime | None
    """None for a job that is off; in the past for one that is due."""
    last_run: Run | None


class Scheduler:
    def __init__(
        self,
        harness: Harness,
        conversations: Conversations,
        is_held: Callable[[str], bool],
        clock: Callable[[], datetime] = local_now,
    ) -> None:
        """`is_held` blocks, and says whether a turn still waits for review."""
        self.clock = clock
        self._is_held = is_held
        self.changed: Signal[[]] = Signal()
        self.ran: Signal[Job, Run] = Signal()
        self._harness = harness
        self._conversations = conversations
        self._call = harness.background.call
        self._slots = Slots(harness.home)
        self._were_on: list[Job] | None = None

    @property
    def settings(self) -> ScheduleSettings:
        return self._harness.settings.get(ScheduleSettings)

    async def keep_watch(self) -> None:
        while True:
            try:
                await self.run_due()
            except EchoInkError as error:
                self._harness.background.problems(error)
                await anyio.sleep(100 * _POLL_SECONDS)
            await anyio.sleep(_POLL_SECONDS)

    def follow_settings(self) -> None:
        """A job that is switched on while we run has missed nothing: it waits for its time."""
        on, now = [job for job in JOBS if job.is_on(self.settings)], self.clock()
        for job in on:
            if self._were_on is not None and job not in self._were_on:
                skip = (job.name, self._slot(job), now.timestamp(), "skipped")
                self._harness.background.later(self._slots.take, *skip)
        self._were_on = on
        self.changed()

    async def run_due(self) -> list[tuple[Job, Run]]:
        """A job whose outcome is `busy` has not run, and stays due."""
        if self._were_on != [job for job in JOBS if job.is_on(self.settings)]:
            self.follow_settings()
        runs = []
        for job in JOBS:
            if await self._is_due(job) and (run := await self._run(job)):
                runs.append((job, run))
                if run.outcome == "cancelled":
                    break
        return runs

    async def overview(self) -> list[JobStatus]:
        statuses = []
        for job in JOBS:
            coming = None
            if job.is_on(self.settings):
                recurrence = job.recurrence(self.settings)
                coming = recurrence.latest(self.clock())
                while await self._call(self._slots.is_taken, job.name, coming.date()):
                    coming = recurrence.following(coming)
            statuses.append(JobStatus(job, coming, await self._call(self._last_run, job)))
        return statuses

    def _slot(self, job: Job) -> date:
        return job.slot(self.settings, self.clock())

    async def _is_due(self, job: Job) -> bool:
        settings = self.settings
        return job.is_on(settings) and await self._call(
            job.is_due, settings, self._slots, self.clock()
        )

    def _last_run(self, job: Job) -> Run | None:
        run = self._slots.last_run(job.name)
        if run and run.outcome == "held" and not self._is_held(run.turn):
            return replace(run, outcome="reviewed")
        if run and run.outcome == "running":
            with claim(self._harness.home.data, _CLAIM) as nobody_runs_it:
                if nobody_runs_it and run == self._slots.last_run(job.name):
                    return replace(run, outcome="failed", error=_("EchoInk closed during the run."))
        return run

    async def _run(self, job: Job) -> Run | None:
        channel = await self._conversations.channel(CHANNEL)
        await channel.wait_until_idle()
        data, slot, at = self._harness.home.data, self._slot(job), self.clock().timestamp()
        busy = Run(at, "busy", "", _("Another EchoInk is working in the Knowledge channel."))
        with claim(data, _CLAIM) as ours:
            with claim(data, CHANNEL) as is_free:
                if not (ours and is_free):
                    return busy if await self._is_due(job) else None
            if not await self._call(self._slots.take, job.name, slot, at):
                return None
            self.changed()
            turn = await _through_queue(channel, job.request_text(slot))
            if not (turn and turn.end):
                await self._call(self._slots.give_back, job.name, slot)
                return busy
            error = f"{turn.end.error} {turn.end.next_step}".strip()
            run = Run(at, turn.end.outcome, turn.id, error)
            await self._call(self._slots.finish, job.name, slot, run)
        self.changed()
        self.ran(job, run)
        return run


async def _through_queue(channel: Conversation, text: str) -> Turn | None:
    """None if the turn could not begin."""
    await channel.wait_until_idle()
    # Nobody is there to confirm full access, and Plan mode would keep the job from writing.
    request = replace(channel.request(text), permission="ask", mode="agent")
    item = channel.submit(request, attended=False)
    turns: list[Turn] = []

    def keep(_channel: Conversation, turn: Turn) -> None:
        if turn.request is request:
            turns.append(turn)

    stop_listening = channel.harness.turn_ended.listen(keep)
    try:
        await channel.wait_until_idle()
    finally:
        stop_listening()
    channel.queue.remove(item)
    return turns[0] if turns else None
