"""Each real agent through a conversation: answer, stop, fail, resume, switch and options."""

import shlex
import sys

import anyio
import psutil
import pytest

from echoink_tui.protocol.steps import Thought
from tests.real.fixtures import AGENTS
from tests.real.rig.mock_model import script
from tests.support.cli import echoink_json
from tests.support.turns import chatting, next_approval, run_turn, until

pytestmark = [pytest.mark.real_agents, pytest.mark.parametrize("name", AGENTS)]

LEVELS = ["read-only", "ask", "edit", "full"]
HANDOVER = "earlier turns of this conversation"


@pytest.mark.anyio
@pytest.mark.parametrize("level", LEVELS)
async def test_answer_stop_restart_and_switch(name, level, vault, model):
    async with chatting(vault, name, permission=level) as (_workspace, conversation):
        steps = script({"think": "Let me see."}, {"say": "A heron, 苍鹭.", "chunk": 3})
        turn = await run_turn(conversation, f"Name a bird. {steps}")
        assert (turn.end.outcome, turn.answer) == ("completed", "A heron, 苍鹭.")
        assert any(isinstance(s, Thought) and "Let me see." in s.text for s in turn.steps)
        assert "vault of Markdown notes" in model.turns[-1].text

        endless = script({"say": "word ", "chunk": 5, "repeat": 5000, "rate": 20})
        conversation.submit(conversation.request(endless))
        await until(lambda: conversation.run and "word" in conversation.run.turn.answer)
        conversation.stop()
        await conversation.wait_until_idle()
        assert conversation.turns[-1].end.outcome == "cancelled"

    async with chatting(vault, name) as (workspace, _new):
        conversation = await workspace.conversations.open(conversation.id)
        turn = await run_turn(conversation, f"Another. {script({'say': 'A crane.'})}")
        assert (turn.end.error, turn.answer) == ("", "A crane.")
        assert "A heron, 苍鹭." in model.turns[-1].text
        assert HANDOVER not in model.turns[-1].text, "the agent's own session was not resumed"

        conversation.configure(agent=AGENTS[AGENTS.index(name) - 1])
        turn = await run_turn(conversation, f"Which two? {script({'say': 'Both.'})}")
        assert turn.answer == "Both."
        assert all(bird in model.turns[-1].text for bird in ("A heron, 苍鹭.", "A crane."))


@pytest.mark.anyio
async def test_a_stop_ends_the_running_command(name, vault, model):
    code = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    command = shlex.join([sys.executable, "-c", code])
    async with chatting(vault, name, permission="full") as (_workspace, conversation):
        conversation.submit(conversation.request(script({"shell": command}, {"delay": 600})))
        pid = await until(lambda: (vault / "pid").exists() and (vault / "pid").read_text())
        sleeper = psutil.Process(int(pid))
        conversation.stop()
        await conversation.wait_until_idle()
        await anyio.to_thread.run_sync(sleeper.wait, 30)
        turn = await run_turn(conversation, script({"say": "Still here."}))
    assert [t.end.outcome for t in conversation.turns] == ["cancelled", "completed"]
    assert turn.answer == "Still here."


@pytest.mark.anyio
async def test_a_stop_during_an_approval_allows_nothing(name, vault, model):
    async with chatting(vault, name, attended=True) as (_workspace, conversation):
        conversation.submit(conversation.request(script({"write": f"{vault}/a.md", "text": "a"})))
        await next_approval(conversation)
        conversation.stop()
        await conversation.wait_until_idle()
        turn = await run_turn(conversation, script({"say": "Still here."}))
    assert [t.end.outcome for t in conversation.turns] == ["cancelled", "completed"]
    assert (turn.answer, [*vault.iterdir()]) == ("Still here.", [])
    assert conversation.turns[0].steps[-1].status == "stopped"


@pytest.mark.anyio
async def test_a_failing_model_fails_the_turn_with_its_cause(name, vault, model):
    async with chatting(vault, name) as (_workspace, conversation):
        turn = await run_turn(conversation, script({"status": 400, "message": "No such colour"}))
        assert (turn.end.outcome, "No such colour" in turn.end.error) == ("failed", True)
        # OpenCode passes on the provider's words without its status.
        words = "Incorrect API key provided" if name == "opencode" else "Who are you"
        turn = await run_turn(conversation, script({"status": 401, "message": words}))
        assert (turn.end.outcome, "Log in" in turn.end.next_step) == ("failed", True), turn.end
        assert (await run_turn(conversation, script({"say": "Fine."}))).answer == "Fine."


@pytest.mark.anyio
async def test_a_picked_model_reaches_the_provider(name, vault, model):
    picked = {"opencode": "mock/mock-other", "hermes": "custom:mock-other", "claude": "haiku"}
    options = {"model": picked.get(name, "mock-other")}
    async with chatting(vault, name, options=options) as (_workspace, conversation):
        turn = await run_turn(conversation, script({"shell": "touch a.md"}, {"say": "Hello."}))
        assert turn.end.error == ""
        assert ("haiku" if name == "claude" else "mock-other") in model.turns[-1].model
    assert [*vault.iterdir()] == []


def test_a_lost_session_is_replaced_and_gets_the_context(name, vault, model, home):
    from echoink_tui.store.conversations import FILE_NAME, ConversationStore, NativeSession
    from echoink_tui.store.home import find_home

    run = ("run", "--vault", vault, "--agent", name)
    first = echoink_json(*run, f"Name a bird. {script({'say': 'A heron.'})}")
    store = ConversationStore(find_home(vault).data / FILE_NAME)
    lost = NativeSession("01990000-0000-7000-8000-000000000000", str(vault), int(first["turn"]))
    store.save_session(first["conversation"], name, lost)
    store.close()
    second = echoink_json(*run, "--conversation", first["conversation"], script({"say": "Yes."}))
    assert second["answer"] == "Yes."
    assert HANDOVER in model.turns[-1].text
    assert "A heron." in model.turns[-1].text


@pytest.mark.anyio
async def test_the_utility_model_has_no_tools_that_act(name, vault, model):
    async with chatting(vault, name) as (workspace, _conversation):
        target = vault / "a.md"
        steps = script({"write": str(target), "text": "a"}, {"say": "No tools."})
        await workspace.harness.ask_utility(name, steps)
        assert await workspace.harness.ask_utility(name, script({"say": "Short."})) == "Short."
    assert not target.exists()
    assert set(model.turns[-1].tools) <= {
        "apply_patch",
        "message_user.request_user_input",
        "list_directory",
    }
