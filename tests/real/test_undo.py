"""A real agent wrecks a large vault through its shell. ECHOINK_TEST_VAULT names one to copy."""

import os
import shlex
import shutil

import anyio
import pytest

from tests.changes.support import tree
from tests.real.rig.mock_model import script
from tests.support.cli import echoink_json
from tests.support.notes import write_notes
from tests.support.turns import chatting, run_turn, until
from tests.support.vaults import generate_vault

pytestmark = pytest.mark.real_agents

OUTSIDE_VAULT = os.environ.get("ECHOINK_TEST_VAULT")


@pytest.mark.parametrize("name", ["codex", "opencode"])
def test_rm_mv_and_sed_are_undone_to_an_identical_tree(name, vault, model):
    if OUTSIDE_VAULT:
        shutil.copytree(OUTSIDE_VAULT, vault, symlinks=True, dirs_exist_ok=True)
    else:
        generate_vault(vault)
    before = tree(vault)
    folders = [path.name for path in vault.iterdir() if path.is_dir()]
    folders.sort(key=lambda folder: -sum(path.startswith(folder) for path in before))
    moved, removed, edited = map(shlex.quote, folders[:3])
    steps = [
        {"shell": f"rm -r {removed}"},
        {"shell": f"mv {moved} moved"},
        {"shell": f"find {edited} -name '*.md' -exec sed -i.old s/the/THE/ {{}} +"},
    ]
    prompt = script(*steps, {"say": "Done."})
    echoink_json("run", prompt, "--vault", vault, "--agent", name, "--permission", "full")
    after = tree(vault)

    (turn,) = echoink_json("changes", "--vault", vault)["turns"]
    assert {file["status"] for file in turn["files"]} == {"added", "deleted", "renamed", "modified"}
    assert turn["meanwhile"] == []
    echoink_json("undo", "--vault", vault)
    assert tree(vault) == before
    echoink_json("redo", "--vault", vault)
    assert tree(vault) == after


@pytest.mark.anyio
@pytest.mark.parametrize("name", ["codex", "opencode", "claude", "gemini", "hermes"])
async def test_typing_after_a_command_has_ended_is_not_the_turns(name, vault, model):
    async def type_later():
        await until(lambda: chat.run and chat.run.turn.answer)
        await anyio.sleep(0.2)  # past the moment in which the command still counts as running
        write_notes(vault, {"mine.md": "typed\n"})

    steps = [{"shell": "echo hi > agent.md"}, {"say": "Thinking on. " * 20}, {"delay": 3}]
    async with chatting(vault, name, permission="full") as (workspace, chat):
        workspace.background.start(type_later)
        turn = await run_turn(chat, script(*steps, {"say": "Done."}))
    assert (vault / "mine.md").exists()
    assert ([file.path for file in turn.files], turn.notices) == (["agent.md"], ())
