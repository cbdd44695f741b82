"""The vault's record of changes, for the event loop."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import anyio

from echoink_tui.harness.conversation import first_words
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.signals import Signal
from echoink_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from echoink_tui.changes.history import History
    from echoink_tui.changes.merge import Side
    from echoink_tui.changes.records import Change
    from echoink_tui.changes.tracking import TrackedTurn
    from echoink_tui.changes.writing import Write

P = ParamSpec("P")
T = TypeVar("T")


class VaultChanges:
    def __init__(self, workspace: Workspace) -> None:
        self.changed: Signal[[]] = Signal()
        """Something was recorded, reverted, kept or forgotten."""
        self.running: dict[str, TrackedTurn] = {}
        self._workspace = workspace
        self._history: History | None = None
        self._opening = threading.Lock()
        self._calls = 0
        self._is_closing = False
        workspace.closing.callback(self._close)

    @property
    def history(self) -> "History":
        """It blocks, from opening on, so use it in a thread."""
        from echoink_tui.changes.history import History

        with self._opening:
            self._history = self._history or History(self._workspace.home)
            return self._history

    async def call(
        self, work: Callable[Concatenate["History", P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` in a thread. Once begun, it is waited for, even by a cancelled task."""
        self._calls += 1
        try:
            return await anyio.to_thread.run_sync(lambda: work(self.history, *args, **kwargs))
        finally:
            self._calls -= 1
            if self._is_closing:
                self._close()

    async def change(
        self, work: Callable[Concatenate["History", P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`call`, for work that alters the record."""
        try:
            return await self.call(work, *args, **kwargs)
        finally:
            self.changed()

    async def apply(
        self,
        writes: Sequence["Write"],
        *,
        run: TurnRun | None = None,
        label: str = "",
        turn: str = "",
        conversation: str = "",
        prefer: "Side | None" = None,
    ) -> list["Change"]:
        """Write files as part of a turn, running or ended, or else as an edit of the user's."""
        if run:
            label, turn, conversation = label or label_of(run), run.id, run.conversation.id
        return await self.change(
            lambda history: history.apply(
                writes, label=label, turn=turn, conversation=conversation, prefer=prefer
            )
        )

    async def so_far(self, run: TurnRun) -> list["Change"]:
        """What the agent of a running turn has changed by itself."""
        tracked = self.running.get(run.id)
        return await self.call(lambda _history: tracked.so_far()) if tracked else []

    def _close(self) -> None:
        """A snapshot in the background ends only after this, so the last call closes the file."""
        self._is_closing = True
        if self._history and not self._calls:
            self._history.close()
            self._history = None


def label_of(run: TurnRun) -> str:
    """Nothing of a conversation that is not saved may reach the disk."""
    return first_words(run.request.text) if run.conversation.is_saved else ""
