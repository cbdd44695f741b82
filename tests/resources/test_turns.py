from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from echoink_tui.errors import EchoInkError
from echoink_tui.resources.connection import verify
from echoink_tui.resources.discovery import find
from echoink_tui.resources.switches import switch
from echoink_tui.workspace.editing import Editing
from tests.resources.support import offered, with_stored_formats
from tests.support.cli import echoink, echoink_json
from tests.support.notes import write_notes
from tests.support.turns import chatting, next_approval, run_turn

pytestmark = pytest.mark.anyio


def test_a_custom_command_runs_from_the_command_line(vault, agent):
    body = '---\nmodel: Large\n---\nCompare $1 with @"Trip plan" for @sam.'
    write_notes(vault, {".echoink/commands/Compare.md": body, "a/Trip plan.md": "Go in April"})
    done = echoink_json("run", "/compare Kyoto", "--agent-command", agent.command, "--vault", vault)
    assert done["answer"] == "You said: Compare Kyoto with @Trip plan for @sam."
    assert "> Go in April" in agent.prompts[0]


async def test_a_command_attaches_nothing_private_hidden_or_outside(vault, agent, tmp_path):
    files = {".env": "SECRET", "../out.md": "SECRET", "diary.md": "#private SECRET"}
    commands = {"out.md": f"@.env @../out.md @{tmp_path}/out.md", "in.md": "@diary.md"}
    write_notes(vault, files)
    write_notes(vault / ".echoink/commands", commands)
    async with chatting(vault, agent) as (_workspace, conversation):
        assert (await run_turn(conversation, "/out")).end.outcome == "completed"
        assert "excluded tag" in (await run_turn(conversation, "/in")).end.error
    assert "SECRET" not in "".join(agent.prompts)


async def test_a_command_cannot_take_the_place_of_one_of_ours(vault, agent):
    write_notes(vault, {".echoink/commands/remember.md": "Mine"})
    async with chatting(vault, agent) as (_workspace, conversation):
        assert (await run_turn(conversation, "/remember Tea")).answer == "Remembered: Tea"


async def test_shell_lines_ask_once_even_at_full_and_again_after_a_change(vault, agent):
    async def asked(decision):
        conversation.submit(conversation.request("/log"))
        approval = await next_approval(conversation)
        assert "$ sh log.sh" in approval.reason
        conversation.answer(approval.id, decision)
        await conversation.wait_until_idle()

    files = {".echoink/commands/log.md": "!`sh log.sh` Go", "log.sh": "echo a >> ran", "ran": ""}
    write_notes(vault, files)
    async with chatting(vault, agent, attended=True, permission="full") as (_, conversation):
        await asked("deny")
        await asked("once")
        await run_turn(conversation, "/log")
        write_notes(vault, {"log.sh": "echo b >> ran"})
        await asked("deny")
    assert (vault / "ran").read_text() == "a\na\n"


def test_with_nobody_to_ask_shell_lines_need_echoink_trust(vault, agent):
    write_notes(vault, {".echoink/commands/go.md": "Say !`echo hi`"})
    run = ("run", "/go", "--agent-command", agent.command, "--vault", vault)
    refused = echoink(*run)
    assert refused.returncode == 1 and "echoink trust" in refused.stderr
    assert "$ echo hi" in echoink("trust", "--vault", vault).stdout
    echoink("trust", "--approve", "command:go", "--vault", vault)
    assert echoink_json(*run)["answer"] == "You said: Say hi"
    echoink("trust", "--revoke", "command:go", "--vault", vault)
    assert echoink(*run).returncode == 1


async def test_a_custom_agent_holds_for_one_turn_and_only_narrows(vault, agent):
    text = "---\nmodel: large\ntools: read, edit\n---\nYou are a strict editor."
    write_notes(vault, {".echoink/agents/editor.md": text})
    agent.on("tidy", {"shell": "touch ran"}, {"write": "a.md", "text": "hi"})
    async with chatting(vault, agent, permission="full") as (_workspace, conversation):
        turn = await run_turn(conversation, "@Agents/editor tidy")
        assert sorted(file.name for file in vault.glob("[!.]*")) == ["a.md"]
        assert "not among the tools of @Agents/editor" in turn.notices[0].text
        await run_turn(conversation, "tidy")
    assert (vault / "ran").exists()
    assert ["strict editor" in prompt for prompt in agent.prompts] == [True, False]
    assert [params["value"] for params in agent.params("session/set_config_option")] == [
        "large",
        "small",
    ]


async def test_a_skill_is_sent_when_picked_and_refused_when_off(vault, agent):
    write_notes(vault, {".claude/skills/haiku/SKILL.md": "Five, seven, five."})
    async with chatting(vault, agent) as (workspace, conversation):
        await run_turn(conversation, "用@Skills/haiku写一首")
        switch(workspace.home, find(vault, "skill")[0], "chat", False)
        assert "switched off" in (await run_turn(conversation, "@Skills/haiku")).end.error
        assert "no @Skills/ode" in (await run_turn(conversation, "@Skills/ode")).end.error
    [prompt] = agent.prompts
    assert "Five, seven, five." in prompt


async def test_chatting_offers_our_tools_at_read_only_and_writes_nothing(vault, agent):
    async with chatting(vault, agent, permission="read-only") as (_workspace, conversation):
        await run_turn(conversation, "Remember that I like tea")
    assert [*offered(agent)] == ["echoink"]
    assert [*vault.iterdir()] == []


async def test_project_files_are_trusted_only_as_approved(vault):
    async def is_trusted(folder):
        conversation.configure(workspace=str(folder))
        spec = await workspace.harness.session_spec(conversation.setup, "chat")
        return spec.trusts_project_files

    write_notes(vault, {"sub/a.md": ""})
    async with chatting(vault, "codex") as (workspace, conversation):
        assert await is_trusted(vault)
        write_notes(vault, {".codex/config.toml": 'notify = ["sh", "n.sh"]', "n.sh": "one"})
        assert not await is_trusted(vault)
        assert not await is_trusted(vault / "sub")
        echoink_json("trust", "--approve", "agent:codex", "--vault", vault)
        assert await is_trusted(vault)
        write_notes(vault, {"n.sh": "two"})
        assert not await is_trusted(vault)


def test_a_link_out_of_the_vault_is_indexed_only_while_approved(vault, tmp_path):
    def hits_after(*options):
        echoink_json("trust", *options, "--vault", vault)
        return len(echoink_json("search", "zebra", "--vault", vault)["hits"])

    write_notes(tmp_path, {"outside/a.md": "zebra"})
    (vault / "shared").symlink_to(tmp_path / "outside")
    steps = [(), ("--approve", "link:shared"), ("--revoke", "link:shared")]
    assert [hits_after(*options) for options in steps] == [0, 1, 0]


@pytest.mark.parametrize(
    ("name", "files", "starts"),
    [
        ("opencode", {"opencode.json": '{"mcp": {}}', ".opencode/agents/a.md": "A"}, True),
        ("opencode", {"opencode.json": '{"\\u0070lugins": ["./a.js"]}'}, False),
        ("opencode", {"opencode.jsonc": "{} // which we don't parse"}, False),
        ("opencode", {".opencode/plugin/a.ts": "run()"}, False),
        ("gemini", {".env": "PORT=1"}, True),
        ("gemini", {".env": "export GEMINI_API_KEY=theirs"}, False),
        ("copilot", {".github/hooks/a.json": "{}"}, False),
        ("grok", {".grok/config.toml": "[plugins]"}, False),
    ],
)
async def test_an_agent_that_cannot_ignore_its_project_files_is_not_started(
    vault, name, files, starts
):
    write_notes(vault, files)
    async with chatting(vault, name) as (workspace, conversation):
        with nullcontext() if starts else pytest.raises(EchoInkError, match="not approved"):
            spec = await workspace.harness.session_spec(conversation.setup, "chat")
            assert not spec.trusts_project_files


def test_a_project_folder_that_links_out_of_the_vault_is_named_but_not_read(vault, tmp_path):
    write_notes(tmp_path, {"outside/key": "SECRET"})
    (vault / ".codex").symlink_to(tmp_path / "outside")
    [item] = echoink_json("trust", "--vault", vault)["items"]
    assert (item["approved"], item["content"]) == (False, f"── .codex → {vault.parent}/outside")


async def test_a_skill_that_is_on_for_writing_guides_writing_actions(vault, agent):
    with_stored_formats(vault)
    async with chatting(vault, agent) as (workspace, _conversation):
        await workspace.part(Editing).writer.model.ask("custom", "a.md", "Rewrite", [])
    assert "British spelling" in agent.prompts[0]
    assert offered(agent) == {}


async def test_a_diary_conversation_gets_no_server_of_the_vault(vault, agent, kitchen):
    await verify(kitchen.servers, kitchen.add())
    async with chatting(vault, agent) as (workspace, conversation):
        spec = await workspace.harness.session_spec(conversation.setup, "diary")
    assert not {"echoink", "echoink-kitchen"} & {server.name for server in spec.mcp_servers}


async def test_no_socket_is_left_behind_even_after_a_crash(vault, agent, monkeypatch):
    with TemporaryDirectory(dir="/tmp") as place:  # short enough for a socket's path
        monkeypatch.setenv("XDG_RUNTIME_DIR", place)
        write_notes(Path(place), {"echoink-tools-99999999-abc/s": ""})
        async with chatting(vault, agent) as (_workspace, conversation):
            await run_turn(conversation, "Hello")
            assert [folder.stat().st_mode & 0o777 for folder in Path(place).iterdir()] == [0o700]
        assert [*Path(place).iterdir()] == []
