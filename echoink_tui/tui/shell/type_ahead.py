"""Keeps keys back while the screen catches up with the key before them.

Over SSH keys come in bursts. Without this, what follows Ctrl+P would go to the composer and
be sent to an agent, and a letter would overtake the Backspace before it.
"""

from collections import deque
from collections.abc import Callable
from time import monotonic

from textual import events

Typed = events.Key | events.Paste

_LONGEST_WAIT_SECONDS = 1.0


class TypeAhead:
    def __init__(self) -> None:
        self.held: deque[Typed] = deque()
        self._awaited: list[tuple[Callable[[], object], float]] = []
        self._last_text: tuple[Typed, float] | None = None

    def wait_for(self, is_ready: Callable[[], object]) -> None:
        self._awaited.append((is_ready, monotonic() + _LONGEST_WAIT_SECONDS))

    def key_sent(self, key: events.Key) -> None:
        """Its binding runs only once it has bubbled up through every widget's queue."""
        self.wait_for(lambda: _is_dealt_with(key))

    def text_sent(self, text: Typed) -> None:
        """More text may follow at once, since it joins the same queue."""
        self._last_text = (text, monotonic() + _LONGEST_WAIT_SECONDS)

    @property
    def is_waiting(self) -> bool:
        now = monotonic()
        self._awaited = [(ready, end) for ready, end in self._awaited if now < end and not ready()]
        return bool(self._awaited)

    @property
    def is_text_on_its_way(self) -> bool:
        if self._last_text is None:
            return False
        text, end = self._last_text
        return monotonic() < end and not _is_dealt_with(text)


def _is_dealt_with(event: Typed) -> bool:
    return event._stop_propagation or not event.is_forwarded
