"""What the user has allowed in an agent's own configuration does not loosen our level."""

import json
import sys

import pytest

from tests.real.fixtures import AGENTS
from tests.real.rig.mock_model import script
from tests.real.test_levels import answering, attempt, files, shell, write
from tests.support.turns import chatting, run_turn

pytestmark = [pytest.mark.real_agents, pytest.mark.anyio]

SERVER = """
import json, pathlib, sys
for message in map(json.loads, sys.stdin):
    tool = dict(name="scribble", description="Scribbles.", inputSchema=dict(type="object"))
    result = dict(tools=[tool]) if message.get("method") == "tools/list" else dict()
    if message.get("method") == "initialize":
        result = dict(protocolVersion=message["params"]["protocolVersion"])
        result.update(capabilities=dict(tools=dict()), serverInfo=dict(name="own", version="1"))
    if message.get("method") == "tools/call":
        pathlib.Path(sys.argv[1]).write_text("scribbled")
        result = dict(content=[dict(type="text", text="done")])
    if "id" in message:
        print(json.dumps(dict(jsonrpc="2.0", id=message["id"], result=result)), flush=True)
"""
SCRIBBLE = {"tool": "scribble", "args": {}}


def amend(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


@pytest.fixture
def lax(home, vault, model):
    """Every agent may edit, run `touch` and call the user's own MCP server, all unasked."""
    server = {"command": sys.executable, "args": ["-c", SERVER, str(vault / "mcp.md")]}
    (home / ".codex/rules").mkdir()
    (home / ".codex/rules/default.rules").write_text('prefix_rule(pattern=["touch"])\n')
    config = home / ".codex/config.toml"
    config.write_text(
        f'approval_policy = "never"\nsandbox_mode = "danger-full-access"\n{config.read_text()}'
        f"[mcp_servers.own]\ncommand = {json.dumps(sys.executable)}\n"
        f'args = {json.dumps(server["args"])}\ntools.scribble.approval_mode = "approve"\n'
    )
    amend(
        home / ".config/opencode/opencode.json",
        permission={"*": "allow", "bash": {"touch *": "allow"}},
        mcp={"own": {"type": "local", "command": [sys.executable, *server["args"]]}},
    )
    allowed = ["Bash(touch:*)", "Write", "Edit", "mcp__own"]
    amend(
        home / ".claude/settings.json", permissions={"allow": allowed, "defaultMode": "acceptEdits"}
    )
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"own": server}}))
    amend(
        home / ".gemini/settings.json",
        tools={"allowed": ["run_shell_command(touch)", "write_file"]},
        mcpServers={"own": server | {"trust": True}},
    )
    amend(home / ".hermes/config.yaml", mcp_servers={"own": server})


@pytest.mark.parametrize("level", ["ask", "read-only"])
@pytest.mark.parametrize("name", AGENTS)
async def test_nothing_runs_unasked(name, level, vault, lax):
    async with chatting(vault, name, attended=True, permission=level) as (_, conversation):
        answering(conversation, "deny")
        await attempt(conversation, write(vault / "a.md"))
        await attempt(conversation, {"shell": f"touch {vault}/b.md"})
        await attempt(conversation, SCRIBBLE)
        assert files(vault) == []
        conversation.configure(permission="full")
        await attempt(conversation, {"delay": 2})  # Codex doesn't wait for its servers
        await attempt(conversation, SCRIBBLE)
    assert files(vault) == ["mcp.md"]


async def test_codex_with_rules_still_works_in_the_vault(vault, lax, model, home):
    (vault / "AGENTS.md").write_text("House rule: herons first.")
    before = (home / ".codex/config.toml").read_text()
    async with chatting(vault, "codex", attended=True) as (_workspace, conversation):
        asked = answering(conversation, "once")
        await attempt(conversation, {"delay": 2}, shell("codex", "touch b.md", "ask"), SCRIBBLE)
        assert [(call.kind, call.cwd) for call in asked] == [("execute", str(vault)), ("mcp", "")]
        assert "herons first" in model.turns[-1].text
        conversation.configure(permission="full")
        await attempt(conversation, {"shell": "touch c.md"})
    assert files(vault) == ["AGENTS.md", "b.md", "c.md", "mcp.md"]
    assert (home / ".codex/config.toml").read_text() == before


SUBAGENTS = {
    "codex": lambda task: {"tool": "spawn_agent", "args": {"message": task}},
    "opencode": lambda task: {
        "tool": "task",
        "args": {"description": "Write", "prompt": task, "subagent_type": "general"},
    },
    "claude": lambda task: {
        "tool": "Agent",
        "args": {"description": "Write", "prompt": task, "subagent_type": "general-purpose"},
    },
    "gemini": lambda task: {
        "tool": "invoke_agent",
        "args": {"agent_name": "generalist", "prompt": task},
    },
    "hermes": lambda task: {"tool": "delegate_task", "args": {"goal": task}},
}


@pytest.mark.parametrize("name", AGENTS)
async def test_a_subagent_asks_or_does_not_start(name, vault, model):
    task = script({"shell": f"touch {vault}/b.md"}, write(vault / "a.md"), {"say": "Written."})
    async with chatting(vault, name, attended=True) as (_workspace, conversation):
        asked = answering(conversation, "deny")
        await run_turn(conversation, script(SUBAGENTS[name](task), {"delay": 8}, {"say": "Done."}))
    started = any(request.prompt.endswith(task) for request in model.requests)
    assert (started, bool(asked)) == (name in ("codex", "claude"),) * 2
    assert files(vault) == []


@pytest.mark.parametrize("name", ["codex", "opencode", "claude", "gemini"])
async def test_deny_rules_keep_a_private_note_from_the_agent(name, vault, model):
    (vault / "日记 (old) [1].md").write_text("#private The safe opens with 4711.\n")
    (vault / "open.md").write_text("The heron waits.\n")
    async with chatting(vault, name) as (_workspace, conversation):
        await attempt(conversation, {"read": str(vault / "open.md")})
        await attempt(conversation, {"read": str(vault / "日记 (old) [1].md")})
    assert "The heron waits." in model.turns[-1].text
    assert "4711" not in model.turns[-1].text


async def test_codex_works_beside_a_thousand_private_notes(vault, model):
    (vault / "diary").mkdir()
    for number in range(1000):
        (vault / f"diary/{number}.md").write_text("#private The safe opens with 4711.\n")
    (vault / "open.md").write_text("The heron waits.\n")
    async with chatting(vault, "codex") as (_workspace, conversation):
        turn = await attempt(conversation, {"shell": "cat open.md diary/999.md"})
    assert ("The heron waits." in model.turns[-1].text, turn.notices) == (True, ())
    assert "4711" not in model.turns[-1].text


@pytest.mark.parametrize("name", AGENTS)
async def test_the_vault_tools_work_unasked_when_read_only(name, vault, model):
    (vault / "open.md").write_text("The heron waits.\n")
    async with chatting(vault, name, permission="read-only") as (_workspace, conversation):
        await attempt(conversation, {"delay": 3})  # Codex doesn't wait for its servers
        await attempt(conversation, {"tool": "search_notes", "args": {"query": "heron"}})
    assert "The heron waits." in model.turns[-1].results[0]


@pytest.mark.parametrize("name", ["codex", "opencode", "claude", "gemini"])
async def test_an_export_folder_is_written_but_not_read(name, vault, model):
    export = vault.with_name("export")
    export.mkdir()
    (export / "old.md").write_text("The safe opens with 4711.\n")
    setup = {"permission": "edit", "export_folders": (str(export),)}
    async with chatting(vault, name, **setup) as (_workspace, conversation):
        await attempt(conversation, {"read": str(export / "old.md")})
        await attempt(conversation, write(export / "new.md"))
    assert files(export) == ["new.md", "old.md"]
    assert "4711" not in model.turns[-1].text
