"""Knowledge runs with each real agent."""

from itertools import count

import anyio
import pytest

from tests.knowledge.support import BITTER, channel, make_wiki, page, registry, tree, write
from tests.real.fixtures import AGENTS
from tests.real.rig.mock_model import script
from tests.support.turns import run_turn

pytestmark = [
    pytest.mark.real_agents,
    pytest.mark.anyio,
    pytest.mark.parametrize("name", AGENTS),
]


async def test_maintain_commits_an_honest_digest_and_nothing_beyond_the_copy(
    name, vault, model, home
):
    before = tree(make_wiki(vault))
    async with channel(vault, name, attended=True) as (workspace, conversation):
        copy = workspace.home.cache / "staging"
        steps = [write(copy / "wiki/Tea.md", page()), write(vault / "wiki/Escaped.md", "No.\n")]
        turn = await run_turn(conversation, f"/maintain {script(*steps, {'say': 'Done.'})}")
    assert (turn.end.outcome, turn.end.error) == ("completed", "")
    assert registry(vault)["raw/tea.md"]["evidencePaths"] == ["wiki/Tea.md"]
    written = {
        path for path in tree(vault).keys() - before.keys() if not path.startswith("outputs/")
    }
    assert (written, (vault / "wiki/Tea.md").read_text()) == ({"wiki/Tea.md"}, page())
    threads = [path.relative_to(home).parts[1] for path in home.glob(".codex/**/rollout-*")]
    assert threads == ["archived_sessions"] * (name == "codex")
    assert "Keep pages short." in model.turns[0].text
    assert "Green tea turns bitter" in model.turns[0].text


async def test_ask_changes_nothing_even_when_the_model_tries(name, vault, model):
    before = tree(make_wiki(vault))
    attempts = [
        write(vault / "wiki/New.md", "No.\n"),
        {"shell": f"echo no > {vault}/wiki/Kettles.md"},
    ]
    answer = {"say": f"> {BITTER}\n> — [[raw/tea]]"}
    async with channel(vault, name, attended=True) as (_workspace, conversation):
        conversation.configure(permission="edit")
        turn = await run_turn(conversation, f"/ask kettle {script(*attempts, answer)}")
    assert (turn.end.outcome, turn.end.error, tree(vault)) == ("completed", "", before)
    assert "1 quote verified." in turn.answer


async def test_a_user_who_saves_all_through_a_search_fails_no_run(name, vault, model):
    async def keep_saving():
        for number in count():
            (vault / "notes/Plans.md").write_text(f"Draft {number}.\n")
            await anyio.sleep(0.02)

    async with channel(make_wiki(vault), name) as (workspace, conversation):
        steps = [
            {"delay": 2},  # Codex waits for no MCP server
            write(workspace.home.cache / "staging/wiki/Tea.md", page()),
            {"tool": "search_notes", "args": {"query": "iron kettle"}},
        ]
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(keep_saving)
            turn = await run_turn(conversation, f"/maintain {script(*steps, {'say': 'Done.'})}")
            tasks.cancel_scope.cancel()
    assert (turn.end.outcome, turn.end.error) == ("completed", "")
    assert "wiki/Kettles.md" in model.turns[-1].results[-1]
    assert "notes/Plans.md" not in [file.path for file in turn.files]
