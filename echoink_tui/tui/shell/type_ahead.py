"""Keeps keys back while the screen catches up with the key before them.

Over SSH keys come in bursts. Without this, what follows Ctrl+P would go to the composer and
be sent to an agent, and what follows Ctrl+T would go to the old tab.
"""

from collections import deque
from collections.abc import Callable
from time import monotonic

from textual import events


class TypeAhead:
    def __init__(self) -> None:
        self.held: deque[events.Key | events.Paste] = deque()
        self._is_ready: Callable[[], object] | None = None
        self._deadline = 0.0

    def wait_for(self, is_ready: Callable[[], object], seconds: float) -> None:
        self._is_ready, self._deadline = is_ready, monotonic() + seconds

    @property
    def is_waiting(self) -> bool:
        if self._is_ready and (monotonic() > self._deadline or self._is_ready()):
            self._is_ready = None
        return self._is_ready is not None
