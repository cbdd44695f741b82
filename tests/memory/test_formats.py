import json

import pytest

from echoink_tui.memory.records import Proposal
from echoink_tui.workspace.memory import Memory
from tests.resources.support import restore_database, with_stored_formats
from tests.support.turns import chatting, run_turn


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_stored_memory_opens_and_keeps_fields_that_we_do_not_know(vault, store, encoding):
    with_stored_formats(vault)
    index = vault / ".echoink/memory/index.json"
    before = json.loads(index.read_bytes())
    index.write_text(index.read_text("utf-8"), encoding, newline="\r\n")
    found = store.read()
    assert [record.kind for record in found.active()] == ["preference", "current-state", "decision"]
    assert found.waiting[0].conflicts == ("memory-0000000000000002",)
    assert store.propose([Proposal("current-state", "The cat is Miso", "r2")]) == []
    store.remember("One more")
    after = json.loads(index.read_bytes())
    assert (after["revision"], after["memories"][:-1]) == (8, before["memories"])


def test_the_first_version_is_migrated(vault, store):
    with_stored_formats(vault)
    index = vault / ".echoink/memory/index.json"
    index.write_text(
        json.dumps({"version": 1, "memories": json.loads(index.read_bytes())["memories"]})
    )
    store.remember("One more")
    assert json.loads(index.read_bytes())["schemaVersion"] == 2
    assert len(store.read().active()) == 4


@pytest.mark.anyio
async def test_stored_captures_open(vault, agent):
    async with chatting(vault, agent) as (workspace, conversation):
        await run_turn(conversation, "Hello")
        restore_database("memory-captures.sql", workspace.home.data / "memory.sqlite")
        [capture] = workspace.part(Memory).curator.captures()
    assert (capture.turn.request.text, capture.problem[:11]) == ("Hello", "The utility")
