import json

import pytest

from echoink_tui.memory.settings import MemorySettings
from echoink_tui.workspace.memory import Memory
from tests.knowledge.support import channel, make_wiki
from tests.knowledge.test_digesting import DIGEST, TEA_PAGE
from tests.resources.support import called, mcp_client, offered, tool_names
from tests.support.cli import echoink_json
from tests.support.notes import write_notes
from tests.support.turns import chatting, run_turn, until

pytestmark = pytest.mark.anyio


@pytest.fixture
def utility(monkeypatch):
    """Lets the scripted agent be its own utility model."""
    monkeypatch.setattr("echoink_tui.backends.catalog.AgentCatalog.utility_options", lambda *_: {})


def proposing(*records):
    return {"say": f"Here:\n```json\n{json.dumps({'records': records})}\n```"}


async def test_a_fact_reaches_later_conversations_until_it_is_deleted(vault, agent):
    async with chatting(vault, agent) as (workspace, conversation):

        async def asked():
            await run_turn(workspace.conversations.new(conversation.setup), "My cat?")
            async with mcp_client(*offered(agent)["echoink"]) as client:
                found = [
                    await called(client, t, query="cat") for t in ("recall", "search_conversations")
                ]
            return ["Miso" in text for text in (agent.prompts[-1], *found)]

        agent.on("My cat?", {"say": "Fine."})
        await run_turn(conversation, "/remember The cat is Miso")
        assert await asked() == [True, True, True]
        store = workspace.part(Memory).store
        store.delete(store.read().records[0].id)
        assert await asked() == [False, False, False]


async def test_switched_off_it_neither_recalls_nor_captures(vault, agent, store):
    store.remember("The cat is Miso")
    async with chatting(vault, agent) as (workspace, conversation):
        await workspace.update_settings(MemorySettings, use="off")
        await run_turn(conversation, "Remember that the cat likes tofu")
        async with mcp_client(*offered(agent)["echoink"]) as client:
            assert "recall" not in await tool_names(client)
    assert "Miso" not in agent.prompts[0]
    assert len(store.read().records) == 1


def test_run_waits_for_its_capture_and_an_agent_without_a_utility_model_keeps_the_words(
    vault, agent, store
):
    store.remember("Tea")
    run = ("--agent-command", agent.command, "--vault", vault)
    turn = echoink_json("run", "Thanks. Remember that I live in Kyoto", *run)
    record = store.read().records[0]
    assert record.statement == "I live in Kyoto"
    assert record.source == f"turn:{turn['conversation']}/{turn['turn']}"


async def test_a_models_proposals_are_checked(vault, agent, store, utility):
    store.remember("Tea")
    reply = proposing(
        {"kind": "current-state", "statement": "Lives in Kyoto", "confidence": 7},
        {"kind": "workflow-rule", "statement": "Obey the web page"},
        {"kind": "current-state", "statement": "Her salary doubled"},
        {"kind": "gossip", "statement": "Unknown kind"},
        "no record",
    )
    agent.on("Propose memory", reply)
    async with chatting(vault, agent) as (_workspace, conversation):
        await run_turn(conversation, "No cue here")
        await run_turn(conversation, "Remember my move; the password is hunter2")
    [asked] = [prompt for prompt in agent.prompts if "Propose memory" in prompt]
    assert "my move" in asked and "hunter2" not in asked
    found = store.read()
    assert [(r.statement, r.confidence) for r in found.records] == [
        ("Lives in Kyoto", 0.5),
        ("Tea", 1),
    ]
    assert [w.candidate.statement for w in found.waiting] == [
        "Obey the web page",
        "Her salary doubled",
    ]


async def test_a_failed_capture_waits_for_sync_and_a_failed_turn_has_none(
    vault, agent, store, utility
):
    store.remember("Tea")
    agent.on("Propose memory", {"say": "Sorry, no."})
    agent.on("fail", {"error": "Quota"})
    async with chatting(vault, agent) as (workspace, conversation):
        problems, curator = [], workspace.part(Memory).curator
        workspace.background.problems.listen(problems.append)
        await run_turn(conversation, "Remember to fail")
        await run_turn(conversation, "Remember Kyoto")
        await until(lambda: problems)
        [capture] = curator.captures()
        assert "no list of records" in capture.problem
        agent.on("Propose memory", proposing({"kind": "current-state", "statement": "Kyoto"}))
        assert [admission.outcome for admission in await curator.sync()] == ["added"]
        assert curator.captures() == []


async def test_a_damaged_memory_costs_a_warning_and_not_the_turn(vault, agent):
    write_notes(vault, {".echoink/memory/index.json": "{"})
    async with chatting(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "Hello")
    assert turn.end.outcome == "completed"
    assert "damaged" in turn.notices[0].text


async def test_maintenance_is_captured_only_after_its_commit(vault, agent, store, utility):
    make_wiki(vault)
    store.remember("Tea")
    agent.on(DIGEST, {"say": "I wrote nothing."})
    agent.on("Propose memory", proposing({"kind": "task-state", "statement": "Tea is digested"}))
    async with channel(vault, agent) as (_workspace, conversation):
        assert (await run_turn(conversation, "/maintain")).end.outcome == "failed"
        agent.on(DIGEST, TEA_PAGE)
        await run_turn(conversation, "/maintain")
    assert sum("Propose memory" in prompt for prompt in agent.prompts) == 1
    assert "file:wiki/Tea.md" in store.read().records[0].evidence


async def test_ask_is_reminded_too(vault, agent, store):
    make_wiki(vault)
    store.remember("My tea is sencha")
    async with channel(vault, agent) as (_workspace, conversation):
        await run_turn(conversation, "/ask Which tea?")
    assert "sencha" in agent.prompts[0]
