"""The test stands in for the agent's MCP client, while the scripted agent holds its turn open."""

import time
from contextlib import asynccontextmanager
from dataclasses import replace

import anyio
import pytest
from mcp.shared.exceptions import MCPError

from echoink_tui.changes.attribution import TRAIL_SECONDS
from echoink_tui.resources.call_log import CallLog
from echoink_tui.resources.connection import verify
from echoink_tui.resources.settings import ResourceSettings
from echoink_tui.resources.switches import switch
from tests.resources.support import SERVER, called, mcp_client, offered, tool_names, wait_until_gone
from tests.support.cli import echoink_json
from tests.support.turns import chatting, next_approval, run_turn, until

pytestmark = pytest.mark.anyio
DENIED = "Error: This call was denied, and did not run. Do not try it again."


@asynccontextmanager
async def in_a_turn(vault, agent, **setup):
    agent.on("work", {"wait": "done"})
    async with chatting(vault, agent, **setup) as (_workspace, conversation):
        conversation.submit(conversation.request("work"))
        await until(lambda: agent.prompts)
        async with mcp_client(*offered(agent)["echoink-kitchen"]) as client:
            yield conversation, client


async def answered(conversation, decision, client, tool, **arguments):
    async def answer():
        approval = await next_approval(conversation)
        assert approval.call.title == f"kitchen: {tool}"
        assert all(value in approval.reason for value in arguments.values())
        conversation.answer(approval.id, decision)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(answer)
        return await called(client, tool, **arguments)


async def test_a_call_runs_only_once_allowed_and_each_is_logged(vault, agent, kitchen):
    kitchen.add()
    async with in_a_turn(vault, agent, attended=True) as (conversation, client):
        assert await answered(conversation, "deny", client, "bake", what="pie") == DENIED
        assert await answered(conversation, "always", client, "bake", what="bun") == "Baked bun"
        assert await called(client, "bake", what="tart") == "Baked tart"
        assert await answered(conversation, "deny", client, "peek") == DENIED
        log = CallLog(conversation.harness.home).latest()
    assert kitchen.calls == ["bake bun", "bake tart"]
    assert [call.outcome for call in log] == ["denied", "completed", "completed", "denied"]
    for pid in kitchen.starts:
        wait_until_gone(pid)


@pytest.mark.parametrize(
    ("permission", "policy", "calls"),
    [
        ("edit", {}, []),
        ("full", {}, ["bake pie", "peek"]),
        ("full", {"approval": "deny"}, []),
        ("full", {"maxCallsPerRun": 1}, ["bake pie"]),
        ("ask", {"approval": "never"}, ["bake pie", "peek"]),
        ("read-only", {}, []),
        ("read-only", {"approval": "never"}, ["peek"]),
    ],
)
async def test_with_nobody_to_ask_the_level_and_policy_decide(
    vault, agent, kitchen, permission, policy, calls
):
    kitchen.add(**policy)
    async with in_a_turn(vault, agent, permission=permission) as (conversation, client):
        await called(client, "bake", what="pie")
        await called(client, "peek")
        notices = [notice.text for notice in conversation.run.turn.notices]
    assert kitchen.calls == calls
    assert sum(text.startswith("Denied: kitchen") for text in notices) == 2 - len(calls)


async def test_a_switch_holds_at_once_and_no_call_runs_between_turns(vault, agent, kitchen):
    server = kitchen.add(disabledTools=["hang", "die", "order"])
    async with in_a_turn(vault, agent, permission="full") as (conversation, client):
        assert await tool_names(client) == ["bake", "peek"]
        with pytest.raises(MCPError, match="switched off"):
            await called(client, "die")
        switch(conversation.harness.home, server.resource, "chat", False)
        with pytest.raises(MCPError, match="switched off"):
            await called(client, "peek")
        switch(conversation.harness.home, server.resource, "chat", True)
        agent.open("done")
        await conversation.wait_until_idle()
        assert await called(client, "peek") == DENIED
    assert kitchen.calls == []


@pytest.mark.parametrize(("tool", "milliseconds"), [("hang", 500), ("die", None)])
async def test_a_server_that_hangs_or_dies_costs_one_error(
    vault, agent, kitchen, tool, milliseconds
):
    kitchen.add(timeoutMs=milliseconds)
    async with in_a_turn(vault, agent, permission="full") as (conversation, client):
        replies = [await called(client, tool), await called(client, "peek")]
        agent.open("done")
        await conversation.wait_until_idle()
    [notice] = conversation.turns[-1].notices
    assert notice.text.startswith("The MCP server kitchen failed")
    assert replies == [f"Error: {notice.text}"] * 2
    assert conversation.turns[-1].end.outcome == "completed"


async def test_context_saving_offers_a_server_only_once_mentioned(vault, agent, kitchen):
    await verify(kitchen.servers, kitchen.add())
    async with chatting(vault, agent) as (workspace, conversation):
        await workspace.update_settings(ResourceSettings, context_saving=True)
        await run_turn(conversation, "Hello")
        assert [*offered(agent)] == ["echoink"]
        await run_turn(conversation, "Use @MCP/kitchen.")
        assert [*offered(agent)] == ["echoink", "echoink-kitchen"]
    assert len(kitchen.starts) == 1  # listing the tools again does not start it


async def test_a_cloned_server_waits_for_approval_and_again_after_a_change(vault, agent, kitchen):
    async def is_used():
        turn = await run_turn(conversation, "Hello")
        used = "echoink-kitchen" in offered(agent)
        assert used != any("/trust" in notice.text for notice in turn.notices)
        return used

    kitchen.clone()
    async with chatting(vault, agent, permission="full") as (_workspace, conversation):
        assert (await is_used(), kitchen.starts) == (False, [])
        [item] = echoink_json("trust", "--approve", "mcp:kitchen", "--vault", vault)["items"]
        assert item["approved"] and "server.py" in item["content"]
        assert await is_used()
        kitchen.clone("CHANGED")
        assert (await is_used(), len(kitchen.starts)) == (False, 1)


async def test_a_servers_question_reaches_the_user(vault, agent, kitchen):
    async def answer():
        [question] = await until(lambda: conversation.run.turn.questions)
        conversation.answer(question.id, {"flour": ["rye"]})

    kitchen.add()
    async with (
        in_a_turn(vault, agent, attended=True, permission="full") as (conversation, client),
        anyio.create_task_group() as tasks,
    ):
        tasks.start_soon(answer)
        assert await called(client, "order") == "rye"


async def test_what_a_tool_writes_is_the_turns_and_a_later_save_is_not(vault, agent, kitchen):
    kitchen.launch = replace(kitchen.launch, args=(SERVER, str(vault / "Baked.md")))
    kitchen.add()
    async with in_a_turn(vault, agent, attended=True) as (conversation, client):
        await answered(conversation, "once", client, "bake", what="bun")
        later = time.time() + 10 * TRAIL_SECONDS
        await until(lambda: time.time() > later)
        (vault / "Mine.md").write_text("Saved by the user.")
        agent.open("done")
        await conversation.wait_until_idle()
    assert [file.path for file in conversation.turns[-1].files] == ["Baked.md"]
