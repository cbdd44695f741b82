"""The workspace's memory: what a turn is reminded of, and what is kept of it afterwards."""

from functools import cached_property
from typing import TYPE_CHECKING

from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _
from echoink_tui.memory.settings import MemorySettings
from echoink_tui.protocol.events import NoticeRaised, TextArrived
from echoink_tui.protocol.turn import Turn
from echoink_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from echoink_tui.memory.curator import Curator
    from echoink_tui.memory.store import Admission, MemoryStore

_MAINTENANCE = ("maintain", "reingest", "outputs", "inbox")


class Memory:
    """Its modules are imported only in a vault that uses it."""

    def __init__(self, workspace: Workspace) -> None:
        self.admitted: Signal[Admission] = Signal()
        """A capture has proposed a record."""
        self._workspace = workspace
        self._in_app = False

    @property
    def is_on(self) -> bool:
        return self._workspace.settings.get(MemorySettings).is_on(self._workspace.root)

    @property
    def is_allowed(self) -> bool:
        """Whether agents may search it, and past conversations, also before a first record."""
        return self._workspace.settings.get(MemorySettings).use != "off"

    @cached_property
    def store(self) -> "MemoryStore":
        from echoink_tui.memory.store import MemoryStore

        return MemoryStore(self._workspace.home)

    @cached_property
    def curator(self) -> "Curator":
        from echoink_tui.memory.curator import Curator

        return Curator(self._workspace.harness, self.store, self.admitted)

    async def remind(self, run: TurnRun) -> None:
        """A damaged memory costs a warning, not the turn."""
        if not (self.is_on and self._is_question(run.conversation, run.request.text)):
            return
        from echoink_tui.memory.briefing import briefing

        try:
            found = await run_sync(
                self.store.recalling, lambda memories: briefing(memories, run.request.text)
            )
        except EchoInkError as error:
            run.emit(NoticeRaised(str(error), "warning"))
        else:
            run.references += filter(None, [found])

    async def remember(self, run: TurnRun, text: str) -> None:
        from echoink_tui.memory.origins import turn_source

        source = turn_source(run.conversation.id, run.id)
        admission = await run_sync(self.store.remember, text, "", source)
        run.emit(TextArrived(admission.message()))
        if not self.is_on:
            warning = _("Memory is switched off, so no agent is told. Switch it on in /memory.")
            run.emit(NoticeRaised(warning, "warning"))

    def consider(self, conversation: Conversation, turn: Turn) -> None:
        """Capture a finished turn if it asks for that, or if it has committed maintenance."""
        if not (self.is_on and conversation.is_saved and turn.end):
            return
        from echoink_tui.memory.cues import cued

        text = turn.request.text
        is_cued = self._is_question(conversation, text) and cued(text)
        has_committed = (
            turn.files and self._workspace.harness.commands.name_in(text) in _MAINTENANCE
        )
        if turn.end.outcome == "completed" and (is_cued or has_committed):
            self.capture(turn.id)

    def capture(self, turn_id: str) -> None:
        if self.is_on:
            self.curator.capture(turn_id)

    async def resume(self) -> None:
        """In the app: index the records, and process the captures that the last exit cut short."""
        self._in_app = True
        if self.is_on:
            await run_sync(self.store.search, "", 1)
            await self.curator.sync(failed_too=False)

    async def finish(self) -> None:
        """A subcommand waits for its captures. The app leaves them for its next start."""
        if "curator" in vars(self):
            await self.curator.close(wait=not self._in_app)

    def _is_question(self, conversation: Conversation, text: str) -> bool:
        command = self._workspace.harness.commands.name_in(text)
        if conversation.kind == "chat":
            return command != "remember"
        return conversation.kind == "knowledge" and command in ("", "ask")
