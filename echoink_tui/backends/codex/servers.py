"""Codex starts MCP servers beside a thread, and a turn that comes sooner lacks their tools."""

from collections.abc import Callable, Iterable

import anyio

from echoink_tui.protocol.json_object import Json

_LONGEST_WAIT_SECONDS = 15
_CHECK_SECONDS = 0.01


class OurServers:
    def __init__(self, names: Iterable[str]) -> None:
        self._starting = set(names)

    def notified(self, params: Json) -> None:
        """Of `mcpServer/startupStatus/updated`."""
        if params["status"] != "starting":
            self._starting.discard(params["name"])

    async def wait(self, gives_up: Callable[[], bool]) -> None:
        """Until each is ready or has failed. One that takes too long holds up one turn only."""
        with anyio.move_on_after(_LONGEST_WAIT_SECONDS) as waiting:
            while self._starting and not gives_up():  # noqa: ASYNC110
                await anyio.sleep(_CHECK_SECONDS)
        if waiting.cancelled_caught:
            self._starting.clear()
