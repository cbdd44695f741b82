"""The server's side of MCP, for tools only.

The SDK takes half a second to import, which every agent would wait for at its start. This speaks
the revisions that begin with `initialize`; a newer client falls back to them.
"""

import json
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import ByteStream
from anyio.streams.buffered import BufferedByteReceiveStream

from echoink_tui import __version__
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.background import explained
from echoink_tui.harness.tools import Toolbox
from echoink_tui.protocol.json_object import Json
from echoink_tui.system import stdin_readable

REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
LONGEST_MESSAGE = 64 * 2**20
STREAM_ENDINGS = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError)

_NOT_JSON, _INVALID_REQUEST, _NO_SUCH_METHOD, _INVALID_PARAMS = -32700, -32600, -32601, -32602
_INTERNAL_ERROR = -32603


class _Refusal(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.error = {"code": code, "message": message}


class ToolServer:
    def __init__(self, name: str, toolbox: Toolbox, send: Callable[[bytes], Awaitable[None]]):
        self._name = name
        self._toolbox = toolbox
        self._send = send
        self._sending = anyio.Lock()
        self._running: dict[str, anyio.CancelScope] = {}

    async def serve(self, lines: BufferedByteReceiveStream, *, grace: float = 0) -> None:
        """Until the input ends. Requests that are still open then get `grace` seconds."""
        async with anyio.create_task_group() as tasks:
            with suppress(*STREAM_ENDINGS, anyio.DelimiterNotFound):
                while True:
                    if line := (await lines.receive_until(b"\n", LONGEST_MESSAGE)).strip():
                        tasks.start_soon(self._take, line)
            tasks.cancel_scope.deadline = anyio.current_time() + grace

    async def _take(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return await self._reply(None, error=_Refusal(_NOT_JSON, "Not JSON").error)
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": cancelled}}:
                if scope := self._running.get(repr(cancelled)):
                    scope.cancel()
            case {"method": str(method), "id": request_id}:
                with anyio.CancelScope() as self._running[repr(request_id)]:
                    await self._answer(request_id, method, message.get("params"))
                self._running.pop(repr(request_id), None)
            case {"method": _} | {"result": _} | {"error": _}:
                pass
            case _:
                await self._reply(None, error=_Refusal(_INVALID_REQUEST, "Not a request").error)
        return None

    async def _answer(self, request_id: object, method: str, params: Any) -> None:
        try:
            result = await self._result(method, params if isinstance(params, dict) else {})
        except _Refusal as refusal:
            await self._reply(request_id, error=refusal.error)
        except Exception as error:
            failure = _Refusal(_INTERNAL_ERROR, str(explained(error)))
            await self._reply(request_id, error=failure.error)
        else:
            await self._reply(request_id, result=result)

    async def _result(self, method: str, params: Json) -> Json:
        match method:
            case "initialize":
                wanted = params.get("protocolVersion")
                return {
                    "protocolVersion": wanted if wanted in REVISIONS else REVISIONS[-1],
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": self._name, "version": __version__},
                }
            case "ping":
                return {}
            case "tools/list":
                listed = [
                    {"name": tool.name, "description": tool.description, "inputSchema": tool.schema}
                    | {"annotations": {"readOnlyHint": tool.read_only}}
                    for tool in await self._toolbox()
                ]
                return {"tools": listed}
            case "tools/call":
                return await self._call(params.get("name"), params.get("arguments") or {})
        raise _Refusal(_NO_SUCH_METHOD, f"Method not found: {method}")

    async def _call(self, name: object, arguments: object) -> Json:
        tool = next((tool for tool in await self._toolbox() if tool.name == name), None)
        if tool is None:
            raise _Refusal(_INVALID_PARAMS, f"There is no tool {name}, or it is switched off.")
        try:
            if not isinstance(arguments, dict):
                raise EchoInkError("Give the arguments as a JSON object.")
            result = await tool.call(arguments)
        except Exception as error:
            return {"content": [{"type": "text", "text": str(explained(error))}], "isError": True}
        if isinstance(result, str):
            return {"content": [{"type": "text", "text": result}], "isError": False}
        return result

    async def _reply(self, request_id: object, **outcome: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", "id": request_id} | outcome, ensure_ascii=False)
        async with self._sending:
            # Half a line would spoil the stream, so a cancelled request still finishes its reply.
            with anyio.move_on_after(10, shield=True), suppress(*STREAM_ENDINGS, OSError):
                await self._send(line.encode(errors="replace") + b"\n")


class Stdio(ByteStream):
    """This process's standard input and output."""

    async def receive(self, max_bytes: int = 65536) -> bytes:
        await stdin_readable()
        if data := os.read(sys.stdin.fileno(), max_bytes):
            return data
        raise anyio.EndOfStream

    async def send(self, item: bytes) -> None:
        await anyio.to_thread.run_sync(_write_out, item)

    async def send_eof(self) -> None:
        sys.stdout.close()

    async def aclose(self) -> None:
        await self.send_eof()


async def serve_stdio(name: str, toolbox: Toolbox) -> None:
    stdio = Stdio()
    await ToolServer(name, toolbox, stdio.send).serve(BufferedByteReceiveStream(stdio), grace=60)


def _write_out(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
