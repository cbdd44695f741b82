"""Keeps what a screen shows in step with something that is slow to read and often changes."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


class Refresher:
    """Runs `read` one at a time, and once more for however many changes came meanwhile."""

    def __init__(
        self,
        app: "EchoInkApp",
        read: Callable[[], Awaitable[None]],
        is_wanted: Callable[[], object] = lambda: True,
    ) -> None:
        self.is_stale = True
        self._app, self._read, self._is_wanted = app, read, is_wanted
        self._is_reading = False

    def outdate(self, *_what_changed: object) -> None:
        """It can listen to any signal."""
        self.is_stale = True
        self.catch_up()

    def catch_up(self) -> None:
        """Call it when `is_wanted` may have become true."""
        if self.is_stale and not self._is_reading and self._is_wanted():
            self._is_reading = True
            self._app.attempt(self._read_until_fresh)

    async def _read_until_fresh(self) -> None:
        try:
            while self.is_stale and self._is_wanted():
                self.is_stale = False
                await self._read()
        finally:
            self._is_reading = False
