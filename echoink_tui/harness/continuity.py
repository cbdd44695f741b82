"""Keeps a conversation's agent in step with the record, of which its own session is a cache."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from echoink_tui.backends.session import AgentError, PastTurn, Prompt, Session, SessionSpec
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.commands import split_command
from echoink_tui.harness.prompts import (
    HANDOVER_TURNS,
    handover,
    new_instructions,
    quoted_references,
)
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.store.conversations import NativeSession

if TYPE_CHECKING:
    from echoink_tui.harness.conversation import Conversation
    from echoink_tui.harness.run import TurnRun


class ConversationAgent:
    def __init__(self, conversation: "Conversation") -> None:
        self.link = conversation.harness.new_link()
        self._conversation = conversation
        self._harness = conversation.harness
        self._background = conversation.harness.background
        self._store = conversation.store
        self._prompted: object = None
        """The session that last took a prompt, which has its history whether resumed or not."""

    async def warm_up(self) -> None:
        request = self._conversation.setup
        try:
            spec = await self._spec(request)
        except EchoInkError:
            return  # the turn that meets it again reports it
        known = await self._known(request)
        if not self._conversation.is_busy and self._conversation.setup.agent == spec.agent:
            await self.link.warm_up(spec, known.id if known else None)

    async def prompt(self, run: "TurnRun", request: TurnRequest) -> bool:
        """Whether the agent completed the turn."""
        async with self._harness.agent_slot(run):
            spec = await self._spec(request)
            known = await self._known(request)
            session = await self.link.connect(spec, known.id if known else None)
            seen = self._conversation.record.context_after
            told = current = hashlib.sha256(spec.instructions.encode()).hexdigest()[:16]
            if known and (session.resumed or session is self._prompted):
                seen, told = max(seen, known.seen_turn), known.instructions
            self._prompted = session
            # An agent takes its own commands only when nothing stands before them.
            name = (split_command(request.text) or [""])[0]
            bare = any(command.name.lower() == name for command in self.link.offer.commands)
            references = ""
            if not bare:
                missed = await self._background.call(
                    self._store.turns,
                    self._conversation.id,
                    after=seen,
                    before=int(run.id),
                    limit=HANDOVER_TURNS,
                )
                quoted = [*handover(missed), *run.references, *request.attachments]
                # A resumed session keeps the system prompt that it began with.
                news = [new_instructions(spec.instructions)] if told != current else []
                parts = [*news, *run.instructions, quoted_references(quoted)]
                references = "\n\n".join(parts).strip()
            elif name == "compact":
                told = ""  # the summary may leave them out
            images = tuple(item for item in request.attachments if item.kind == "image")
            self._remember(request, session.id, seen, told)
            refused = False
            try:
                prompt = Prompt(request.text, references, images, request.options)
                return await self.link.prompt(prompt, run)
            except AgentError as error:
                refused = error.trouble == "refused"
                raise
            finally:
                if refused:
                    await self.forget()
                elif not bare and (run.turn.answer or run.turn.steps):
                    self._remember(request, session.id, int(run.id), current)

    async def connect(self, request: TurnRequest) -> Session:
        known = await self._known(request)
        return await self.link.connect(await self._spec(request), known.id if known else None)

    async def take_up(self, session_id: str) -> Sequence[PastTurn]:
        """Resume a session from the agent's own program. Returns the turns that it has had."""
        spec = replace(await self._spec(self._conversation.setup), reads_past_turns=True)
        session = await self.link.connect(spec, session_id)
        if not session.resumed:
            raise EchoInkError(
                _("The agent could not resume that session."), _("Open it in the agent itself.")
            )
        return session.past_turns

    async def session(self) -> Session:
        """For a question beside the turns, which must not disturb one that runs."""
        conversation, link = self._conversation, self.link
        if not conversation.is_busy:
            return await self.connect(conversation.setup)
        if link.session and link.spec and link.spec.agent == conversation.setup.agent:
            return link.session
        raise EchoInkError(_("The agent is not running yet."), _("Try again in a moment."))

    async def reconnect(self) -> None:
        await self.link.close()
        await self.connect(self._conversation.setup)

    async def forget(self) -> None:
        """Drop every native session; the next turn starts one from the record."""
        await self.link.close()
        await self._background.call(self._store.forget_sessions, self._conversation.id)

    async def _spec(self, request: TurnRequest) -> SessionSpec:
        conversation = self._conversation
        return await self._harness.session_spec(request, conversation.kind, conversation.id)

    async def _known(self, request: TurnRequest) -> NativeSession | None:
        store, conversation = self._store, self._conversation.id
        known = await self._background.call(store.session, conversation, request.agent)
        return known if known and known.cwd == request.workspace else None

    def _remember(self, request: TurnRequest, session_id: str, seen: int, told: str) -> None:
        session = NativeSession(session_id, request.workspace, seen, told)
        self._conversation.backlog.add(
            self._store.save_session, self._conversation.id, request.agent, session
        )
