"""The app's end of a connection to one MCP server. It starts on first use, and after a failure."""

import json
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict
from typing import Any

import anyio
from anyio.abc import Process, TaskGroup, TaskStatus
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.to_thread import run_sync

from echoink_tui.changes.leftovers import SERVICE
from echoink_tui.errors import EchoInkError, first_error
from echoink_tui.harness.tool_server import LONGEST_MESSAGE, STREAM_ENDINGS
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.resources.secrets import SECRET
from echoink_tui.resources.servers import Server, Servers
from echoink_tui.store.redaction import MARK

Asker = Callable[[Json], Awaitable[Json]]
"""Takes the parameters of an elicitation and gives its result."""

START_SECONDS = 30
_EXIT_SECONDS = 8
_SHORTEST_SECRET = 6


class ServerError(EchoInkError):
    """The server did not start, hung or died."""


async def decline(_question: Json) -> Json:
    return {"action": "decline"}


class Connection:
    """Calls take turns, so that a server's question has one turn to go to."""

    def __init__(self, servers: Servers, tasks: TaskGroup) -> None:
        self._servers = servers
        self._tasks = tasks
        self._lock = anyio.Lock()
        self._child: _Child | None = None

    async def list_tools(self, server: Server) -> list[Json]:
        async with self._lock:
            return (await self._connected(server)).tools

    async def call(self, server: Server, tool: str, arguments: Json, ask: Asker) -> Json:
        async with self._lock:
            child = await self._connected(server)
            request = {"tool": tool, "arguments": arguments}
            return dict(await child.request(request, server.call_seconds, ask))

    async def _connected(self, server: Server) -> "_Child":
        child = self._child
        if child and child.server.launch == server.launch and not child.life.cancel_called:
            return child
        if child:
            child.life.cancel()
        if not await run_sync(self._servers.is_approved, server):
            raise EchoInkError(
                _("The MCP server {name} is not approved.").format(name=server.name),
                _("Review it with /trust, or `echoink trust`."),
            )
        secrets = await run_sync(self._servers.secrets.values, server.name, server.launch)
        child = self._child = _Child(server, secrets)
        await self._tasks.start(child.run, str(self._servers.folder(server.launch)))
        child.tools = await child.request({}, START_SECONDS, decline)
        await run_sync(self._servers.keep_tools, server, child.tools)
        return child


@asynccontextmanager
async def open_connection(servers: Servers) -> AsyncIterator[Connection]:
    try:
        async with anyio.create_task_group() as tasks:
            yield Connection(servers, tasks)
            tasks.cancel_scope.cancel()
    except BaseExceptionGroup as group:
        raise first_error(group) from None


async def verify(servers: Servers, server: Server) -> list[Json]:
    """Start the server, list its tools and stop it."""
    async with open_connection(servers) as connection:
        return await connection.list_tools(server)


class _Child:
    def __init__(self, server: Server, secrets: dict[str, str]) -> None:
        self.server = server
        self.tools: list[Json] = []
        self.life = anyio.CancelScope()
        self._secrets = secrets
        self._process: Process
        self._lines: BufferedByteReceiveStream

    async def run(self, folder: str, *, task_status: TaskStatus[None]) -> None:
        command = [sys.executable, "-P", "-m", "echoink_tui.resources.connector", SERVICE]
        # In a session of its own, so that a hang-up leaves it the time to stop the server.
        self._process = process = await anyio.open_process(
            command, stderr=subprocess.DEVNULL, start_new_session=True
        )
        assert process.stdin and process.stdout
        try:
            self._lines = BufferedByteReceiveStream(process.stdout)
            launch = json.dumps(asdict(self.server.launch) | {"cwd": folder})
            filled = SECRET.sub(lambda found: json.dumps(self._secrets[found[1]])[1:-1], launch)
            await process.stdin.send(f"{filled}\n".encode())
            task_status.started()
            with self.life:
                await anyio.sleep_forever()
        finally:
            with anyio.move_on_after(_EXIT_SECONDS, shield=True):
                await process.aclose()

    async def request(self, request: Json, seconds: float, ask: Asker) -> Any:
        """The time that the user takes over a question does not count."""
        reply: Json = {}
        try:
            reply = await self._exchange(request, seconds)
            while "question" in reply:
                reply = await self._exchange(await ask(reply["question"]), seconds)
        finally:
            if not reply.keys() & {"result", "refused"}:
                self.life.cancel()  # the only sure way to stop a call
        if "result" in reply:
            return reply["result"]
        if "refused" in reply and request:
            raise EchoInkError(self._without_secrets(reply["refused"]))
        self.life.cancel()
        problem = self._without_secrets(reply.get("failed") or reply["refused"]).rstrip(".")
        cause = _("The MCP server {name} failed: {problem}.")
        raise ServerError(
            cause.format(name=self.server.name, problem=problem),
            _("Check its settings in /mcp, and verify it there."),
        )

    async def _exchange(self, message: Json, seconds: float) -> Json:
        assert self._process.stdin
        try:
            with anyio.fail_after(seconds):
                await self._process.stdin.send(f"{json.dumps(message)}\n".encode())
                return dict(json.loads(await self._lines.receive_until(b"\n", LONGEST_MESSAGE)))
        except TimeoutError:
            return {"failed": _("no answer within {seconds:g} seconds").format(seconds=seconds)}
        except anyio.DelimiterNotFound:
            return {"failed": _("its reply is over the limit of 64 MiB")}
        except (*STREAM_ENDINGS, OSError):
            return {"failed": _("the connection ended")}

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets.values():
            text = text.replace(secret, MARK) if len(secret) >= _SHORTEST_SECRET else text
        return text
