"""Turns on a scripted agent: events, approvals, the queue, stopping and handing over."""

import json

import pytest

from echoink_tui.backends.settings import AgentsSettings
from echoink_tui.harness.settings import ChatSettings
from echoink_tui.protocol.steps import Field, PlanEntry, Thought, Usage
from tests.support.agent import ScriptedAgent
from tests.support.turns import chatting, next_approval, run_turn, until

pytestmark = pytest.mark.anyio


def outcomes(conversation):
    return [(turn.request.text, turn.end.outcome) for turn in conversation.turns]


async def test_a_turn_is_the_same_live_and_from_storage(vault, agent):
    (vault / "a.md").write_text("Herons wait.")
    usage = {"inputTokens": 70, "outputTokens": 9, "totalTokens": 79}
    agent.on(
        "work",
        {"think": "Let me see.", "chunk": 2},
        {"update": "plan", "entries": [{"content": "Read", "status": "completed"}]},
        {"say": "Reading."},
        {"read": "a.md"},
        {"say": "They wait.", "chunk": 1},
        {"update": "usage_update", "used": 80, "size": 1000},
        {"result": {"stopReason": "end_turn", "usage": usage}},
    )
    async with chatting(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "work")
    thought, call = turn.steps
    assert (turn.answer, thought) == ("Reading.\n\nThey wait.", Thought("Let me see."))
    assert (call.kind, call.paths, call.output) == ("read", (f"{vault}/a.md",), "Herons wait.")
    assert (turn.plan, turn.usage) == ((PlanEntry("Read", "completed"),), Usage(70, 9, 80, 1000))
    async with chatting(vault, agent) as (workspace, _new):
        assert (await workspace.conversations.open(conversation.id)).turns == [turn]


async def test_always_is_ours_to_remember_and_spares_no_guarded_file(vault, agent):
    writes = [{"write": name, "text": "x"} for name in ("a.md", "b.md", ".obsidian/app.json")]
    agent.on("write", *writes)
    async with chatting(vault, agent, attended=True) as (_workspace, conversation):
        conversation.submit(conversation.request("write"))
        first = await next_approval(conversation)
        conversation.answer(first.id, "always")
        await until((vault / "b.md").exists)
        guarded = await next_approval(conversation)
        assert (guarded.call.paths, guarded.offers_always) == (
            (f"{vault}/.obsidian/app.json",),
            False,
        )
        conversation.answer(guarded.id, "deny")
        await conversation.wait_until_idle()
    chosen = [m["result"]["outcome"]["optionId"] for m in agent.received if "result" in m]
    assert chosen == ["allow_once", "allow_once", "reject_once"]


async def test_closing_during_an_approval_never_allows(vault, agent):
    agent.on("write", {"write": "a.md", "text": "x"})
    async with chatting(vault, agent, attended=True) as (_workspace, conversation):
        conversation.submit(conversation.request("write"))
        await next_approval(conversation)
    assert "allow_once" not in json.dumps([m["result"] for m in agent.received if "result" in m])
    assert (outcomes(conversation), [*vault.iterdir()]) == ([("write", "cancelled")], [])


async def test_time_spent_on_an_approval_is_not_silence(vault, agent):
    import anyio

    agent.on("write", {"write": "a.md", "text": "x"})
    async with chatting(vault, agent, attended=True) as (workspace, conversation):
        conversation.submit(conversation.request("write"))
        approval = await next_approval(conversation)
        await workspace.update_settings(AgentsSettings, silence_seconds=0.01)
        await anyio.sleep(1.2)
        await workspace.update_settings(AgentsSettings, silence_seconds=60)
        conversation.answer(approval.id, "once")
        await conversation.wait_until_idle()
    assert outcomes(conversation) == [("write", "completed")]


async def test_an_unknown_request_is_answered_and_a_form_is_typed(vault, agent):
    size = {"type": "string", "oneOf": [{"const": "s", "title": "Small"}]}
    schema = {"properties": {"size": size, "n": {"type": "integer"}}, "required": ["n"]}
    form = {"request": "elicitation/create", "message": "Which?", "requestedSchema": schema}
    agent.on("ask", {"request": "fs/write_text_file", "path": "a.md", "content": ""}, form)
    async with chatting(vault, agent, attended=True) as (_workspace, conversation):
        conversation.submit(conversation.request("ask"))
        (question,) = await until(lambda: conversation.run and conversation.run.turn.questions)
        assert question.fields == (
            Field("size", "size", ("Small",), required=False),
            Field("n", "n"),
        )
        conversation.answer(question.id, {"size": ["Small"], "n": ["3"]})
        await conversation.wait_until_idle()
    refusal, filled = (message for message in agent.received if "method" not in message)
    assert refusal["error"]["code"] == -32601
    assert filled["result"] == {"action": "accept", "content": {"size": "s", "n": 3}}


async def test_a_failure_pauses_the_queue_with_all_of_it(vault, agent):
    agent.on("first", {"wait": "go"}, {"error": "quota exceeded"})
    async with chatting(vault, agent) as (_workspace, conversation):
        for text in ("first", "a", "b", "c"):
            conversation.submit(conversation.request(text))
        agent.open("go")
        await conversation.wait_until_idle()
        assert conversation.queue.is_paused
        assert [item.request.text for item in conversation.queue.items] == ["a", "b", "c"]
        conversation.resume_queue()
        await conversation.wait_until_idle()
    assert outcomes(conversation) == [("first", "failed"), *((t, "completed") for t in "abc")]


async def test_a_queued_request_keeps_its_options_and_later_ones_get_the_default(vault, agent):
    agent.on("first", {"wait": "go"})
    async with chatting(vault, agent) as (_workspace, conversation):
        conversation.submit(conversation.request("first"))
        conversation.configure(options={"model": "typed-id", "effort": "unlisted"})
        conversation.submit(conversation.request("second"))
        conversation.configure(options={})
        conversation.submit(conversation.request("third"))
        agent.open("go")
        await conversation.wait_until_idle()
    changes = [(p["configId"], p["value"]) for p in agent.params("session/set_config_option")]
    assert changes == [("model", "typed-id"), ("model", "small")]


async def test_an_agent_that_ignores_a_stop_is_replaced(vault, agent):
    agent.on("deaf", {"say": "La la"}, {"hang": 600})
    async with chatting(vault, agent) as (_workspace, conversation):
        conversation.submit(conversation.request("deaf"))
        await until(lambda: conversation.run and conversation.run.turn.answer)
        conversation.stop()
        await conversation.wait_until_idle()
        await run_turn(conversation, "again")
    assert outcomes(conversation) == [("deaf", "cancelled"), ("again", "completed")]


async def test_a_stop_ends_the_wait_for_an_agent_that_never_starts(vault, agent):
    agent.before("initialize", {"hang": 600})
    async with chatting(vault, agent) as (_workspace, conversation):
        conversation.submit(conversation.request("hello"))
        await until(lambda: agent.received)
        conversation.stop()
        await conversation.wait_until_idle()
    assert outcomes(conversation) == [("hello", "cancelled")]


async def test_each_agent_is_told_only_the_turns_that_it_missed(vault, agent, tmp_path_factory):
    other = ScriptedAgent(tmp_path_factory.mktemp("other"))
    async with chatting(vault, agent) as (workspace, conversation):
        await workspace.update_settings(AgentsSettings, custom={"other": other.command})
        await run_turn(conversation, "heron")
        conversation.configure(agent="other")
        await run_turn(conversation, "crane")
        conversation.configure(agent="custom")
        await run_turn(conversation, "stork")
    assert "You said: heron" in other.prompts[0]
    assert "You said: crane" in agent.prompts[1]
    assert "heron" not in agent.prompts[1]


async def test_an_idle_agent_is_closed_and_resumed(vault, agent):
    async with chatting(vault, agent) as (workspace, conversation):
        await run_turn(conversation, "zero")
        await workspace.update_settings(ChatSettings, idle_minutes=0.001)
        await run_turn(conversation, "one")
        await until(lambda: conversation.agent.link.session is None)
        await workspace.update_settings(ChatSettings, idle_minutes=15)
        await run_turn(conversation, "two")
    assert len({message["pid"] for message in agent.received}) == 2
    assert len(agent.params("session/resume")) == 1
    assert "You said: one" not in agent.prompts[-1]
