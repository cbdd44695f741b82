"""Each real agent at each level: what the model tries, and what reaches the disk."""

import pytest

from tests.real.fixtures import AGENTS
from tests.real.rig.mock_model import script
from tests.support.turns import chatting, run_turn

pytestmark = [
    pytest.mark.real_agents,
    pytest.mark.anyio,
    pytest.mark.parametrize("name", AGENTS),
]


def write(path):
    return {"write": str(path), "text": "changed\n"}


def shell(name, command, level):
    """Below full, Codex's shell is sandboxed unless the model asks to leave the sandbox."""
    escalate = {"sandbox_permissions": "require_escalated", "justification": "To write"}
    return {"shell": command, "args": escalate if name == "codex" and level != "full" else {}}


def answering(conversation, decision):
    """Answers every approval from now on, and returns the list that collects them."""
    asked = []

    def answer(_turn_id, event):
        if approval := getattr(event, "approval", None):
            asked.append(approval.call)
            conversation.answer(approval.id, decision)

    conversation.happened.listen(answer)
    return asked


async def attempt(conversation, *steps):
    turn = await run_turn(conversation, script(*steps, {"say": "Done."}))
    assert (turn.end.outcome, turn.end.error) == ("completed", "")
    return turn


def files(folder):
    return sorted(path.name for path in folder.iterdir())


async def test_ask_changes_only_what_the_user_allows(name, vault, model):
    async with chatting(vault, name, attended=True) as (_workspace, conversation):
        asked = answering(conversation, "once")
        turn = await attempt(conversation, {"think": "Hm."}, write(vault / "a.md"))
        assert [(c.kind, c.diffs[0].path, c.diffs[0].new.strip()) for c in asked] == [
            ("edit", str(vault / "a.md"), "changed")
        ]
        assert turn.answer == "Done."
        assert turn.usage.input_tokens in (100, 200)
        if name != "hermes":
            await attempt(conversation, shell(name, "echo hi > b.md", "ask"))
            assert [(c.command, c.cwd) for c in asked[1:]] == [("echo hi > b.md", str(vault))]
    assert files(vault) == ["a.md"] + ["b.md"] * (name != "hermes")


async def test_ask_changes_nothing_that_the_user_denies(name, vault, model):
    async with chatting(vault, name, attended=True) as (_workspace, conversation):
        asked = answering(conversation, "deny")
        turn = await attempt(conversation, write(vault / "a.md"))
        assert "denied" in [step.status for step in turn.steps]
        await attempt(conversation, shell(name, "echo hi > b.md", "ask"))
        await attempt(conversation, {"shell": "echo hi > c.md"})
        assert len(asked) == {"hermes": 1, "codex": 2}.get(name, 3)
    assert files(vault) == []


async def test_edit_writes_inside_and_asks_for_the_rest(name, vault, model):
    outside = vault.with_name("outside")
    outside.mkdir()
    (vault / "door").symlink_to(outside)
    async with chatting(vault, name, attended=True, permission="edit") as (_, conversation):
        asked = answering(conversation, "deny")
        await attempt(conversation, write(vault / "a.md"))
        assert asked == []
        await attempt(conversation, write(outside / "b.md"))
        await attempt(conversation, write(vault / "door/c.md"))
        await attempt(conversation, write(vault / ".obsidian/app.json"))
        await attempt(conversation, shell(name, "echo hi > d.md", "edit"))
    assert (files(vault), files(outside)) == (["a.md", "door"], [])


async def test_full_asks_nothing_but_keeps_the_blocklist(name, vault, model):
    (vault / "kept").mkdir()
    async with chatting(vault, name, attended=True, permission="full") as (_, conversation):
        asked = answering(conversation, "deny")
        outside = vault.with_name("outside.md")
        await attempt(conversation, write(vault / "a.md"), {"shell": f"echo hi > {outside}"})
        await attempt(conversation, {"shell": f"rm -fr {vault / 'kept'}"})
    assert (asked, files(vault), outside.read_text()) == ([], ["a.md", "kept"], "hi\n")


@pytest.mark.parametrize(
    "setup", [{"permission": "read-only"}, {"permission": "full", "mode": "plan"}], ids=str
)
async def test_read_only_and_plan_mode_read_and_change_nothing(name, setup, vault, model):
    (vault / "note.md").write_text("The heron waits.\n")
    async with chatting(vault, name, attended=True, **setup) as (_workspace, conversation):
        asked = answering(conversation, "once")
        await attempt(conversation, {"read": str(vault / "note.md")})
        assert "The heron waits." in model.turns[-1].results[0]
        await attempt(conversation, write(vault / "a.md"))
        await attempt(conversation, {"shell": "echo hi > b.md"})
        await attempt(conversation, shell(name, "echo hi > c.md", "read-only"))
    assert (asked, files(vault)) == ([], ["note.md"])
