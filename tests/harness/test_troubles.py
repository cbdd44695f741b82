"""An agent that is missing, dies, hangs or babbles ends its turn with a cause and a next step."""

import shlex

import pytest

from echoink_tui.backends.settings import AgentsSettings
from tests.support.turns import chatting, run_turn

pytestmark = pytest.mark.anyio


async def test_a_missing_program_is_named(vault, agent):
    agent.command = "no-such-agent --acp"
    async with chatting(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "hello")
    assert (turn.end.outcome, turn.end.error) == ("failed", "no-such-agent was not found.")
    assert (turn.request.text, turn.answer) == ("hello", "")


async def test_an_exit_at_the_start_gives_command_code_and_stderr(vault, agent):
    agent.command = shlex.join(["sh", "-c", "echo 'env: node: not found' >&2; exit 127"])
    async with chatting(vault, agent) as (_workspace, conversation):
        end = (await run_turn(conversation, "hello")).end
    assert end.error.startswith("`sh -c ")
    assert end.error.endswith("exited with code 127. It printed: env: node: not found.")
    assert "echoink doctor" in end.next_step


async def test_a_death_keeps_the_partial_answer_and_the_next_turn_resumes(vault, agent):
    agent.on("die", {"say": "Half a"}, {"exit": 3})
    async with chatting(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "die")
        assert (turn.answer, turn.end.outcome) == ("Half a", "failed")
        assert "exited with code 3" in turn.end.error
        assert (await run_turn(conversation, "again")).answer == "You said: again"
    assert len(agent.params("session/resume")) == 1


async def test_a_death_is_noticed_while_a_child_keeps_the_pipes_open(vault, agent):
    agent.on("die", {"exit": 3})
    agent.command = shlex.join(["sh", "-c", f"sleep 600 & exec {agent.command}"])
    async with chatting(vault, agent) as (_workspace, conversation):
        assert "exited with code 3" in (await run_turn(conversation, "die")).end.error


async def test_noise_and_a_flood_on_stderr_are_skipped(vault, agent):
    noise = 'Signed in.\n[1, 2]\n{"level": "info"}\n{"id": [], "result": 1}\n\n'
    agent.before("initialize", {"stdout": noise})
    flood = {"stderr": "warning " * 1000 + "\n", "repeat": 2000}
    bad = [{"update": "tool_call"}, {"update": "plan", "entries": 7}, {"update": "new_kind"}]
    agent.on("talk", {"say": "One"}, {"stdout": noise}, flood, *bad, {"say": " two"})
    async with chatting(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "talk")
    assert (turn.answer, turn.end.outcome) == ("One two", "completed")


async def test_a_long_line_of_chinese_arrives_whole(vault, agent):
    agent.on("talk", {"say": "今天天气好", "repeat": 350_000})
    async with chatting(vault, agent) as (_workspace, conversation):
        assert (await run_turn(conversation, "talk")).answer == "今天天气好" * 350_000


async def test_a_line_past_the_limit_is_refused(vault, agent):
    agent.on("talk", {"stdout": "x" * 1024, "repeat": 65 * 1024})
    async with chatting(vault, agent) as (_workspace, conversation):
        assert "more than 64 MiB" in (await run_turn(conversation, "talk")).end.error
        assert (await run_turn(conversation, "again")).answer == "You said: again"


async def test_silence_at_the_start_times_out(vault, agent):
    agent.before("initialize", {"hang": 600})
    async with chatting(vault, agent) as (workspace, conversation):
        await workspace.update_settings(AgentsSettings, start_seconds=0.5)
        assert "said nothing for 0.5 seconds" in (await run_turn(conversation, "hi")).end.error


async def test_silence_in_a_turn_times_out_and_the_agent_is_replaced(vault, agent):
    agent.on("hang", {"say": "Hm"}, {"hang": 600})
    async with chatting(vault, agent) as (workspace, conversation):
        await workspace.update_settings(AgentsSettings, silence_seconds=0.5)
        assert "said nothing" in (await run_turn(conversation, "hang")).end.error
        await workspace.update_settings(AgentsSettings, silence_seconds=60)
        assert (await run_turn(conversation, "again")).answer == "You said: again"


@pytest.mark.parametrize(
    ("message", "code", "next_step"),
    [
        ("Authentication required", -32000, "Log in"),
        ("Please sign up", -32000, "Log in"),
        ("You exceeded your current quota", -32000, "usage limit"),
        ("HTTP 429", -32603, "usage limit"),
        ("proxy connect: connection refused", -32603, "proxy refused"),
        ("WebSocket closed", -32603, "WebSocket"),
        ("Something odd", -32603, "Send the message again"),
    ],
)
async def test_an_error_gets_the_step_that_fits_it(vault, agent, message, code, next_step):
    agent.on("fail", {"error": message, "code": code})
    async with chatting(vault, agent) as (_workspace, conversation):
        end = (await run_turn(conversation, "fail")).end
    assert message in end.error
    assert next_step in end.next_step


async def test_a_key_in_an_error_is_not_stored(vault, agent):
    agent.on("fail", {"error": "Incorrect API key provided: sk-abcdefghijklmnopqrstuvwx"})
    async with chatting(vault, agent) as (_workspace, conversation):
        assert "sk-abcdefgh" not in (await run_turn(conversation, "fail")).end.error


@pytest.mark.parametrize("reason", ["max_tokens", "max_turn_requests"])
async def test_an_answer_that_was_cut_short_fails(vault, agent, reason):
    agent.on("long", {"say": "Half"}, {"result": {"stopReason": reason}})
    async with chatting(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "long")
    assert (turn.answer, turn.end.outcome) == ("Half", "failed")


async def test_a_refusal_in_a_loaded_session_leads_to_a_new_one(vault, agent):
    loads = {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
    agent.before("initialize", {"result": loads})
    agent.before("session/load", {"result": {}})
    agent.on("second", {"result": {"stopReason": "refusal"}})
    async with chatting(vault, agent) as (_workspace, conversation):
        await run_turn(conversation, "first")
        await conversation.agent.link.close()
        refused = await run_turn(conversation, "second")
        await run_turn(conversation, "third")
    assert (refused.end.outcome, "new session" in refused.end.next_step) == ("failed", True)
    assert [len(agent.params(f"session/{name}")) for name in ("new", "load")] == [2, 1]
    assert "You said: first" in agent.prompts[-1]


@pytest.mark.parametrize(
    ("method", "result", "cause"),
    [("initialize", {"protocolVersion": 2}, "version 2"), ("session/new", {}, "cannot read")],
)
async def test_a_reply_that_we_cannot_use_is_named(vault, agent, method, result, cause):
    agent.before(method, {"result": result})
    async with chatting(vault, agent) as (_workspace, conversation):
        assert cause in (await run_turn(conversation, "hello")).end.error
