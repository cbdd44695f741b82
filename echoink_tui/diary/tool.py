"""`echo_note` as an MCP tool."""

import json
from collections.abc import Awaitable, Callable

import anyio

from echoink_tui.diary.calls import tool_definition
from echoink_tui.harness.tools import Tool, Toolbox
from echoink_tui.protocol.json_object import Json

SERVER = "echoink-diary"
"""Without an underscore, which Gemini's policy reads as the end of a server's name."""


def diary_toolbox(answer: Callable[[Json], Awaitable[Json]]) -> Toolbox:
    async def call(arguments: Json) -> str:
        return json.dumps(await answer(arguments), ensure_ascii=False)

    async def tools() -> list[Tool]:
        found = await anyio.to_thread.run_sync(tool_definition)
        return [Tool(found["name"], found["description"], found["inputSchema"], call)]

    return tools
