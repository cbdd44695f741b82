"""Opens, makes, forks and deletes the conversations of a vault."""

import os
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio

from echoink_tui.backends.session import NativeSummary, PastTurn
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.claims import claim, close_interrupted
from echoink_tui.harness.conversation import Conversation, first_words
from echoink_tui.harness.harness import Harness
from echoink_tui.harness.recorder import cleaned
from echoink_tui.i18n import _
from echoink_tui.protocol.compaction import compacted
from echoink_tui.protocol.events import Event, FilesChanged, TurnEnded, TurnStarted
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.turn import replay
from echoink_tui.store.conversations import (
    ConversationRecord,
    ConversationStore,
    NativeSession,
    Queued,
)

IMAGES_FOLDER = "images"

DeletionHook = Callable[[str, Sequence[str]], Awaitable[None]]
"""Gets the ids of a conversation and of its turns, to forget all that it keeps of them."""


class Conversations:
    def __init__(self, harness: Harness) -> None:
        self.live: dict[str, Conversation] = {}
        self.deletion_hooks: list[DeletionHook] = []
        self._harness = harness
        self._store = harness.store
        self._call = harness.background.call
        self._opening = anyio.Lock()
        self._sweeping = anyio.Lock()

    def default_setup(self, agent: str = "") -> TurnRequest:
        harness, settings = self._harness, self._harness.chat_settings
        last = harness.preferences.last_agent
        agent = agent or settings.agent or (last if last in harness.catalog.names() else "")
        agent = agent or next(iter(harness.catalog.installed()), "builtin")
        harness.catalog.profile(agent)  # refuses a name that it doesn't know
        folder = harness.home.root / Path(settings.working_folder).expanduser()
        options = harness.preferences.options(agent)
        return TurnRequest("", agent, str(folder.resolve()), settings.permission, options=options)

    def prefer_agent(self, agent: str) -> None:
        """For new chats, and for the channels that were given the former one and never used."""
        former = self.default_setup().agent
        self._harness.preferences.remember_agent(agent)
        for channel in self.live.values():
            is_unused = not (channel.turns or channel.has_earlier or channel.is_busy)
            if channel.id == channel.kind and is_unused and channel.setup.agent == former:
                channel.configure(agent=self.default_setup().agent)

    def new(
        self, setup: TurnRequest | None = None, *, kind: str = "chat", saved: bool = True
    ) -> Conversation:
        """With `saved` off, nothing of it ever reaches the disk."""
        saved = saved and self._harness.chat_settings.keep_history
        store = self._store if saved else ConversationStore(None)
        setup = setup or self.default_setup()
        record = ConversationRecord(os.urandom(4).hex(), kind, "", setup, time.time())
        conversation = self._hold(store, record, [])
        conversation.backlog.add(store.add, record)
        return conversation

    async def open(self, conversation_id: str) -> Conversation:
        async with self._opening:
            if conversation_id not in self.live:
                record, queued = await self._call(self._load, conversation_id)
                await self._hold(self._store, record, queued).load_latest()
            return self.live[conversation_id]

    async def channel(self, kind: str) -> Conversation:
        """The one permanent conversation of a feature. Its id is its kind."""
        if kind not in self.live:
            setup = replace(self.default_setup(), workspace=str(self._harness.home.root))
            await self._call(
                self._store.add, ConversationRecord(kind, kind, _(kind.title()), setup, 0)
            )
        return await self.open(kind)

    async def fork(self, source: Conversation, through_turn: str) -> Conversation:
        """A new conversation with a copy of the turns up to and including that one."""
        fork = self.new(source.request(""), saved=source.is_saved)
        fork.amend(title=_("{title} (fork)").format(title=source.title))

        def ended_turns() -> Iterator[list[Event]]:
            for turn_id in source.store.turn_ids(source.id):
                # The changes stay the original's to review and undo.
                events = [e for e in source.store.events(turn_id) if type(e) is not FilesChanged]
                if int(turn_id) <= int(through_turn) and replay(turn_id, events).end:
                    yield events

        await self._fill(fork, ended_turns())
        return fork

    async def close(self, conversation: Conversation) -> None:
        """Stop its turn and its agent. The record stays."""
        if self.live.pop(conversation.id, None) is None:
            return
        await conversation.close()
        if not conversation.is_saved:
            await self._call(conversation.store.close)

    async def close_all(self) -> None:
        async with anyio.create_task_group() as tasks:
            for conversation in [*self.live.values()]:
                tasks.start_soon(self.close, conversation)

    async def record(self, conversation_id: str) -> ConversationRecord:
        if conversation := self.live.get(conversation_id):
            return conversation.record
        return await self._call(self._store.require, conversation_id)

    async def amend(self, conversation_id: str, **changes: Any) -> None:
        """Change fields of a conversation's record, whether it is open or not."""
        record = await self.record(conversation_id)
        if conversation := self.live.get(conversation_id):
            conversation.amend(**changes)
        else:
            await self._call(self._store.save, replace(record, **changes))

    async def delete(self, *conversation_ids: str) -> None:
        images: set[str] = set()
        for conversation_id in conversation_ids:
            if conversation := self.live.get(conversation_id):
                await self.close(conversation)
            images |= await self._call(self._store.images, conversation_id)
            turn_ids = await self._call(self._store.turn_ids, conversation_id)
            for hook in self.deletion_hooks:
                await hook(conversation_id, turn_ids)
        await self._call(self._store.delete, *conversation_ids)
        await self.drop_images(images)
        self._harness.background.start(self.sweep_index)

    async def sweep_index(self) -> None:
        """Clear deleted words from the index, in steps that let other disk work pass."""
        async with self._sweeping:
            while await self._call(self._store.sweep_index):
                pass

    async def drop_images(self, names: set[str]) -> None:
        """Delete those of our copies that no conversation holds."""

        def drop() -> None:
            for name in names - self._store.images():
                (self._harness.home.data / IMAGES_FOLDER / name).unlink(missing_ok=True)

        if names:
            await self._call(drop)

    async def native_sessions(self, beside: Conversation) -> list[NativeSummary]:
        """What that conversation's agent has kept of its working folder, apart from our own."""
        session = await beside.agent.session()
        if "list_sessions" not in beside.agent.link.offer.abilities:
            raise EchoInkError(_("This agent does not list its sessions."))
        ours = {session.id, *await self._call(self._store.session_ids)}
        found = [summary for summary in await session.list_sessions() if summary.id not in ours]
        return sorted(found, key=lambda summary: summary.updated_at, reverse=True)

    async def adopt(self, setup: TurnRequest, native: NativeSummary) -> Conversation:
        """A new conversation that goes on in a session from the agent's own program."""
        conversation = self.new(setup)
        conversation.amend(title=first_words(native.title))
        try:
            past = await conversation.agent.take_up(native.id)
        except EchoInkError:
            await self.delete(conversation.id)
            raise
        undated = native.updated_at or time.time()
        await self._fill(conversation, (_events_of(turn, setup, undated) for turn in past))
        seen = int(conversation.turns[-1].id) if conversation.turns else 0
        known = NativeSession(native.id, setup.workspace, seen)
        await self._call(conversation.store.save_session, conversation.id, setup.agent, known)
        return conversation

    async def _fill(self, conversation: Conversation, turns: Iterable[list[Event]]) -> None:
        def store_all() -> None:
            for events in turns:
                turn = replay(self._store.next_turn_id(), events)
                conversation.store.add_past_turn(conversation.id, turn, events, time.time())

        await self._call(store_all)
        await conversation.load_latest()

    def _hold(
        self, store: ConversationStore, record: ConversationRecord, queued: list[Queued]
    ) -> Conversation:
        self.live[record.id] = Conversation(self._harness, store, record, queued)
        return self.live[record.id]

    def _load(self, conversation_id: str) -> tuple[ConversationRecord, list[Queued]]:
        record = self._store.require(conversation_id)
        if self._store.turn_ids(conversation_id, unended=True):
            with claim(self._harness.home.data, conversation_id) as ours:
                if ours:
                    close_interrupted(self._store, conversation_id)
        queued = self._store.queue(conversation_id)
        return (
            replace(record, setup=self._relocated(record.setup)),
            [Queued(item.id, self._relocated(item.request)) for item in queued],
        )

    def _relocated(self, request: TurnRequest) -> TurnRequest:
        """A request that was made before the vault moved means the vault where it is now."""
        home, folder = self._harness.home, Path(request.workspace)
        for former in home.former_roots():
            if folder.is_relative_to(former) and not folder.is_relative_to(home.root):
                return replace(request, workspace=str(home.root / folder.relative_to(former)))
        return request


def _events_of(past: PastTurn, setup: TurnRequest, undated: float) -> list[Event]:
    started = past.started_at or undated
    events = [
        TurnStarted(replace(setup, text=past.text), started),
        *past.events,
        TurnEnded(past.outcome, past.ended_at or started, past.error),
    ]
    return [cleaned(event) for event in compacted(events)]
