"""Which process is working in a conversation, and the turns that a dead one left open."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import anyio

from echoink_tui.i18n import _
from echoink_tui.protocol.compaction import compacted
from echoink_tui.protocol.events import TurnEnded
from echoink_tui.protocol.turn import replay
from echoink_tui.store.conversations import ConversationStore
from echoink_tui.store.paths import private_dir

POLL_SECONDS = 0.2


@contextmanager
def claim(data: Path, conversation_id: str) -> Iterator[bool]:
    """Whether we got it. The system frees a claim when its process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(private_dir(data, "claims") / f"{conversation_id}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


@asynccontextmanager
async def claim_when_free(data: Path, name: str, waits: Callable[[], bool]) -> AsyncIterator[bool]:
    """`claim`, tried again for as long as `waits` says."""
    while True:
        with claim(data, name) as ours:
            if ours or not waits():
                yield ours
                return
        await anyio.sleep(POLL_SECONDS)


def close_interrupted(store: ConversationStore, conversation_id: str) -> None:
    """Call it with the claim in hand."""
    for turn_id in store.turn_ids(conversation_id, unended=True):
        events = store.events(turn_id)
        ended = TurnEnded(
            "failed",
            replay(turn_id, events).started_at,
            _("EchoInk closed during this turn, so it may be unfinished."),
            _("Review what it changed, then send the message again if you need to."),
            interrupted=True,
        )
        events = compacted([*events, ended])
        store.end_turn(replay(turn_id, events), events)
