"""An MCP server on the official SDK. It notes its starts and calls in the file `sys.argv[1]`."""

import os
import socket
import sys

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("kitchen")


def note(line):
    with open(sys.argv[1], "a") as log:
        log.write(f"{line}\n")


@server.tool(description="Bake something")
def bake(what: str) -> str:
    note(f"bake {what}")
    return f"Baked {what}{os.environ.get('TOPPING', '')}"


@server.tool(description="Look into the oven", annotations=ToolAnnotations(read_only_hint=True))
def peek() -> str:
    note("peek")
    return "Golden"


@server.tool(description="Never answers")
async def hang() -> str:
    await anyio.sleep_forever()


@server.tool(description="Ends the server")
def die() -> str:
    print("The oven is on fire", file=sys.stderr, flush=True)
    os._exit(1)


class Order(BaseModel):
    flour: str


@server.tool(description="Asks the user")
async def order(ctx: Context) -> str:
    answer = await ctx.elicit("Which flour?", Order)
    return answer.data.flour if answer.action == "accept" else answer.action


def serve_on_loopback(transport):
    import uvicorn

    listening = socket.create_server(("127.0.0.1", 0))
    print(listening.getsockname()[1], flush=True)
    app = server.sse_app() if transport == "sse" else server.streamable_http_app()
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listening])


if __name__ == "__main__":
    note(f"start {os.getpid()}")
    serve_on_loopback(sys.argv[2]) if sys.argv[2:] else server.run()
