"""Serves tools from inside the running EchoInk to the agents that it starts.

The index is warm here and the user can be asked here, so an agent gets only a small relay.
"""

import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable, Hashable
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path

import anyio
from anyio.abc import SocketListener, SocketStream

from echoink_tui.backends.session import McpServer
from echoink_tui.harness.background import Background
from echoink_tui.harness.tools import Toolbox
from echoink_tui.system import listen_at, socket_place

Opener = Callable[[], AbstractAsyncContextManager[Toolbox]]
"""Entered when an agent connects, and left when it goes."""

_RELAY = str(Path(__file__).with_name("relay.py"))
_PREFIX = "echoink-tools-"


class ToolSocket:
    """Only this user can reach the socket, and a connection gets only what its ticket names."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._path = ""
        self._servers: dict[Hashable, McpServer] = {}
        self._tickets: dict[bytes, tuple[str, Opener]] = {}

    def offer(self, name: str, key: Hashable, opener: Opener) -> McpServer:
        """The same name and key give the same server, so that a session's spec stays equal."""
        if (name, key) not in self._servers:
            self._path = self._path or self._listen()
            ticket = os.urandom(16).hex()
            self._tickets[ticket.encode()] = (name, opener)
            command = (sys.executable, "-I", "-S", _RELAY, self._path, ticket)
            self._servers[name, key] = McpServer(name, command)
        return self._servers[name, key]

    def close(self) -> None:
        if self._path:
            shutil.rmtree(os.path.dirname(self._path), ignore_errors=True)

    def _listen(self) -> str:
        place = socket_place()
        path = os.path.join(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=place), "s")
        self._background.later(_remove_abandoned, place)
        self._background.start(self._accept, listen_at(path))
        return path

    async def _accept(self, listening: socket.socket) -> None:
        async with await SocketListener.from_socket(listening) as listener:
            while True:
                self._background.start(self._serve, await listener.accept())

    async def _serve(self, stream: SocketStream) -> None:
        from anyio.streams.buffered import BufferedByteReceiveStream

        from echoink_tui.harness.tool_server import STREAM_ENDINGS, ToolServer

        lines = BufferedByteReceiveStream(stream)
        async with stream:
            with suppress(*STREAM_ENDINGS, anyio.DelimiterNotFound):
                if offered := self._tickets.get(await lines.receive_until(b"\n", 64)):
                    name, opener = offered
                    async with opener() as toolbox:
                        await ToolServer(name, toolbox, stream.send).serve(lines)


def _remove_abandoned(place: str) -> None:
    """The folders of those who were killed before they could close."""
    import psutil

    for folder in Path(place).glob(f"{_PREFIX}*"):
        pid = folder.name.removeprefix(_PREFIX).partition("-")[0]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)
