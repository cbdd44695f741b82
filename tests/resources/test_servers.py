import json
import subprocess
import sys
from dataclasses import replace

import pytest

from echoink_tui.errors import EchoInkError
from echoink_tui.resources.connection import ServerError, decline, open_connection, verify
from echoink_tui.resources.launch import Launch, typed_launch
from echoink_tui.resources.survey import server_entries
from echoink_tui.store.home import find_home
from tests.resources.support import wait_until_gone
from tests.support.notes import write_notes

pytestmark = pytest.mark.anyio
KEY = "sk-" + "a1B2" * 8


async def baked(servers, server):
    async with open_connection(servers) as connection:
        result = await connection.call(server, "bake", {"what": "面包"}, decline)
    return result["content"][0]["text"]


async def test_a_stdio_server_gets_secrets_that_the_vault_never_holds(kitchen, vault):
    kitchen.launch = replace(kitchen.launch, env={"TOPPING": ' with "jam"'})
    server = kitchen.add()
    assert await baked(kitchen.servers, server) == 'Baked 面包 with "jam"'
    assert [(tool["name"], tool["reads"]) for tool in kitchen.servers.tools(server)][:2] == [
        ("bake", False),
        ("peek", True),
    ]
    assert "jam" not in (vault / ".echoink/resources/mcp/servers.json").read_text()
    wait_until_gone(kitchen.starts[0])


@pytest.mark.parametrize(("transport", "path"), [("http", "mcp"), ("sse", "sse")])
async def test_a_server_is_reached_by_its_address(kitchen, transport, path):
    command = [kitchen.launch.command, *kitchen.launch.args, transport]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            kitchen.launch = typed_launch(
                f"http://127.0.0.1:{int(process.stdout.readline())}/{path}"
            )
            assert kitchen.launch.transport == transport
            assert await baked(kitchen.servers, kitchen.add()) == "Baked 面包"
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("tool", "milliseconds", "problem"),
    [("hang", 500, "no answer within 0.5 seconds"), ("die", None, "The oven is on fire")],
)
async def test_a_server_that_hangs_or_dies_is_named_and_started_again(
    kitchen, tool, milliseconds, problem
):
    server = kitchen.add(timeoutMs=milliseconds)
    async with open_connection(kitchen.servers) as connection:
        with pytest.raises(ServerError, match=f"The MCP server kitchen failed: .*{problem}"):
            await connection.call(server, tool, {}, decline)
        await connection.call(replace(server, policy={}), "peek", {}, decline)
    assert kitchen.calls == ["peek"]
    for pid in kitchen.starts:
        wait_until_gone(pid)


@pytest.mark.parametrize(
    ("launch", "problem"),
    [
        (Launch("stdio", "no-such-program"), "no-such-program"),
        (Launch("stdio", sys.executable, ("-c", "exit('Sign in first')")), "Sign in first"),
        (Launch("stdio", "true", env={"A": "${secret:MISSING}"}), "needs the secret MISSING"),
    ],
)
async def test_a_server_that_cannot_start_says_why(kitchen, launch, problem):
    kitchen.launch = launch
    with pytest.raises(EchoInkError, match=problem):
        await verify(kitchen.servers, kitchen.add())


async def test_a_cloned_server_does_not_start_even_to_be_verified(kitchen):
    kitchen.clone()
    with pytest.raises(EchoInkError, match="not approved"):
        await verify(kitchen.servers, kitchen.servers.get("kitchen"))
    assert kitchen.starts == []


def test_approval_ends_when_a_script_or_the_policy_changes(kitchen, vault):
    write_notes(vault, {"tools/server.py": "one"})
    kitchen.launch = typed_launch("python tools/server.py")
    servers, server = kitchen.servers, kitchen.add()
    assert servers.is_approved(server)
    assert not servers.is_approved(replace(server, policy={"approval": "never"}))
    write_notes(vault, {"tools/server.py": "other"})
    assert not servers.is_approved(server)


@pytest.mark.parametrize(
    "target",
    [f"run --api-key {KEY}", "run --token hunter22", "https://example.org/mcp?key=hunter22"],
)
def test_a_key_in_an_argument_or_address_stays_out_of_the_vault(kitchen, vault, target):
    kitchen.launch = typed_launch(target)
    assert len(kitchen.servers.secrets.values("kitchen", kitchen.add().launch)) == 1
    assert target[-8:] not in (vault / ".echoink/resources/mcp/servers.json").read_text()


def test_the_agents_own_servers_are_imported_only(vault, home):
    opencode = '{"mcp": {"c": {"command": ["npx", "c"], "environment": {"K": "{env:K}"}},}} // hi'
    files = {
        ".codex/config.toml": '[mcp_servers.a]\ncommand = "uvx"\nargs = ["a"]\n',
        ".claude.json": json.dumps({"mcpServers": {"b": {"type": "sse", "url": "http://b/x"}}}),
        ".config/opencode/opencode.jsonc": opencode,
        ".hermes/config.yaml": "mcp_servers:\n  d:\n    url: http://d/mcp\n",
        ".gemini/settings.json": "{broken",
    }
    write_notes(home, files)
    entries = server_entries(find_home(vault))
    assert {(entry.obstacle, entry.scopes) for entry in entries} == {("imported only", ())}
    assert [entry.found for entry in entries] == [
        Launch("stdio", "uvx", ("a",)),
        Launch("sse", url="http://b/x"),
        Launch("stdio", "npx", ("c",), env={"K": "${secret:K}"}),
        Launch("http", url="http://d/mcp"),
    ]


def test_a_broken_file_is_named_and_kept(kitchen, vault):
    write_notes(vault, {".echoink/resources/mcp/servers.json": '{"servers": '})
    with pytest.raises(EchoInkError, match=r"servers\.json cannot be used: .*line 1"):
        kitchen.add()
    assert (vault / ".echoink/resources/mcp/servers.json").read_text() == '{"servers": '


def test_editing_a_cloned_server_does_not_approve_its_wish_to_run_unasked(kitchen):
    kitchen.clone()
    kitchen.servers.set_policy("kitchen", approval="never")
    assert not kitchen.servers.is_approved(kitchen.servers.get("kitchen"))
    assert kitchen.servers.save("kitchen", kitchen.launch, new=False).approval == "ask"


def test_settings_typed_by_hand_count_or_are_named(kitchen, vault):
    servers = {"a": {"transport": " STDIO", "command": "x"}, "b": {"transport": "ws", "url": "y"}}
    policies = {"echoink://vault/mcp/a": {"approval": "Deny", "disabledTools": "bake"}}
    files = {"mcp/servers.json": {"servers": servers}, "policies.json": {"policies": policies}}
    write_notes(vault / ".echoink/resources", {n: json.dumps(v) for n, v in files.items()})
    a, b = kitchen.servers.all()
    assert (a.launch.is_complete, a.approval, a.tools_off) == (True, "deny", ("bake",))
    assert b.resource.problem == "Its transport must be stdio, http or sse."
