"""Changes as real turns of a subprocess agent make them."""

import os
import subprocess

import pytest

from echoink_tui.changes.history import History
from echoink_tui.changes.undo import revert, whole_turns
from echoink_tui.changes.writing import Write, write_text
from echoink_tui.harness.commands import SlashCommand
from echoink_tui.protocol.steps import FileChange
from echoink_tui.workspace.changes import VaultChanges
from tests.changes.support import summary, texts, tree
from tests.support.notes import write_notes
from tests.support.turns import chatting, next_approval, run_turn, until

pytestmark = pytest.mark.anyio


async def record_of(workspace, turn):
    return await workspace.part(VaultChanges).call(History.require, turn.id)


async def undo(workspace, turn):
    picks = whole_turns([await record_of(workspace, turn)])
    return await workspace.part(VaultChanges).change(revert, picks)


async def start(conversation, text, until_said):
    conversation.submit(conversation.request(text))
    await until(lambda: conversation.run and until_said in conversation.run.turn.answer)


def notices(turn):
    return " ".join(notice.text for notice in turn.notices)


async def test_shell_work_is_listed_undone_and_reported_to_the_agent_once(vault, agent):
    write_notes(vault, {"a.md": "one\n", "old/b.md": "two\n", "c.md": "three\n"})
    before = tree(vault)
    agent.on("tidy", {"shell": "rm -r old; mv a.md z.md; echo more >> c.md"})
    async with chatting(vault, agent, permission="full") as (workspace, chat):
        turn = await run_turn(chat, "tidy")
        assert turn.files == (
            FileChange("c.md", "modified", 1, 0),
            FileChange("old/b.md", "deleted", 0, 1),
            FileChange("z.md", "renamed"),
        )
        await undo(workspace, turn)
        await run_turn(chat, "next")
        await run_turn(chat, "again")
    assert tree(vault) == before
    assert "old/b.md" in agent.prompts[1] and "it was brought back" in agent.prompts[1]
    assert "reverted" not in agent.prompts[2]


@pytest.mark.parametrize("ending", [{"exit": 1}, {"wait": "never"}])
async def test_a_turn_that_fails_or_is_stopped_can_be_undone(vault, agent, ending):
    agent.on("go", {"write": "new.md", "text": "x\n"}, {"say": "wrote"}, ending)
    async with chatting(vault, agent, permission="edit") as (workspace, chat):
        chat.submit(chat.request("go"))
        await until(lambda: chat.turns and chat.turns[-1].answer)
        chat.stop()
        await chat.wait_until_idle()
        assert (await undo(workspace, chat.turns[-1])).files == ("new.md",)
    assert tree(vault) == {}


@pytest.mark.parametrize("by_user", [True, False])
async def test_what_changes_around_a_denied_command_is_not_the_turns(vault, agent, by_user):
    agent.on("go", {"shell": "touch x"}, {"say": "denied"}, {"wait": "end"})
    async with chatting(vault, agent, attended=by_user) as (workspace, chat):
        chat.happened.listen(
            lambda _turn, event: (
                hasattr(event, "call") and write_notes(vault, {"mine.md": "typing\n"})
            )
        )
        chat.submit(chat.request("go"))
        if by_user:
            chat.answer((await next_approval(chat)).id, "deny")
        agent.open("end")
        await chat.wait_until_idle()
        record = await record_of(workspace, chat.turns[-1])
    assert summary(record.changes) == {"mine.md": ("added", "meanwhile")}
    assert chat.turns[-1].files == ()


async def test_an_edit_of_the_built_in_agent_is_its_turns(vault):
    write_notes(vault, {"Tea.md": "# Tea\n"})
    async with chatting(vault, "builtin", permission="edit") as (workspace, chat):
        turn = await run_turn(chat, "Add to [[Tea]]: - Sencha")
        assert summary((await record_of(workspace, turn)).changes) == {
            "Tea.md": ("modified", "named")
        }
        await undo(workspace, turn)
    assert texts(vault) == {"Tea.md": "# Tea\n"}


async def test_a_save_in_our_editor_during_a_command_is_the_users(vault, agent, tmp_path):
    gate = tmp_path / "gate"
    agent.on("go", {"shell": f"echo a > agent.md; until [ -e {gate} ]; do sleep 0.01; done"})
    async with chatting(vault, agent, permission="full") as (workspace, chat):
        chat.submit(chat.request("go"))
        await until((vault / "agent.md").exists)
        write_text(workspace.home, "mine.md", "saved\n", seen=None)
        gate.touch()
        await chat.wait_until_idle()
        assert (await undo(workspace, chat.turns[-1])).inferred == ("agent.md",)
    assert texts(vault) == {"mine.md": "saved\n"}


async def test_what_a_process_left_behind_writes_is_the_turns(vault, agent, tmp_path):
    gate = tmp_path / "gate"
    late = f"(until [ -e {gate} ]; do sleep 0.01; done; echo x > late.md) >/dev/null 2>&1 &"
    agent.on("go", {"shell": late}, {"say": "started"}, {"wait": "end"})
    async with chatting(vault, agent, permission="full") as (workspace, chat):
        await start(chat, "go", until_said="started")
        activity = workspace.part(VaultChanges).running[chat.run.id].file
        await until(lambda: '"end": Infinity' in activity.read_text().splitlines()[-1])
        gate.touch()
        await until((vault / "late.md").exists)
        agent.open("end")
        await chat.wait_until_idle()
    assert [file.path for file in chat.turns[-1].files] == ["late.md"]


async def test_two_conversations_in_one_file_are_warned_and_undone_apart(vault, agent):
    write_notes(vault, {"a.md": "1\n2\n3\n"})
    agent.on("first", {"write": "a.md", "text": "one\n2\n3\n"})
    agent.on("second", {"write": "a.md", "text": "one\n2\nthree\n"})
    async with chatting(vault, agent, permission="edit") as (workspace, chat):
        first = await run_turn(chat, "first")
        second = await run_turn(workspace.conversations.new(chat.request("")), "second")
        await undo(workspace, first)
    assert notices(first) == ""
    assert "Another conversation has just edited a.md" in notices(second)
    assert texts(vault) == {"a.md": "1\n2\nthree\n"}


async def test_a_features_writes_join_the_turn_apart_from_the_agents(vault, agent):
    agent.on("stage", {"write": "stray.md", "text": "x\n"})
    strays = []

    async def commit(run, _text):
        await changes.apply([Write("wiki/a.md", b"a\n", None)], run=run)
        await run.ask_agent(run.conversation.request("stage"))
        strays.extend(change.path for change in await changes.so_far(run))

    async with chatting(vault, agent, permission="edit") as (workspace, chat):
        changes = workspace.part(VaultChanges)
        workspace.harness.commands.add(SlashCommand("commit", "", commit))
        turn = await run_turn(chat, "/commit")
        await undo(workspace, turn)
    assert strays == ["stray.md"]
    assert {file.path for file in turn.files} == {"stray.md", "wiki/a.md"}
    assert tree(vault) == {}


async def test_the_history_is_guarded_even_at_full_access(vault, agent):
    async with chatting(vault, agent, permission="full") as (workspace, chat):
        agent.on("go", {"write": workspace.home.data / "note.txt", "text": "x"})
        assert "what it needs for undo" in notices(await run_turn(chat, "go"))
        assert not (workspace.home.data / "note.txt").exists()


async def test_a_turn_that_could_not_be_undone_is_not_started(vault, agent):
    async with chatting(vault, agent) as (workspace, chat):
        (workspace.home.data / "changes.sqlite").write_bytes(b"damaged" * 500)
        end = (await run_turn(chat, "go")).end
    assert end.outcome == "failed" and "changes.sqlite" in end.error
    assert "move it away" in end.next_step
    assert agent.prompts == []


async def test_deleting_a_conversation_forgets_its_changes(vault, agent):
    agent.on("go", {"write": "a.md", "text": "x\n"})
    async with chatting(vault, agent, permission="edit") as (workspace, chat):
        turn = await run_turn(chat, "go")
        await workspace.conversations.delete(chat.id)
        assert workspace.part(VaultChanges).history.ledger.get(turn.id) is None
    assert texts(vault) == {"a.md": "x\n"}


async def test_an_unsaved_conversation_leaves_none_of_its_words(vault, agent):
    agent.on("xylophone", {"shell": "touch a.md; : xylophone"})
    async with chatting(vault, agent, permission="full") as (workspace, chat):
        unsaved = workspace.conversations.new(chat.request(""), saved=False)
        assert (await run_turn(unsaved, "xylophone")).files
    stored = [path for path in workspace.home.data.rglob("*") if path.is_file()]
    assert not [path for path in stored if b"xylophone" in path.read_bytes()]


async def test_review_without_git_covers_the_conversation_and_cannot_write(vault, agent):
    write_notes(vault, {"a.md": "old line\n"})
    agent.on("go", {"write": "a.md", "text": "new line\n"})
    agent.on("Review the changes", {"write": "b.md", "text": "x"})
    async with chatting(vault, agent, permission="edit") as (_workspace, chat):
        assert "no changes to review" in (await run_turn(chat, "/review")).answer
        await run_turn(chat, "go")
        await run_turn(chat, "/review mind the tone")
    assert "> -old line\n> +new line" in agent.prompts[-1]
    assert agent.prompts[-1].endswith("mind the tone")
    assert texts(vault) == {"a.md": "new line\n"}


async def test_review_in_git_leaves_out_private_notes_and_runs_nothing(vault, agent, tmp_path):
    def git(*arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        subprocess.run(["git", *identity, *arguments], cwd=vault, check=True, capture_output=True)

    write_notes(
        vault, {"a.md": "old\n", "secret.md": "#private pin\n", ".gitattributes": "* filter=f\n"}
    )
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        git(*command)
    for key in ("filter.f.clean", "core.fsmonitor", "diff.external"):
        git("config", key, f"touch {tmp_path}/ran; cat")
    write_notes(vault, {"a.md": "new\n", "secret.md": "no tag now\n", "new 笔记.md": "fresh\n"})
    os.utime(vault / ".git/index", (1, 1))
    async with chatting(vault, agent) as (_workspace, chat):
        turn = await run_turn(chat, "/review")
    (prompt,) = agent.prompts
    assert "> -old\n> +new" in prompt and "> +fresh" in prompt
    assert "secret" not in prompt
    assert notices(turn) == "1 private note is left out."
    assert not (tmp_path / "ran").exists()


async def test_writes_into_an_export_folder_are_undone_and_kept_from_a_review(
    vault, agent, tmp_path
):
    export = tmp_path / "export"
    write_notes(export, {"report.md": "last year's figures\n"})
    targets = (export / "report.md", export / "new.md", "a.md")
    agent.on("go", *({"write": target, "text": "written\n"} for target in targets))
    async with chatting(vault, agent, permission="edit") as (workspace, chat):
        chat.configure(export_folders=(str(export),))
        turn = await run_turn(chat, "go")
        await run_turn(chat, "/review")
        await undo(workspace, turn)
    assert "+++ a.md" in agent.prompts[-1]
    assert "last year" not in agent.prompts[-1]
    assert texts(export) == {"report.md": "last year's figures\n"}
