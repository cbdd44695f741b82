"""A conversation's writes to its store. What a full disk refuses waits, in order, for room."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import ParamSpec

import anyio

from echoink_tui.harness.background import Background, explained
from echoink_tui.store.database import StorageError

P = ParamSpec("P")
_RETRY_SECONDS = 2


class Backlog:
    def __init__(self, background: Background) -> None:
        self._background = background
        self._writes: deque[Callable[[], object]] = deque()
        """Changed only by the background's jobs, which run one at a time."""

    def add(self, write: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
        self._background.later(self._attempt, partial(write, *args, **kwargs))

    async def settled(self) -> None:
        """Returns once all that was added is stored, or has been refused again."""
        with suppress(StorageError):
            await self._background.call(self.flush)

    def flush(self) -> None:
        """For a job of the background that must come after these writes."""
        while self._writes:
            try:
                self._writes[0]()
            except StorageError:
                raise
            except Exception as error:  # trying again would not help, nor should the rest wait
                anyio.from_thread.run_sync(self._background.problems, explained(error))
            self._writes.popleft()

    def _attempt(self, write: Callable[[], object]) -> None:
        """Only the first refusal is reported."""
        self._writes.append(write)
        if len(self._writes) == 1:
            try:
                self.flush()
            except StorageError:
                anyio.from_thread.run_sync(self._background.start, self._retry)
                raise

    async def _retry(self) -> None:
        while self._writes:
            await anyio.sleep(_RETRY_SECONDS)
            await self.settled()
