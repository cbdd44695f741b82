import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil

from echoink_tui.resources.launch import Launch
from echoink_tui.resources.servers import Servers
from echoink_tui.store.home import find_home
from tests.support.notes import write_notes
from tests.support.processes import is_alive, wait_until

SERVER = str(Path(__file__).with_name("server.py"))
FORMATS = Path(__file__).parents[1] / "formats"


class Kitchen:
    """The test server, and what it has done."""

    def __init__(self, vault):
        self.vault = vault
        self.log = vault.parent / "kitchen.log"
        self.log.touch()
        self.launch = Launch("stdio", sys.executable, (SERVER, str(self.log)))
        self.servers = Servers(find_home(vault))

    def add(self, **policy):
        """As the user would."""
        self.servers.save("kitchen", self.launch, new=True)
        self.servers.set_policy("kitchen", **policy)
        return self.servers.get("kitchen")

    def clone(self, *more_args):
        """As a cloned vault would bring it."""
        entry = self.launch.entry() | {"env": dict.fromkeys(more_args, "1")}
        text = json.dumps({"servers": {"kitchen": entry}})
        write_notes(self.vault, {".echoink/resources/mcp/servers.json": text})

    @property
    def calls(self):
        return [line for line in self.log.read_text().splitlines() if "start" not in line]

    @property
    def starts(self):
        return [int(line[6:]) for line in self.log.read_text().splitlines() if "start" in line]


def wait_until_gone(pid):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        wait_until(lambda: not is_alive(process))


def mcp_client(command, *args):
    """The official SDK's client."""
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    return Client(
        stdio_client(StdioServerParameters(command=command, args=args, env=dict(os.environ)))
    )


async def called(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return "Error: " * result.is_error + result.content[0].text


async def tool_names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


def offered(agent):
    """The servers that a scripted agent was given at its latest start, by name."""
    opened = [m["params"] for m in agent.received if "mcpServers" in m.get("params", {})]
    return {
        server["name"]: [server["command"], *server["args"]] for server in opened[-1]["mcpServers"]
    }


def with_stored_formats(vault):
    shutil.copytree(FORMATS / "resources", vault / ".echoink", dirs_exist_ok=True)
    shutil.copytree(FORMATS / "memory", vault / ".echoink/memory")
    return find_home(vault)


def restore_database(name, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript((FORMATS / name).read_text())
