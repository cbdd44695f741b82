"""`echo_note` as an MCP tool."""

import json
from collections.abc import Awaitable, Callable

import anyio

from echoink_tui.diary.calls import ENTRY_WRITES, tool_definition
from echoink_tui.harness.tools import PAGE_BYTES, Tool, Toolbox, paged
from echoink_tui.protocol.json_object import Json

SERVER = "echoink-diary"
"""Without an underscore, which Gemini's policy reads as the end of a server's name."""


def diary_toolbox(answer: Callable[[Json], Awaitable[Json]]) -> Toolbox:
    """Replies are paged, since an agent saves one that it finds too long to a file."""

    async def call(arguments: Json) -> str:
        page = arguments.get("page")
        reply = await answer({name: value for name, value in arguments.items() if name != "page"})
        text = json.dumps(reply, ensure_ascii=False)
        if arguments["action"] not in ENTRY_WRITES:
            return paged(text, page if isinstance(page, int) else 1)
        # To ask for its second page would be to write again.
        is_long = len(text.encode(errors="replace")) > PAGE_BYTES
        return json.dumps({"entries": [{"id": reply["entries"][0]["id"]}]}) if is_long else text

    async def tools() -> list[Tool]:
        found = await anyio.to_thread.run_sync(tool_definition)
        schema = found["inputSchema"]
        schema = schema | {"properties": schema["properties"] | {"page": {"type": "integer"}}}
        return [Tool(found["name"], found["description"], schema, call)]

    return tools
