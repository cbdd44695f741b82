"""What the Knowledge commands share: the vault's parts, the held runs, and the lock on runs."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

import anyio

from echoink_tui.harness.claims import POLL_SECONDS, claim, claim_when_free
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _
from echoink_tui.protocol.events import ProgressReported
from echoink_tui.protocol.requests import Attachment
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.settings import Settings
from echoink_tui.vault.layout import WikiSettings

if TYPE_CHECKING:
    from echoink_tui.changes.history import History
    from echoink_tui.changes.records import Change
    from echoink_tui.knowledge.held import HeldRuns
    from echoink_tui.vault.health import Health
    from echoink_tui.vault.vault import Vault

T = TypeVar("T")

_LOCK = "knowledge-run"


class Notes(Protocol):
    @property
    def vault(self) -> "Vault": ...

    async def health(self) -> "Health": ...

    async def record_check(self, kind: str, *, succeeded: bool) -> "Health": ...


class Changes(Protocol):
    async def change(self, work: Callable[["History"], T]) -> T: ...

    async def so_far(self, run: TurnRun) -> Sequence["Change"]: ...


class Knowledge:
    def __init__(
        self,
        settings: Settings,
        notes: Notes,
        changes: Changes,
        picture: Callable[[Path, str], Attachment],
    ) -> None:
        self.settings = settings
        self.notes = notes
        self.changes = changes
        self.picture = picture
        """Blocks. Makes an image file, given with its label, fit for an agent."""
        self.changed: Signal[[]] = Signal()
        """A run has ended, or a held one was decided on."""
        self.accepted: Signal[str] = Signal()
        """Files of that held turn have reached the vault."""

    @property
    def vault(self) -> "Vault":
        return self.notes.vault

    @property
    def held(self) -> "HeldRuns":
        from echoink_tui.knowledge.held import HeldRuns

        return HeldRuns(self.vault.home)

    @property
    def privacy(self) -> PrivacySettings:
        return self.settings.get(PrivacySettings)

    @property
    def rules_file(self) -> str:
        return self.settings.get(WikiSettings).rules_file

    async def catch_up(self) -> None:
        await anyio.to_thread.run_sync(self.vault.catch_up, abandon_on_cancel=True)

    @asynccontextmanager
    async def serial(self, run: TurnRun) -> AsyncIterator[None]:
        """One Knowledge run at a time, across processes. `cancel` stops the one that has it."""

        def waits() -> bool:
            if not run.turn.progress:
                run.emit(ProgressReported(_("Waiting for another Knowledge run to finish")))
            return True

        async with claim_when_free(self.vault.home.data, _LOCK, waits):
            if run.turn.progress:
                run.emit(ProgressReported(""))
            self._stop_file.unlink(missing_ok=True)
            listening = anyio.CancelScope()
            run.harness.background.start(self._stop_when_asked, run, listening)
            try:
                yield
            finally:
                listening.cancel()
                self.changed()

    def cancel(self) -> bool:
        """Whether there was a run to stop, in any process."""
        with claim(self.vault.home.data, _LOCK) as free:
            if not free:
                self._stop_file.touch()
            return not free

    async def write_note(
        self, run: TurnRun, path: str, prompt: str, attachments: Sequence[Attachment] = ()
    ) -> str:
        """A staged run in which the agent writes one note. Returns the turn's outcome."""
        from echoink_tui.knowledge.single_note import write_note

        await write_note(self, run, path, prompt, attachments)
        return run.outcome

    @property
    def _stop_file(self) -> Path:
        return self.vault.home.data / f"{_LOCK}.stop"

    async def _stop_when_asked(self, run: TurnRun, listening: anyio.CancelScope) -> None:
        with listening:
            while not self._stop_file.exists():  # noqa: ASYNC110 - the wish may be another process's
                await anyio.sleep(POLL_SECONDS)
            run.conversation.stop()
