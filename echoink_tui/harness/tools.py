"""Tools that EchoInk gives to agents over MCP. Their texts are for models, so not translated."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.protocol.json_object import Json

PAGE_BYTES = 24_000
"""Below the size at which agents cut a tool's reply short."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json
    call: Callable[[Json], Awaitable[str | Json]]
    """Gives text, or a whole MCP result. An `EchoInkError` becomes a failed result."""
    read_only: bool = False


Toolbox = Callable[[], Awaitable[Sequence[Tool]]]
"""The tools as of now. It is asked again before every call, so keep it quick."""


def reading_tool(
    name: str, description: str, answer: Callable[..., str], /, *required: str, **optional: str
) -> Tool:
    """A tool whose arguments are checked, whose `answer` may block, and whose reply is paged.

    A required argument is text. An optional one is given with its JSON type.
    """
    types = dict.fromkeys(required, "string") | optional | {"page": "integer"}
    properties = {argument: {"type": kind} for argument, kind in types.items()}

    def reply(arguments: Json) -> str:
        given = {key: arguments[key] for key in types if arguments.get(key) is not None}
        for key, kind in types.items():
            wanted = str if kind == "string" else int
            if (key in given or key in required) and type(given.get(key)) is not wanted:
                raise EchoInkError(f"Give the argument `{key}` as a JSON {kind}.")
        page = given.pop("page", 1)
        return paged(answer(**given), page)

    async def call(arguments: Json) -> str:
        return await anyio.to_thread.run_sync(reply, arguments, abandon_on_cancel=True)

    schema = {"type": "object", "properties": properties, "required": list(required)}
    return Tool(name, description, schema, call, read_only=True)


def paged(text: str, page: int) -> str:
    data, starts = text.encode(errors="replace"), [0]
    while (end := starts[-1] + PAGE_BYTES) < len(data):
        end = data.rfind(b"\n", end - PAGE_BYTES // 4, end) + 1 or end
        while data[end] & 0xC0 == 0x80:  # inside a character
            end -= 1
        starts.append(end)
    if not 1 <= page <= len(starts):
        raise EchoInkError(f"There is no page {page}.", f"The pages are 1 to {len(starts)}.")
    if page == len(starts):
        return data[starts[-1] :].decode()
    more = f"\n[Page {page} of {len(starts)}. Call again with page={page + 1} for more.]"
    return data[starts[page - 1] : starts[page]].decode() + more
