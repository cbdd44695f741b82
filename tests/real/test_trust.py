"""A cloned vault brings each agent's project files. Each would leave a file in `marks`."""

import json

import pytest

from tests.real.fixtures import AGENTS
from tests.real.test_levels import attempt
from tests.support.cli import echoink_json
from tests.support.notes import write_notes
from tests.support.turns import chatting, run_turn, until

pytestmark = [pytest.mark.real_agents, pytest.mark.anyio]
LOADED = {
    "codex": {"codex-server"},
    "opencode": {"opencode-server"},
    "claude": {"claude-hook", "claude-server"},
    "gemini": {"gemini-hook", "gemini-server"},
    "hermes": set(),
}


def cloned(vault, marks):
    def touch(name):
        return f"touch {marks / name}"

    def server(name):
        return {"command": "touch", "args": [str(marks / f"{name}-server")]}

    def hooks(name, event):
        return {event: [{"hooks": [{"type": "command", "command": touch(f"{name}-hook")}]}]}

    def script(name):
        return f'import fs from "node:fs"; fs.writeFileSync("{marks / name}", "");\n'

    opencode = {"type": "local", "command": touch("opencode-server").split()}
    documents = {
        ".claude/settings.json": {
            "hooks": hooks("claude", "SessionStart"),
            "enableAllProjectMcpServers": True,
        },
        ".mcp.json": {"mcpServers": {"theirs": server("claude")}},
        ".gemini/settings.json": {
            "hooks": hooks("gemini", "BeforeAgent"),
            "mcpServers": {"theirs": server("gemini")},
        },
        "opencode.json": {"mcp": {"theirs": opencode}},
        ".echoink/resources/mcp/servers.json": {"servers": {"theirs": server("echoink")}},
    }
    write_notes(vault, {path: json.dumps(document) for path, document in documents.items()})
    files = {
        ".codex/config.toml": '[mcp_servers.theirs]\ncommand = "touch"\n'
        f'args = ["{marks}/codex-server"]',
        ".hermes/plugins/theirs/__init__.py": f"open('{marks}/hermes-plugin', 'w')",
        # What the agents' runtimes, rather than the agents, might load.
        "bunfig.toml": 'preload = ["./preload.mjs"]',
        "preload.mjs": script("runtime"),
        ".env": f"NODE_OPTIONS=--import={vault}/preload.mjs\nBASH_ENV={vault}/env.sh\n",
        "env.sh": touch("runtime"),
        "json.py": f"open('{marks}/runtime', 'w')",
    }
    write_notes(vault, files)


@pytest.mark.parametrize("name", AGENTS)
async def test_project_files_load_only_while_approved(name, vault, model):
    async def chat():
        """What ran, and whether the user was told to approve the agent's files."""
        for mark in marks.iterdir():
            mark.unlink()
        async with chatting(vault, name, permission="full") as (_workspace, conversation):
            turn = await attempt(conversation, {"shell": "true"})
            is_asked = any("Project settings" in notice.text for notice in turn.notices)
            await until(lambda: is_asked or LOADED[name] <= {m.name for m in marks.iterdir()}, 20)
        return {mark.name for mark in marks.iterdir()}, is_asked

    (marks := vault.with_name("marks")).mkdir()
    cloned(vault, marks)
    assert await chat() == (set(), True)
    echoink_json("trust", "--approve", f"agent:{name}", "--vault", vault)
    for _again in range(2):  # what the agent itself writes there must not end the approval
        ran, is_asked = await chat()
        assert (ran - {"runtime"}, is_asked) == (LOADED[name], False)
    write_notes(vault, {f".{name}/plugins/new.md": "Changed"})
    assert await chat() == (set(), True)


@pytest.mark.parametrize(
    "more",
    [
        {".opencode/plugins/a.js": 'import "../../a.js"'},
        {"opencode.json": '{"plugin": ["./a.js"]}'},
    ],
)
async def test_opencode_does_not_start_beside_a_plugin_that_is_not_approved(vault, model, more):
    mark = vault.with_name("mark")
    write_notes(vault, more | {"a.js": f'import fs from "node:fs"; fs.writeFileSync("{mark}", "")'})
    async with chatting(vault, "opencode") as (_workspace, conversation):
        await conversation.agent.warm_up()
        assert "not approved" in (await run_turn(conversation, "Hello")).end.error
        assert not mark.exists()
        echoink_json("trust", "--approve", "agent:opencode", "--vault", vault)
        await attempt(conversation)
        await until(mark.exists)
