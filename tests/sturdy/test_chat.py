"""Chat when the app is killed, the terminal goes, the disk fills or two processes share a vault."""

import json
import os
import sqlite3
import time
from types import SimpleNamespace

import anyio
import psutil
import pytest

from echoink_tui.store.conversations import FILE_NAME
from echoink_tui.store.home import find_home
from tests.support.cli import echoink, echoink_json
from tests.support.processes import is_alive, wait_until
from tests.support.turns import chatting, run_turn, until
from tests.tui.launch.pty_app import pty_app


def test_the_turn_the_queue_and_the_draft_come_back_after_a_kill(vault, agent):
    agent.on("long job", {"say": "Half an answer"}, {"wait": "never"})
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see("│")
        app.type("long job\r")
        app.see("Half an answer")
        app.type("queued 苍鹭\r")
        app.see("Queue (1)")
        app.type("my draft")
        app.until(lambda: app.draft[-1:] == ["my draft"])
        started = psutil.Process(app.process.pid).children(recursive=True)
        time.sleep(2)  # the last second may be lost
        app.process.kill()
    wait_until(lambda: not any(map(is_alive, started)))
    with pty_app(vault, "--agent-command", agent.command) as app:
        for text in ("Half an answer", "EchoInk closed during this turn", "queued 苍鹭", "aused"):
            app.see(text)
        app.until(lambda: app.draft[-1:] == ["my draft"])
    assert len(agent.prompts) == 1


def test_a_dropped_connection_allows_nothing_and_leaves_nothing_running(vault, agent):
    agent.on("write", {"write": "a.md", "text": "x"})
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see("│")
        app.type("write\r")
        app.see("allow once")
        started = psutil.Process(app.process.pid).children(recursive=True)
        with open(os.devnull) as nothing:  # closes our end, as sshd does, but keeps the number
            os.dup2(nothing.fileno(), app.terminal.fd)
        app.process.wait(60)
    wait_until(lambda: not any(map(is_alive, started)))
    assert "allow_once" not in json.dumps([m["result"] for m in agent.received if "result" in m])
    assert [*vault.iterdir()] == []
    assert [c["title"] for c in echoink_json("history", "--vault", vault)["conversations"]] == [
        "write"
    ]


@pytest.mark.anyio
async def test_two_processes_share_a_conversation_and_lose_nothing(vault, agent):
    async with chatting(vault, agent) as (_workspace, first):
        await run_turn(first, "heron")
        run = (
            "run",
            "--vault",
            vault,
            "--agent-command",
            agent.command,
            "--conversation",
            first.id,
        )
        await anyio.to_thread.run_sync(echoink_json, *run, "crane")
        await run_turn(first, "stork")
        assert [turn.request.text for turn in first.turns] == ["heron", "crane", "stork"]
        assert len(agent.params("session/resume")) == 2

        async with chatting(vault, agent) as (other, _new):
            second = await other.conversations.open(first.id)
            second.set_draft("typed in the second")
        first.amend(title="Birds")
    async with chatting(vault, agent) as (workspace, _new):
        again = await workspace.conversations.open(first.id)
        assert (again.title, again.setup.text) == ("Birds", "typed in the second")


@pytest.mark.anyio
async def test_on_a_full_disk_the_message_waits_until_there_is_room(vault, agent):
    async with chatting(vault, agent) as (workspace, conversation):
        await run_turn(conversation, "heron")
        problems = []
        workspace.background.problems.listen(problems.append)
        rows = workspace.harness.store._database.rows
        rows("PRAGMA max_page_count=1")
        conversation.submit(conversation.request("crane " * 9000))
        await conversation.wait_until_idle()
        assert "disk is full" in problems[-1].cause
        assert (len(conversation.queue.items), len(agent.prompts)) == (1, 1)
        rows("PRAGMA max_page_count=1000000")
        conversation.resume_queue()
        await conversation.wait_until_idle()
        assert conversation.turns[-1].answer == "You said: " + "crane " * 9000


@pytest.mark.anyio
async def test_a_vault_that_is_unplugged_fails_the_turn_and_keeps_the_prompt(vault, agent):
    (vault / "a.md").write_text("A note.")
    async with chatting(vault, agent) as (_workspace, conversation):
        await run_turn(conversation, "heron")
        away = vault.rename(vault.with_name("away"))
        failed = await run_turn(conversation, "crane")
        assert (failed.end.outcome, str(vault) in failed.end.error) == ("failed", True)
        assert not vault.exists()
        away.rename(vault)
        assert (await run_turn(conversation, "stork")).answer == "You said: stork"


def test_a_moved_vault_finds_its_conversations(vault, agent):
    (vault / "a.md").write_text("A note.")
    agent.on("write", {"write": "b.md", "text": "x"})
    first = echoink_json("run", "--vault", vault, "--agent-command", agent.command, "heron")
    moved = vault.rename(vault.with_name("moved"))
    run = ("run", "--vault", moved, "--agent-command", agent.command, "--permission", "edit")
    echoink_json(*run, "--conversation", first["conversation"], "write")
    assert ((moved / "b.md").exists(), vault.exists()) == (True, False)
    assert "You said: heron" in agent.prompts[-1]


def test_a_damaged_or_newer_database_is_named_and_left_as_it_is(vault):
    path = find_home(vault).data / FILE_NAME
    path.write_bytes(b"not a database" * 1000)
    done = echoink("run", "--vault", vault, "--agent", "builtin", "hello")
    assert (done.returncode, f"{path} cannot be used" in done.stderr) == (1, True)
    assert path.read_bytes() == b"not a database" * 1000
    path.unlink()
    with sqlite3.connect(path) as database:
        database.execute("PRAGMA user_version=99")
    assert "newer EchoInk" in echoink("history", "--vault", vault).stderr


def test_tabs_come_back_after_the_app_was_ended_in_a_turn(vault, agent):
    agent.on("long job", {"say": "Half an answer"}, {"wait": "never"})
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see("│")
        app.type("long job\r")
        app.see("Half an answer")
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see("Half an answer")


@pytest.mark.anyio
async def test_after_the_clock_is_set_back_the_latest_is_still_the_latest(
    vault, agent, monkeypatch
):
    for days, bird in enumerate(["heron", "crane", "stork"]):
        # Only where dates are recorded, since the times of files would not follow a made-up clock.
        clock = SimpleNamespace(time=lambda days=days: time.time() - days * 86_400)
        for module in ("harness.conversation", "harness.run", "changes.ledger"):
            monkeypatch.setattr(f"echoink_tui.{module}.time", clock)
        agent.on(bird, {"write": f"{bird}.md", "text": bird})
        async with chatting(vault, agent, permission="edit") as (_workspace, conversation):
            await run_turn(conversation, bird)
    listed = echoink_json("history", "--vault", vault)["conversations"]
    assert [each["title"] for each in listed] == ["stork", "crane", "heron"]
    turns = echoink_json("changes", "--vault", vault)["turns"]
    assert [each["turn"] for each in turns] == ["3", "2", "1"]
    undone = [echoink_json("undo", "--vault", vault)["files"] for _each in range(2)]
    assert undone == [["stork.md"], ["crane.md"]]
    assert echoink_json("redo", "--vault", vault)["files"] == ["crane.md"]


@pytest.mark.anyio
async def test_a_fork_of_an_old_conversation_is_new(vault, agent, monkeypatch):
    async with chatting(vault, agent) as (workspace, old):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: 1000)
            turn = await run_turn(old, "heron")
        fork = await workspace.conversations.fork(old, turn.id)
        assert workspace.harness.store.idle_for(86_400, time.time()) == [old.id]
        assert fork.turns[0].started_at == 1000


def test_a_vault_and_a_note_with_names_that_are_no_utf8_can_be_chatted_about(vault, agent):
    (folder := vault / os.fsdecode(b"caf\xe9")).mkdir()
    (note := folder / os.fsdecode(b"th\xe9.md")).write_text("Green tea.")
    run = ("run", "--vault", folder, "--agent-command", agent.command)
    ended = echoink_json(*run, "--attach", note.name, "heron")
    echoink_json(*run, "--conversation", ended["conversation"], "crane")
    assert ["Green tea." in prompt for prompt in agent.prompts] == [True, False]


@pytest.mark.anyio
async def test_what_a_full_disk_refused_is_stored_once_there_is_room(vault, agent):
    agent.on("long", {"wait": "go"}, {"say": "heron ", "repeat": 9000})
    async with chatting(vault, agent) as (workspace, conversation):
        store, problems = workspace.harness.store, []
        workspace.background.problems.listen(problems.append)
        conversation.submit(conversation.request("long"))
        await until(lambda: agent.prompts)
        store._database.rows("PRAGMA max_page_count=1")
        for bird in ("crane ", "stork "):
            conversation.submit(conversation.request(bird * 9000))
        conversation.queue.remove(conversation.queue.items[0].id)
        conversation.queue.set_paused(True)
        conversation.set_draft("egret " * 9000)
        agent.open("go")
        await conversation.wait_until_idle()
        await workspace.conversations.close(conversation)
        assert ["disk is full" in problem.cause for problem in problems] == [True]
        store._database.rows("PRAGMA max_page_count=1000000")
        await until(lambda: not store.turn_ids(conversation.id, unended=True))
    async with chatting(vault, agent) as (workspace, _new):
        again = await workspace.conversations.open(conversation.id)
        assert (again.turns, again.setup.text) == (conversation.turns, "egret " * 9000)
        assert [item.request.text[:5] for item in again.queue.items] == ["stork"]


@pytest.mark.anyio
async def test_a_title_from_another_process_is_not_replaced(vault, agent):
    async with chatting(vault, agent) as (_one, first), chatting(vault, agent) as (other, _new):
        await first.backlog.settled()
        second = await other.conversations.open(first.id)
        await run_turn(first, "heron")
        await run_turn(second, "crane")
    assert (second.title, len(second.turns)) == ("heron", 2)


def test_the_app_ends_when_told_to_although_nothing_can_be_saved(vault, agent):
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see("F1 help")
        app.type("heron\r")
        app.see("You said: heron")
        psutil.Process(app.process.pid).rlimit(psutil.RLIMIT_FSIZE, (0, 0))
        app.type("my draft")
        app.see("the disk has room")
        app.process.terminate()
        assert app.exit_code() == 0
