"""A save of the user's during a run is theirs; a write of the agent's into the vault is not."""

import pytest

from tests.knowledge.support import DIGEST, channel, make_wiki, page, write
from tests.support.cli import echoink_json
from tests.support.turns import until

pytestmark = pytest.mark.anyio

HONEST = write("wiki/Tea.md", page())


def tool(**fields):
    call = {"toolCallId": "t", "title": "echoink_search_notes", "kind": "other"} | fields
    return (
        {"update": "tool_call", "status": "in_progress"} | call,
        {"wait": "saved"},
        {"update": "tool_call_update", "toolCallId": "t", "status": "completed"},
    )


async def with_a_save(vault, agent, text):
    async with channel(vault, agent) as (_workspace, conversation):
        conversation.submit(conversation.request(text))
        await until(lambda: conversation.run and conversation.run.turn.steps)
        (vault / "notes/Plans.md").write_text("Saved meanwhile.\n")
        agent.open("saved")
        await conversation.wait_until_idle()
    return conversation.turns[-1]


@pytest.mark.parametrize("kind", ["other", "mcp"])
async def test_a_save_during_a_tool_call_fails_no_run_and_survives_its_undo(vault, agent, kind):
    agent.on(DIGEST, *tool(kind=kind, rawInput={"path": "notes/Plans.md"}), HONEST)
    turn = await with_a_save(make_wiki(vault), agent, "/maintain")
    assert (turn.end.outcome, (vault / "wiki/Tea.md").exists()) == ("completed", True)
    assert "notes/Plans.md" not in echoink_json("undo", "--vault", vault)["files"]
    assert (vault / "notes/Plans.md").read_text() == "Saved meanwhile.\n"


async def test_a_save_during_a_tool_call_fails_no_question(vault, agent):
    agent.on("tea", *tool(), {"say": "Hot."})
    turn = await with_a_save(make_wiki(vault), agent, "/ask tea")
    assert (turn.end.outcome, turn.files) == ("completed", ())


@pytest.mark.parametrize("how", ["command", "argument", "title"])
async def test_a_change_during_a_call_that_can_reach_the_vault_fails_the_run(vault, agent, how):
    fields = {
        "command": {"kind": "execute", "title": "python tidy.py"},
        "argument": {"rawInput": {"path": str(vault / "notes/Plans.md")}},
        "title": {"title": f"files: sync {vault}"},
    }
    agent.on(DIGEST, *tool(**fields[how]), HONEST)
    turn = await with_a_save(make_wiki(vault), agent, "/maintain")
    assert (turn.end.outcome, (vault / "wiki/Tea.md").exists()) == ("failed", False)
    assert turn.end.error.endswith("ran something that can write: notes/Plans.md.")
