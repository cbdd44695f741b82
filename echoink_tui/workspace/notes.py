"""The workspace's vault: its index, kept current, and its health."""

import asyncio
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.signals import Signal
from echoink_tui.vault.layout import WikiSettings
from echoink_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from echoink_tui.vault.findings import Finding
    from echoink_tui.vault.health import Health
    from echoink_tui.vault.live import IndexEvent
    from echoink_tui.vault.vault import Vault
    from echoink_tui.vault.watch import Changes


class Notes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.changed: Signal[Changes] = Signal()
        """The index has caught up with these paths; None stands for any."""
        self.progressed: Signal[int, int] = Signal()
        """How many files of how many are indexed. The last call of a build has them equal."""
        self.checked: Signal[[]] = Signal()
        self.finders: list[Callable[[], Iterable[Finding]]] = []
        """Blocking calls through which features add findings of their own to the health."""
        self.is_indexing = False

    @cached_property
    def vault(self) -> "Vault":
        """Its calls block, so make them in a thread."""
        from echoink_tui.vault.vault import Vault

        vault = Vault(self._workspace.home)
        self._workspace.closing.push_async_callback(anyio.to_thread.run_sync, vault.close)
        return vault

    def added_findings(self) -> "list[Finding]":
        """It blocks."""
        return [found for find in self.finders for found in find()]

    async def health(self) -> "Health":
        """By the index as it stands."""
        vault, wiki = self.vault, self._workspace.settings.get(WikiSettings)

        def check() -> "Health":
            from echoink_tui.vault.health import check_health

            return check_health(vault, wiki, self.added_findings())

        return await anyio.to_thread.run_sync(check)

    async def record_check(self, kind: str = "check", *, succeeded: bool = True) -> "Health":
        """Add a run to the history of checks, with the score that the vault has now."""
        from echoink_tui.vault.history import record_check

        await anyio.to_thread.run_sync(self.vault.catch_up, abandon_on_cancel=True)
        score = (await self.health()).score
        background = self._workspace.background
        try:
            await background.call(record_check, self.vault, kind, succeeded=succeeded, score=score)
        except EchoInkError as error:  # it must not turn a run that is committed into a failure
            background.problems(error)
        self.checked()
        return await self.health()

    async def follow_disk(self) -> None:
        loop, live = asyncio.get_running_loop(), self.vault.live
        self.is_indexing = True
        # Not `anyio.from_thread`, which would make the index's thread wait for the loop.
        live.subscribe(lambda event: loop.call_soon_threadsafe(self._announce, event))
        live.start()

    def _announce(self, event: "IndexEvent") -> None:
        from echoink_tui.vault.live import IndexChanged, IndexProgressed

        self.is_indexing = isinstance(event, IndexProgressed)
        if isinstance(event, IndexProgressed):
            self.progressed(event.done, event.total)
            return
        self.progressed(0, 0)
        if isinstance(event, IndexChanged):
            self.changed(event.paths)
        else:
            self._workspace.background.problems(event.error)


def vault_of(workspace: Workspace) -> "Vault":
    return workspace.part(Notes).vault
