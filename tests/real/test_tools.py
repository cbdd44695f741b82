"""Each real agent with our own tools, and with a server behind the broker."""

import pytest

from tests.real.fixtures import AGENTS
from tests.real.test_levels import answering, attempt
from tests.resources.support import Kitchen
from tests.support.notes import write_notes
from tests.support.turns import chatting

pytestmark = [pytest.mark.real_agents, pytest.mark.anyio, pytest.mark.parametrize("name", AGENTS)]


def call(tool, **arguments):
    return {"tool": tool, "args": arguments}


async def test_search_notes_works_unasked_at_read_only(name, vault, model):
    write_notes(vault, {"Heron.md": "The heron waits.", "Mine.md": "#private heron"})
    async with chatting(vault, name, permission="read-only") as (_workspace, conversation):
        turn = await attempt(conversation, call("search_notes", query="herons"))
    [result] = model.turns[-1].results
    assert "The heron waits." in result and "Mine" not in result
    assert turn.notices == ()


async def test_a_brokered_tool_runs_only_when_on_and_allowed(name, vault, model):
    kitchen = Kitchen(vault)
    kitchen.add(disabledTools=["peek"])
    async with chatting(vault, name, attended=True) as (workspace, conversation):
        asked = answering(conversation, "once")
        await attempt(conversation, call("bake", what="bun"))
        assert "Baked bun" in model.turns[-1].results[0]
        assert [c.title for c in asked] == ["kitchen: bake"]
        assert not any(tool.endswith("peek") for tool in model.turns[-1].tools)
        workspace.harness.attended = False
        await attempt(conversation, call("bake", what="pie"))
        assert "denied" in model.turns[-1].results[0]
    assert kitchen.calls == ["bake bun"]


async def test_a_server_that_hangs_or_dies_costs_one_error(name, vault, model):
    Kitchen(vault).add(timeoutMs=3000)
    async with chatting(vault, name, permission="full") as (_workspace, conversation):
        for tool, problem in [("hang", "no answer within 3 seconds"), ("die", "oven is on fire")]:
            [notice] = (await attempt(conversation, call(tool))).notices
            assert problem in notice.text and problem in model.turns[-1].results[0]
