"""Keeps keys back while the screen catches up with the key before them.

Over SSH keys come in bursts. Without this, what follows Ctrl+P would go to the composer and
be sent to an agent, and a letter would overtake the Backspace before it.
"""

from collections import deque
from collections.abc import Callable
from time import monotonic

from textual import events


class TypeAhead:
    def __init__(self) -> None:
        self.held: deque[events.Key | events.Paste] = deque()
        self._awaited: list[tuple[Callable[[], object], float]] = []

    def wait_for(self, is_ready: Callable[[], object], seconds: float) -> None:
        self._awaited.append((is_ready, monotonic() + seconds))

    @property
    def is_waiting(self) -> bool:
        now = monotonic()
        self._awaited = [(ready, end) for ready, end in self._awaited if now < end and not ready()]
        return bool(self._awaited)
