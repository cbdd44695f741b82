"""JSON-RPC over an agent's stdio, one message a line, in both directions."""

import json
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Any

import anyio
from anyio.abc import Process, TaskGroup

from echoink_tui.backends import traffic, troubles
from echoink_tui.backends.framing import Lines, message_in
from echoink_tui.backends.process import exit_code
from echoink_tui.backends.profile import Profile
from echoink_tui.backends.session import AgentError
from echoink_tui.protocol.json_object import Json

MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
"""What reading a message of the wrong shape raises."""

_UNKNOWN_METHOD, _BAD_PARAMETERS, _CANCELLED = -32601, -32602, -32800
_STDERR_BYTES = 4_000
_CHECK_SECONDS = 0.5
_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)

_log = logging.getLogger(__name__)


class RemoteError(Exception):
    """The agent answered a request with an error."""

    def __init__(self, error: object) -> None:
        fields = error if isinstance(error, dict) else {"message": error}
        self.code = fields.get("code")
        message, data = str(fields.get("message", "")), fields.get("data")
        detail = (data.get("details") or data.get("message")) if isinstance(data, dict) else data
        super().__init__(
            f"{message}: {detail}" if detail and str(detail) not in message else message
        )


class Peer:
    def __init__(self, process: Process, profile: Profile, tasks: TaskGroup, logged: bool) -> None:
        self.on_notification: Callable[[str, Json], None] = lambda _method, _params: None
        self.requests: dict[str, Callable[[Json], Awaitable[Json]]] = {}
        """The agent's requests that we answer, by method."""
        self.stderr = b""
        """Its end."""
        self.tasks = tasks
        self._process = process
        self._profile = profile
        self._logged = logged
        self._failure: AgentError | None = None
        self._ids = count(1)
        self._awaited: dict[int | str | None, Callable[[Json], None]] = {}
        self._waits: set[anyio.Event] = set()
        self._answering: dict[int | str, anyio.CancelScope] = {}
        self._heard_at = time.monotonic()
        self._outbox, self._unsent = anyio.create_memory_object_stream[bytes](math.inf)
        for work in (self._read, self._write, self._read_stderr):
            tasks.start_soon(work)

    @property
    def is_alive(self) -> bool:
        return self._failure is None and self._process.returncode is None

    def notify(self, method: str, params: Json | None = None) -> None:
        self._send({"method": method} | ({} if params is None else {"params": params}))

    async def request(self, method: str, params: Json, patience: Callable[[], float]) -> Json:
        """Raises `RemoteError` for an error reply, and `AgentError` for death or silence."""
        request_id, replied, reply = next(self._ids), anyio.Event(), dict[str, Any]()

        def keep(message: Json) -> None:
            reply.update(message)
            replied.set()

        self._awaited[request_id] = keep
        self._send({"id": request_id, "method": method, "params": params})
        try:
            await self.wait(replied, patience, lambda: bool(reply))
        finally:
            del self._awaited[request_id]
        if reply.get("error") is not None:
            raise RemoteError(reply["error"])
        return reply["result"] if isinstance(reply.get("result"), dict) else {}

    async def wait(
        self, event: anyio.Event, patience: Callable[[], float], happened: Callable[[], bool]
    ) -> None:
        """Until `happened`. A failure sets `event` too. Time that we take is not silence."""
        self._heard_at = time.monotonic()
        self._waits.add(event)
        try:
            while not (happened() or self._failure):
                with anyio.move_on_after(_CHECK_SECONDS):
                    await event.wait()
                silence = 0 if self._answering else time.monotonic() - self._heard_at
                if happened():
                    break
                if self._process.returncode is not None and silence > _CHECK_SECONDS:
                    await self._fail_with_exit()
                elif silence > patience():
                    self._fail(troubles.silence(self._profile, patience(), self.stderr))
        finally:
            self._waits.discard(event)
        if self._failure and not happened():
            raise self._failure

    def withdraw(self, request_id: int | str, *, answer: bool = False) -> None:
        """The agent has taken its request back. ACP still wants an `answer`; Codex does not."""
        if answering := self._answering.pop(request_id, None):
            answering.cancel()
            if answer:
                error = {"code": _CANCELLED, "message": "Request cancelled"}
                self._send({"id": request_id, "error": error})

    def close(self) -> None:
        self._outbox.close()
        self._unsent.close()

    def _send(self, message: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode()
        self._record("sent", line)
        with suppress(*_CLOSED):
            self._outbox.send_nowait(line + b"\n")

    def _record(self, direction: traffic.Direction, data: bytes) -> None:
        if self._logged:
            traffic.record(self._profile.name, direction, data)

    async def _write(self) -> None:
        """A task of its own, so that an agent which has stopped reading holds nobody up."""
        assert self._process.stdin is not None
        with suppress(*_CLOSED):
            async for line in self._unsent:
                await self._process.stdin.send(line)

    async def _read_stderr(self) -> None:
        assert self._process.stderr is not None
        with suppress(*_CLOSED):
            async for data in self._process.stderr:
                self.stderr = (self.stderr + data)[-_STDERR_BYTES:]
                self._record("stderr", data)
                await anyio.lowlevel.checkpoint()

    async def _read(self) -> None:
        assert self._process.stdout is not None
        lines = Lines()
        try:
            with suppress(*_CLOSED):
                async for data in self._process.stdout:
                    for line in lines.feed(data):
                        self._take(line)
                    await anyio.lowlevel.checkpoint()
        except AgentError as error:
            self._fail(error)
        else:
            self._take(lines.feed(b"\n")[0])
            await self._fail_with_exit()

    def _take(self, line: bytes) -> None:
        message = message_in(line)
        if line:
            self._record("received" if message else "noise", line)
        if message is None:
            return
        self._heard_at = time.monotonic()
        method, request_id = message.get("method"), message.get("id")
        if not isinstance(method, str):
            if keep := self._awaited.get(request_id):
                keep(message)
        elif request_id is None:
            try:
                self.on_notification(method, message.get("params") or {})
            except MALFORMED as error:
                _log.warning("Skipped a malformed notification: %s", type(error).__name__)
        else:
            scope = self._answering[request_id] = anyio.CancelScope()
            self.tasks.start_soon(self._answer, request_id, method, message.get("params"), scope)

    async def _answer(
        self, request_id: int | str, method: str, params: Any, scope: anyio.CancelScope
    ) -> None:
        reply: Json = {"error": {"code": _UNKNOWN_METHOD, "message": "Method not found"}}
        try:
            with scope:
                try:
                    if method in self.requests:
                        reply = {"result": await self.requests[method](params or {})}
                except MALFORMED:
                    reply = {"error": {"code": _BAD_PARAMETERS, "message": "Invalid params"}}
                if not scope.cancel_called:
                    self._send({"id": request_id, **reply})
        finally:
            self._answering.pop(request_id, None)
            self._heard_at = time.monotonic()

    async def _fail_with_exit(self) -> None:
        code = await exit_code(self._process, 1)
        await anyio.sleep(0.02)  # for its last words on stderr
        self._fail(troubles.exited(self._profile, code, self.stderr))

    def _fail(self, error: AgentError) -> None:
        self._failure = self._failure or error
        for event in self._waits:
            event.set()
        for scope in self._answering.values():
            scope.cancel()


@asynccontextmanager
async def open_peer(process: Process, profile: Profile, *, logged: bool) -> AsyncIterator[Peer]:
    async with anyio.create_task_group() as tasks:
        peer = Peer(process, profile, tasks, logged)
        try:
            yield peer
        finally:
            tasks.cancel_scope.cancel()
            peer.close()
