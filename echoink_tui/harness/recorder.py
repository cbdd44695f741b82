"""Takes a running turn's events to the reducer, the listeners and the store, each at its pace."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

import anyio

from echoink_tui.harness.backlog import Backlog
from echoink_tui.harness.signals import Pacer, Signal
from echoink_tui.plaintext import PlainStream, plain
from echoink_tui.protocol.compaction import compacted
from echoink_tui.protocol.events import Event, TextArrived, ThoughtArrived, TurnEnded, TurnStarted
from echoink_tui.protocol.turn import reduce, replay
from echoink_tui.store.conversations import ConversationStore

T = TypeVar("T")
Streamed = TextArrived | ThoughtArrived

_SHOW_SECONDS = 0.04
_SAVE_SECONDS = 0.5


class Recorder:
    def __init__(
        self, turn_id: str, started: TurnStarted, store: ConversationStore, backlog: Backlog
    ) -> None:
        self.turn = replay(turn_id, [started])
        self.happened: Signal[Event] = Signal()
        """Each event, cleaned of escapes, with chunks of text that came together joined."""
        self.advanced: Signal[[]] = Signal()
        """`turn` has changed; once for a burst of events."""
        self._store = store
        self._backlog = backlog
        self._saved: list[Event] = [started]
        self._unsaved: list[Event] = []
        self._chunks: list[str] = []
        self._chunk_kind: type[Streamed] = TextArrived
        kinds: list[type[Streamed]] = [TextArrived, ThoughtArrived]
        self._streams = {kind: PlainStream() for kind in kinds}
        self._showing = Pacer(_SHOW_SECONDS, self._show)
        self._saving = Pacer(_SAVE_SECONDS, self._save)

    def emit(self, event: Event) -> None:
        if isinstance(event, Streamed):
            if type(event) is not self._chunk_kind:
                self.flush()
                self._chunk_kind = type(event)
            self._chunks.append(event.text)
        else:
            self.flush()
            self._apply(cleaned(event))
        self._showing.want()

    def flush(self) -> None:
        """Bring `turn` up to date with the chunks that wait."""
        if self._chunks:
            text, self._chunks = self._streams[self._chunk_kind].feed("".join(self._chunks)), []
            if text:
                self._apply(self._chunk_kind(text))

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._showing.run)
            tasks.start_soon(self._saving.run)

    async def end(self, ended: TurnEnded) -> None:
        """Call it after `run` is cancelled. Returns once the turn is stored, if there is room."""
        self.flush()
        for kind, stream in self._streams.items():
            if held := stream.finish():
                self._apply(kind(held))
        self._apply(cleaned(ended))
        self.advanced()
        events = self._saved + self._unsaved
        self._backlog.add(lambda: self._store.end_turn(self.turn, compacted(events)))
        await self._backlog.settled()

    def _apply(self, event: Event) -> None:
        if self.turn.end is None:
            self.turn = reduce(self.turn, event)
            self._unsaved.append(event)
            self._saving.want()
            self.happened(event)

    def _show(self) -> None:
        self.flush()
        self.advanced()

    def _save(self) -> None:
        batch, self._unsaved = compacted(self._unsaved), []
        self._saved += batch
        self._backlog.add(self._store.append_events, self.turn.id, batch)


def cleaned(value: T) -> T:
    """A copy with every string made `plain`, or the value itself where all of them are."""
    result: Any = value
    if not value:
        return value
    if isinstance(value, str):
        result = plain(value)
    elif isinstance(value, tuple):
        result = tuple(map(cleaned, value))
    elif is_dataclass(value) and not isinstance(value, type):
        old = {field.name: getattr(value, field.name) for field in fields(value)}
        new = {name: cleaned(item) for name, item in old.items()}
        result = value if new == old else replace(value, **new)
    return cast(T, result)
