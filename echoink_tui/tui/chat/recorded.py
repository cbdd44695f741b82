"""Keeps a transcript's chips and held runs true to what happened after a turn had ended."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.tui.shell.refresher import Refresher
from echoink_tui.tui.transcript.parts import FileChip, Reverted
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.knowledge import knowledge_of
from echoink_tui.workspace.notes import Notes

if TYPE_CHECKING:
    from echoink_tui.changes.history import History
    from echoink_tui.changes.records import Change
    from echoink_tui.tui.chat.pane import ChatPane


class RecordedFiles:
    def __init__(self, pane: "ChatPane") -> None:
        self._pane, self._app = pane, pane.echoink
        self._changes = self._app.workspace.part(VaultChanges)
        self._knowledge = self._app.workspace.part(knowledge_of)
        self._refresher = Refresher(self._app, self._read)

    def watch(self) -> list[Callable[[], None]]:
        """Returns the functions that end it."""
        self._refresher.catch_up()
        signals = (
            self._changes.changed,
            self._knowledge.changed,
            # An undo by another process is noticed by the files that it changes.
            self._app.workspace.part(Notes).changed,
            self._pane.transcript.turns_added,
        )
        return [signal.listen(self._refresher.outdate) for signal in signals]

    async def _read(self) -> None:
        transcript, conversation = self._pane.transcript, self._pane.conversation.id
        ends = {turn.id: turn.end for turn in transcript.turns if turn.end}
        held = {turn for turn, end in ends.items() if end.outcome == "held"}
        # Their files are put on record only after a crash, or when they are accepted.
        late = [*held, *(turn for turn, end in ends.items() if end.interrupted)]
        if not (late or any(turn.files for turn in transcript.turns)):
            return
        # A record that cannot be read is reported by whatever needs it.
        with suppress(EchoInkError):
            chips = await self._changes.call(_chips, conversation, late)
            waiting = await run_sync(self._knowledge.held.turns) if held else []
            if transcript.is_attached:
                transcript.correct(chips, decided=held.difference(waiting))


def _chips(history: "History", conversation: str, late: Sequence[str]) -> dict[str, list[FileChip]]:
    return {
        record.turn: [
            FileChip(c.path, c.status, c.added, c.removed, _reverted(c)) for c in record.files
        ]
        for record in history.ledger.reverted_or_among(conversation, late)
    }


def _reverted(change: "Change") -> Reverted:
    from echoink_tui.changes.records import WHOLE

    return "wholly" if change.reverted == WHOLE else "partly" if change.reverted else "not"
