"""The whole app with damaged databases, a twin on its vault, and a clock that is set back."""

import time

import pytest

from echoink_tui.store.conversations import FILE_NAME
from echoink_tui.store.home import find_home
from tests.knowledge.support import make_wiki, tree
from tests.support.app import WIDE, running_app, see
from tests.support.cli import echoink, echoink_json
from tests.support.keyboard import ENTER, ESCAPE, UP, alt, ctrl, say, see_no, told, type_in
from tests.support.notes import write_notes
from tests.support.turns import until
from tests.tui.launch.pty_app import pty_app


@pytest.mark.anyio
async def test_damaged_stores_are_named_and_notes_are_still_found(vault, agent):
    make_wiki(vault)
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "heron")
    home = find_home(vault)
    stores = {"changes.sqlite", "drafts.sqlite", "checks.db"}
    files = {*home.data.glob("*.*"), *(home.data / name for name in stores), *home.cache.rglob("*")}
    for file in files:
        if not (file.is_dir() or file.name.startswith(FILE_NAME)):
            file.write_bytes(b"damaged " * 1000)

    async with running_app(vault, agent, size=WIDE) as (app, _pilot):
        assert "changes.sqlite cannot be used" in (await say(app, "crane")).end.error
        type_in(app, ctrl("r"))
        await told(app, "changes.sqlite cannot be used")
        type_in(app, alt("k"))
        await see(app, "1 pending")
        type_in(app, alt("h"))
        await see(app, "Largest folders")
        type_in(app, ctrl("f"), "spout")
        await see(app, "narrow spout")
        type_in(app, ESCAPE)
        await see_no(app, "narrow spout pours")
        type_in(app, ctrl("n"), "notes/Plans.md", ENTER)
        await told(app, "drafts.sqlite cannot be used")
        (home.data / "drafts.sqlite").unlink()
        await see_no(app, "New note")
        type_in(app, ctrl("n"), "notes/Plans.md", ENTER)
        await see(app, "Edit · notes/Plans.md")
        await see(app, "Buy more tea.")
        type_in(app, "Q", ctrl("s"))
        await until(lambda: tree(vault)["notes/Plans.md"] == b"QBuy more tea.\n")


def test_two_apps_edit_one_note_and_chat_and_both_are_kept(vault, agent):
    write_notes(vault, {"Plans.md": "first\n\nmiddle\n\nlast"})
    command = vault, "--agent-command", agent.command
    with pty_app(*command) as one, pty_app(*command) as two:
        for app, bird in [(one, "heron"), (two, "crane")]:
            app.see("F1 help")
            app.type(bird + ENTER)
            app.see(f"You said: {bird}")
            app.type(ctrl("n") + "Plans.md" + ENTER)
            app.see("middle")
        one.type("1")
        two.type("\x1b[B" * 4 + "2")
        for app in (one, two):
            app.see("● Unsaved")
        for app in (one, two):
            app.type(ctrl("s"))
            app.see("Saved")
    assert (vault / "Plans.md").read_text() == "1first\n\nmiddle\n\n2last"
    listed = echoink_json("history", "--vault", vault)["conversations"]
    # The later of the two may have restored the other's tab.
    assert [conversation["title"] for conversation in listed] in (["crane", "heron"], ["heron"])
    texts = "".join(echoink("export", "--vault", vault, each["id"]).stdout for each in listed)
    assert "You said: heron" in texts and "You said: crane" in texts


@pytest.mark.anyio
async def test_a_clock_set_back_during_a_turn_stalls_and_reorders_nothing(
    vault, agent, monkeypatch
):
    agent.on("heron", {"wait": "go"}, {"say": "It waits."})
    async with running_app(vault, agent) as (app, _pilot):
        chat, real_time = app.chats.current.conversation, time.time
        type_in(app, "heron", ENTER, "crane", ENTER)
        await until(lambda: agent.prompts and chat.queue.items)
        monkeypatch.setattr(time, "time", lambda: real_time() - 400 * 86_400)
        agent.open("go")
        await see(app, "You said: crane")
        await chat.wait_until_idle()
    async with running_app(vault, agent) as (app, _pilot):
        reopened = await app.workspace.conversations.open(chat.id)
        assert [turn.answer for turn in reopened.turns] == ["It waits.", "You said: crane"]


@pytest.mark.anyio
async def test_databases_that_open_but_cannot_be_read_end_no_screen(vault, agent):
    make_wiki(vault)
    agent.on("heron", {"write": "a.md", "text": "x", "asks": False})
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "heron")
    home = find_home(vault)
    for file in (*home.data.rglob("*"), *home.cache.rglob("*")):
        if file.is_file() and (data := file.read_bytes()).startswith(b"SQLite"):
            file.write_bytes(data[:8192].ljust(len(data), b"x"))
    async with running_app(vault, agent, size=WIDE) as (app, pilot):
        await told(app, "conversations.sqlite cannot be used")
        for keys in (UP, "@", *map(ctrl, "lrof"), *map(alt, "kmh")):
            type_in(app, keys)
            await pilot.pause()
            await app.workspace.background.call(time.time)
            await pilot.pause()
            type_in(app, ESCAPE)
            await until(lambda: len(app.screen_stack) == 1)
        await see(app, "Largest folders")
