"""What all conversations of a vault share, and the places where features join a turn."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path

import anyio

from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.backends.session import SessionSpec, toolless_spec
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.background import Background
from echoink_tui.harness.commands import CommandTable
from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.link import AgentLink
from echoink_tui.harness.preferences import Preferences
from echoink_tui.harness.prompts import instructions
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.settings import ChatSettings
from echoink_tui.harness.side_agent import SideAgent
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _
from echoink_tui.protocol.events import ProgressReported
from echoink_tui.protocol.requests import Attachment, TurnRequest
from echoink_tui.protocol.turn import Turn
from echoink_tui.store.conversations import ConversationStore
from echoink_tui.store.home import VaultHome
from echoink_tui.store.settings import Settings

TurnHook = Callable[[TurnRun], AbstractAsyncContextManager[object]]
"""Entered before a turn's work, and left after it however it ended, but before `TurnEnded`."""
SessionHook = Callable[[SessionSpec, TurnRequest, str], Awaitable[SessionSpec]]
"""Amends the spec for a request and a purpose: a conversation's kind, or a feature's name."""

_UTILITY_SECONDS = 90


class Harness:
    def __init__(
        self,
        home: VaultHome,
        settings: Settings,
        catalog: AgentCatalog,
        store: ConversationStore,
        background: Background,
    ) -> None:
        self.home = home
        self.settings = settings
        self.catalog = catalog
        self.store = store
        self.background = background
        self.preferences = Preferences(catalog, background)
        self.commands = CommandTable()
        self.turn_hooks: list[TurnHook] = []
        self.session_hooks: list[SessionHook] = []
        self.turn_ended: Signal[Conversation, Turn] = Signal()
        """After the turn is stored."""
        self.ready = anyio.Event()
        """Set once every feature has registered. No turn starts before."""
        self.attended = False
        self.full_confirmed = False
        self._working = 0
        self._slot_freed = anyio.Event()

    @property
    def chat_settings(self) -> ChatSettings:
        return self.settings.get(ChatSettings)

    def check_level(self, request: TurnRequest) -> None:
        if request.effective_permission == "full" and not self.full_confirmed:
            raise EchoInkError(
                _("Full access has not been confirmed since EchoInk started."),
                _("Choose the level again to confirm it."),
            )

    async def session_spec(
        self, request: TurnRequest, purpose: str, conversation: str = ""
    ) -> SessionSpec:
        """How to start the agent for `request`, with all that the features add."""
        await self.ready.wait()
        profile, level = self.catalog.profile(request.agent), request.effective_permission
        if level not in profile.levels:
            raise EchoInkError(
                _("{agent} cannot be held to the level {level}.").format(
                    agent=profile.title, level=level
                ),
                _("Choose another agent, or one of: {levels}.").format(
                    levels=", ".join(profile.levels)
                ),
            )
        if not await anyio.Path(request.workspace).is_dir():
            raise EchoInkError(
                _("The working folder {path} is not there.").format(path=request.workspace),
                _("Bring it back, or choose another working folder."),
            )
        spec = SessionSpec(
            request.agent,
            Path(request.workspace),
            level,
            request.mode,
            instructions(self.chat_settings, request, self.home.root),
            extra_folders=tuple(map(Path, request.extra_folders)),
            export_folders=tuple(map(Path, request.export_folders)),
            conversation=conversation,
            ephemeral=not self.chat_settings.keep_history,
        )
        for hook in self.session_hooks:
            spec = await hook(spec, request, purpose)
        return spec

    def new_link(self) -> AgentLink:
        link = AgentLink(
            self.catalog, self.background, lambda: 60 * self.chat_settings.idle_minutes
        )
        link.offer_changed.listen(self.preferences.remember_offer)
        return link

    def side_agent(self, spec: SessionSpec) -> SideAgent:
        return SideAgent(self.new_link(), spec)

    async def ask_utility(
        self, agent: str, text: str, attachments: Sequence[Attachment] = ()
    ) -> str | None:
        """The answer of the agent's utility model, or None if it has none."""
        if self.catalog.utility_options(agent, self.preferences.offer(agent)) is None:
            return None
        async with self.side_agent(toolless_spec(agent)) as side:
            with anyio.move_on_after(_UTILITY_SECONDS):
                await side.link.connect(side.spec)
                options = self.catalog.utility_options(agent, side.link.offer)
                return await side.ask(text, attachments=attachments, options=options)
        raise EchoInkError(_("The utility model did not answer in time."), _("Try again."))

    async def archive_sessions(self, agent: str, session_ids: Sequence[str]) -> None:
        """Only tidying, so a failure is nobody's concern."""
        with suppress(EchoInkError):
            async with self.side_agent(toolless_spec(agent)) as side:
                session = await side.link.connect(side.spec)
                for session_id in session_ids:
                    await session.archive(session_id)

    @asynccontextmanager
    async def agent_slot(self, run: TurnRun) -> AsyncIterator[None]:
        """Holds a turn back while as many agents work as the settings allow."""
        while 0 < self.chat_settings.agents_at_once <= self._working:
            run.emit(ProgressReported(_("Waiting for another agent to finish")))
            await self._slot_freed.wait()
            run.emit(ProgressReported(""))
        self._working += 1
        try:
            yield
        finally:
            self._working -= 1
            self._slot_freed.set()
            self._slot_freed = anyio.Event()
