"""A child process that holds one connection through the MCP SDK, which is too heavy for the app.

It reads JSON lines: the server's settings, then one request at a time. It answers each with
`result`, `refused` or, as its last line, `failed`; before that it may send `question` and read the
reply. When its input ends, even by a crash of the app, it stops the server and exits.
"""

import json
import logging
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from math import inf
from typing import Any, TextIO

import anyio
import httpx2
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream
from mcp import Client, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from echoink_tui import __version__
from echoink_tui.errors import first_error
from echoink_tui.harness.tool_server import LONGEST_MESSAGE, STREAM_ENDINGS, Stdio
from echoink_tui.protocol.json_object import Json

_MOST_PAGES = 100
_LAST_WORDS = 400


async def main() -> None:
    lines = BufferedByteReceiveStream(Stdio())
    incoming, messages = anyio.create_memory_object_stream[Json](inf)
    async with incoming, messages, anyio.create_task_group() as tasks:
        tasks.start_soon(_work, messages)
        with suppress(*STREAM_ENDINGS):
            while True:
                incoming.send_nowait(json.loads(await lines.receive_until(b"\n", LONGEST_MESSAGE)))
        tasks.cancel_scope.cancel()


async def _work(messages: MemoryObjectReceiveStream[Json]) -> None:
    async def ask(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        _say(question=_as_json(params))
        return types.ElicitResult.model_validate(await messages.receive())

    launch = await messages.receive()
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        try:
            async with _transport(launch, errors) as transport:
                client = Client(
                    transport,
                    client_info=types.Implementation(name="echoink", version=__version__),
                    mode="legacy",  # in later revisions a server cannot ask in the middle of a call
                    elicitation_callback=ask,
                    validate_tool_results=False,
                )
                async with client:
                    async for request in messages:
                        _say(**await _answer(client, request))
        except Exception as raised:
            error = first_error(raised)
            errors.seek(0)
            last_words = " ".join(errors.read()[-_LAST_WORDS:].split())
            _say(failed=" – ".join(filter(None, [str(error) or type(error).__name__, last_words])))


@asynccontextmanager
async def _transport(launch: Json, errors: TextIO) -> AsyncIterator[Any]:
    async with AsyncExitStack() as stack:
        if launch["transport"] == "stdio":
            fields = {key: launch[key] for key in ("command", "args", "env", "cwd")}
            yield stdio_client(StdioServerParameters(**fields), errors)
        elif launch["transport"] == "sse":
            yield sse_client(launch["url"], launch["headers"], timeout=30, sse_read_timeout=86_400)
        else:
            # The app keeps the time.
            http = httpx2.AsyncClient(headers=launch["headers"], timeout=None)
            await stack.enter_async_context(http)
            yield streamable_http_client(launch["url"], http_client=http)


async def _answer(client: Client, request: Json) -> Json:
    try:
        if "tool" in request:
            result = _as_json(await client.call_tool(request["tool"], request["arguments"]))
            kept = ("content", "structuredContent", "isError")
            return {"result": {key: result[key] for key in kept if key in result}}
        return {"result": await _tools(client)}
    except MCPError as error:
        if error.code == types.CONNECTION_CLOSED:
            raise
        return {"refused": error.message}


async def _tools(client: Client) -> list[Json]:
    tools, cursor = [], None
    for _page in range(_MOST_PAGES if client.server_capabilities.tools else 0):
        listed = await client.list_tools(cursor=cursor)
        tools += [
            {"name": tool.name, "description": tool.description or "", "schema": tool.input_schema}
            | {"reads": bool(tool.annotations and tool.annotations.read_only_hint)}
            for tool in listed.tools
        ]
        if not (cursor := listed.next_cursor):
            break
    return tools


def _as_json(model: Any) -> Json:
    return dict(model.model_dump(mode="json", by_alias=True, exclude_none=True))


def _say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    logging.disable()
    anyio.run(main)
