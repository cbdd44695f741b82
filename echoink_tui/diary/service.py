"""The diary in the running app: locking when idle, reminders, and the writing partner."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import anyio

from echoink_tui.backends import traffic
from echoink_tui.backends.session import SessionSpec
from echoink_tui.diary.calls import ENTRY_WRITES, Call, Reply, parse_call
from echoink_tui.diary.diary import Diary
from echoink_tui.diary.dispatcher import Dispatcher
from echoink_tui.diary.entry import Entry
from echoink_tui.diary.errors import DiaryError, Locked
from echoink_tui.diary.outside import OutsideClients
from echoink_tui.diary.reminders import Reminder
from echoink_tui.diary.settings import KIND, DiarySettings
from echoink_tui.diary.sitting import Page, Sitting
from echoink_tui.diary.templates import Template, guidance
from echoink_tui.diary.tool import SERVER, diary_toolbox
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.conversations import Conversations
from echoink_tui.harness.harness import Harness
from echoink_tui.harness.recurrence import local_now
from echoink_tui.harness.signals import Signal
from echoink_tui.harness.tool_socket import ToolSocket
from echoink_tui.i18n import _
from echoink_tui.store.paths import data_dir, private_dir
from echoink_tui.store.state import StateFile

T = TypeVar("T")

_POLL_SECONDS = 5
_LIST_SHOWN_SECONDS = 0.3
_WRITES = (*ENTRY_WRITES, "set_reminder", "delete_reminder")


class DiaryService:
    def __init__(
        self,
        harness: Harness,
        conversations: Conversations,
        clock: Callable[[], datetime] = local_now,
    ) -> None:
        self.diary = Diary(harness.home)
        self.dispatcher = Dispatcher(self.diary, clock)
        self.conversation: Conversation | None = None
        self.first_agent = ""
        """The agent that a new conversation starts with; empty for the usual one."""
        self.changed: Signal[[]] = Signal()
        """Entries, reminders, or whether the diary is locked."""
        self.sitting: Sitting | None = None
        """It outlasts a lock only if its text could not be saved."""
        self.reminded: Signal[Reminder] = Signal()
        self._harness = harness
        self._background = harness.background
        self._conversations = conversations
        self._used_at: float | None = None
        """None unless the user has unlocked the diary."""
        self._outside = OutsideClients(harness.home, harness.background, self._answer)
        self._turnstile = anyio.Lock(fast_acquire=True)
        self._warned = StateFile(data_dir() / "diary-providers.json")

    @property
    def settings(self) -> DiarySettings:
        return self._harness.settings.get(DiarySettings)

    async def in_order(self, work: Callable[[], T]) -> T:
        """Run blocking work on the diary, after all that was asked for before."""
        async with self._turnstile:
            return await anyio.to_thread.run_sync(work)

    async def run(self, call: Call, continues: datetime | None = None) -> Reply:
        reply = await self.in_order(partial(self.dispatcher.run, call, continues=continues))
        if call.action in _WRITES:
            self.changed()
        return reply

    async def create(self, passphrase: str | None) -> None:
        await self._open(partial(self.diary.create, passphrase))

    async def unlock(self, passphrase: str) -> None:
        await self._open(partial(self.dispatcher.unlock, passphrase))

    async def set_passphrase(self, current: str, new: str) -> None:
        await self._open(partial(self.dispatcher.set_passphrase, current, new))

    async def erase(self, entry_id: str) -> None:
        await self.in_order(partial(self.diary.erase, entry_id))
        self.changed()

    async def lock(self) -> None:
        self._used_at = None
        try:
            await self.end_sitting()
        finally:
            await self.in_order(self.diary.lock)
            self.changed()
            await self.end_conversation()

    def begin_sitting(self, start: Entry | Template) -> None:
        if isinstance(start, Entry):
            self.sitting = Sitting(self.run, Page.of(start), start)
        else:
            page = Page(mood=start.mood, text=start.text)
            self.sitting = Sitting(self.run, page, template=start.name)

    async def end_sitting(self) -> None:
        while self.sitting and not self.sitting.is_saved:
            await self.sitting.save()
        self.sitting = None

    @property
    def can_lock(self) -> bool:
        return self._used_at is not None and self.diary.is_encrypted

    def touch(self) -> None:
        """The user is at the diary. A program's calls don't count, or it would never lock."""
        if self._used_at is not None and not self._has_idled():
            self._used_at = self.dispatcher.clock().timestamp()

    def check_agent(self, agent: str) -> None:
        profile = self._harness.catalog.profile(agent)
        if profile.always_records:
            cause = _("{agent} would keep the diary conversation on disk, unencrypted.")
            raise DiaryError(cause.format(agent=profile.title), _("Choose another agent."))

    def was_warned_of(self, agent: str) -> bool:
        """Whether the user has been told that diary text goes to this agent's provider."""
        return bool(self._warned.read().get(self._provider_key(agent)))

    def remember_warning(self, agent: str) -> None:
        self._warned.update(**{self._provider_key(agent): True})

    def partner(self) -> Conversation:
        """The conversation with the writing partner. It is never saved, and ends at the lock."""
        if self.conversation is None:
            setup = self._conversations.default_setup(self.first_agent)
            setup = replace(setup, workspace=str(self._empty_folder()), permission="read-only")
            self.conversation = self._conversations.new(setup, kind=KIND, saved=False)
        return self.conversation

    async def end_conversation(self) -> None:
        conversation, self.conversation = self.conversation, None
        if conversation:
            await self._conversations.close(conversation)
            traffic.recent.clear()  # or the debug panel would go on showing it

    def equip(self, spec: SessionSpec, socket: ToolSocket) -> SessionSpec:
        """The spec of a diary conversation's agent: the tool, the skill and no record."""
        self.check_agent(spec.agent)
        server = socket.offer(SERVER, KIND, lambda: nullcontext(diary_toolbox(self._answer)))
        return replace(
            spec,
            cwd=self._empty_folder(),
            permission="read-only",
            instructions="\n\n".join(filter(None, [spec.instructions, guidance()])),
            mcp_servers=(server,),
            ephemeral=True,
            confidential=True,
        )

    async def keep_watch(self) -> None:
        while True:
            try:
                await self.tick()
            except EchoInkError as error:
                self._background.problems(error)
                await anyio.sleep(12 * _POLL_SECONDS)
            await anyio.sleep(_POLL_SECONDS)

    async def tick(self) -> None:
        self.follow_settings()
        if self._has_idled():
            await self.lock()
        for reminder in await self.in_order(self.dispatcher.due_reminders):
            self.reminded(reminder)
            if reminder.wake_agent:
                await self._wake_agent(reminder)

    def follow_settings(self) -> None:
        settings = self.settings
        self._outside.serve_on(settings.api_port if settings.outside_clients else None)

    def _provider_key(self, agent: str) -> str:
        """A custom agent is another one whenever its command is."""
        command = self._harness.catalog.profile(agent).command
        return f"{agent} {crc32(repr(command).encode()):08x}"

    def _empty_folder(self) -> Path:
        """The agent gets no notes here, and whatever it records is known to be the diary's."""
        return private_dir(self._harness.home.cache, KIND)

    async def _open(self, work: Callable[[], None]) -> None:
        await self.in_order(work)
        self._used_at = self.dispatcher.clock().timestamp()
        await self.in_order(self.diary.entries)  # so that the list is never shown empty first
        self.changed()
        self._background.start(self._prepare_search)

    async def _prepare_search(self) -> None:
        """Once the list is up, so that neither it nor the first search waits."""
        await anyio.sleep(_LIST_SHOWN_SECONDS)
        with suppress(EchoInkError):  # locked again
            entries = await self.in_order(self.diary.entries)
            await anyio.to_thread.run_sync(lambda: [entry.words for entry in entries])

    def _has_idled(self) -> bool:
        # By the wall clock, which unlike the event loop's keeps going while a laptop sleeps.
        limit = 60 * self.settings.lock_after_minutes
        if self._used_at is None or limit <= 0 or not self.diary.is_encrypted:
            return False
        # A clock that was set back must not keep the diary open.
        return abs(self.dispatcher.clock().timestamp() - self._used_at) >= limit

    async def _wake_agent(self, reminder: Reminder) -> None:
        if await self.in_order(self.diary.state) != "unlocked":
            return
        conversation = self.partner()
        if self.was_warned_of(conversation.setup.agent) and not conversation.is_busy:
            opening = _("It is time for my diary. Ask me one question to get me started.")
            conversation.submit(conversation.request(f"{opening} {reminder.prompt}".strip()))
            self.changed()

    async def _answer(self, arguments: object) -> dict[str, Any]:
        call = await anyio.to_thread.run_sync(parse_call, arguments)
        if self._has_idled():
            self._background.start(self.lock)
            raise Locked
        reply, now = await self.run(call), self.dispatcher.clock()
        return await anyio.to_thread.run_sync(partial(reply.as_json, now, excerpts=True))
