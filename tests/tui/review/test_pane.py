from contextlib import asynccontextmanager
from dataclasses import replace

import anyio
import pytest
from anyio.to_thread import run_sync

from echoink_tui.tui.review.intents import ShowNoteHistory
from tests.changes.support import texts, tree
from tests.support.app import NARROW, WIDE, running_app, screen_text, see, send
from tests.support.cli import ECHOINK, echoink_json
from tests.support.keyboard import ENTER, answer_dialog, ctrl, told, type_in
from tests.support.notes import write_notes
from tests.support.pointing import click_on
from tests.support.turns import run_turn, until
from tests.tui.review.conftest import KYOTO, TIDIED

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def reviewing(vault, agent, size=NARROW, prompts=("Tidy the Kyoto notes",)):
    async with running_app(vault, agent, size=size) as (app, pilot):
        chat = app.chats.current.conversation
        app.workspace.harness.full_confirmed = True
        chat.configure(permission="full")
        for prompt in prompts:
            await run_turn(chat, prompt)
        await pilot.press("ctrl+r")
        await see(app, "Review ·")
        await until(lambda: app.side.has_focus_within)
        yield app, pilot, chat


def kyoto(vault):
    return (vault / "travel/Kyoto.md").read_text()


async def test_one_hunk_is_reverted_and_restored(trip, agent):
    async with reviewing(trip, agent) as (app, pilot, _chat):
        await pilot.press("n", "r")
        await see(app, "↶ reverted")
        assert kyoto(trip) == TIDIED.replace("late March", "April").replace("long.", "still cool.")
        await pilot.press("r")
        await until(lambda: "reverted" not in screen_text(app))
        assert kyoto(trip) == TIDIED


async def test_undoing_a_turn_names_inferred_files_and_can_be_redone(trip, agent):
    before = tree(trip)
    async with reviewing(trip, agent) as (app, pilot, _chat):
        after = tree(trip)
        await pilot.press("u")
        await see(app, "Undo this turn?")
        assert "│   travel/Packing.md" in screen_text(app)
        await pilot.press("y")
        await see(app, "u redo")
        await told(app, "Undone in 3 files.")
        assert tree(trip) == before
        await pilot.press("u")
        await see(app, "u undo")
        assert tree(trip) == after


@pytest.mark.parametrize(("key", "month"), [("escape", "May"), ("k", "May"), ("o", "April")])
async def test_a_conflict_writes_nothing_until_the_user_chooses(trip, agent, key, month):
    async with reviewing(trip, agent) as (app, pilot, _chat):
        write_notes(trip, {"travel/Kyoto.md": (mine := TIDIED.replace("late March", "May"))})
        await pilot.press("R")
        await see(app, "Overwriting would do this to travel/Kyoto.md")
        assert kyoto(trip) == mine
        await pilot.press(key, "right")
        await see(app, "Renamed from")
        assert f"Go in {month}" in kyoto(trip)
        assert ("draft" in kyoto(trip)) == (key != "escape")


async def test_keeping_every_change_clears_the_mark_on_the_tab(trip, agent):
    async with reviewing(trip, agent) as (app, pilot, _chat):
        await see(app, "±1")
        await pilot.press(*"kkkk")
        await see(app, "See [[Kyoto]]")
        assert app.tabs.current.mark == "±1"
        await pilot.press("k")
        await until(lambda: app.tabs.current.mark == "")
    assert kyoto(trip) == TIDIED


async def test_home_counts_the_turns_that_wait_and_marks_them_all(trip, agent):
    async with reviewing(trip, agent) as (app, pilot, _chat):
        await pilot.press("escape")
        await click_on(pilot, "Home")
        await click_on(pilot, "1 turn to review")
        await see(app, "Mark all as reviewed")
        await pilot.press("down", "enter")
        await until(lambda: "to review" not in screen_text(app) and "±" not in screen_text(app))


async def test_an_undo_from_the_command_line_shows_in_the_open_review(trip, agent):
    async with reviewing(trip, agent) as (app, _pilot, _chat):
        await anyio.to_thread.run_sync(echoink_json, "undo", "--vault", trip)
        await see(app, "u redo")
        await until(lambda: app.tabs.current.mark == "")


async def test_a_private_note_is_not_quoted(vault, agent):
    write_notes(vault, {"a.md": "#private pin\n"})
    agent.on("go", {"write": "a.md", "text": "open\n"})
    async with reviewing(vault, agent, prompts=["go"]) as (app, pilot, _chat):
        await pilot.press("c")
        await told(app, "a.md")
        assert app.chats.current.composer.draft == ""


async def test_a_comment_goes_to_the_composer_with_the_quote(trip, agent):
    async with reviewing(trip, agent) as (app, pilot, _chat):
        await pilot.press("c")
        await until(lambda: app.chats.current.composer.has_focus)
        assert app.chats.current.composer.draft == (
            "About your change to travel/Kyoto.md, line 2:\n"
            "> - status: draft\n> + status: planned\n\n"
        )


async def test_the_note_opens_in_the_reader(trip, agent):
    async with reviewing(trip, agent) as (app, pilot, _chat):
        await click_on(pilot, "Temples.md")
        await pilot.press("o")
        await until(lambda: app.chats.note_in_view == "travel/Temples.md")


async def test_the_whole_conversation_reverts_a_hunk_in_the_turn_that_wrote_it(trip, agent):
    agent.on("Add", {"write": "travel/Kyoto.md", "text": TIDIED.replace("Uji", "Wazuka")})
    async with reviewing(trip, agent, prompts=("Tidy", "Add")) as (app, pilot, _chat):
        await see(app, "Turn 2 of 2")
        await pilot.press("w", "r")
        await see(app, "↶ reverted · line 2")
        assert kyoto(trip) == TIDIED.replace("Uji", "Wazuka").replace("planned", "draft")
        await pilot.press("[", "[")
        await see(app, "Turn 1 of 2")
        assert "partly reverted" in screen_text(app)


async def test_a_file_that_changed_meanwhile_is_listed_apart_and_left_alone(vault, agent):
    agent.on("go", {"write": "a.md", "text": "a\n"}, {"say": "wrote"}, {"wait": "end"})
    async with running_app(vault, agent) as (app, pilot):
        chat = app.chats.current.conversation
        chat.configure(permission="edit")
        await send(pilot, "go")
        await see(app, "wrote")
        write_notes(vault, {"mine.md": "mine\n"})
        agent.open("end")
        await chat.wait_until_idle()
        await pilot.press("ctrl+r")
        await see(app, "Changed meanwhile")
        await pilot.press("u")
        await see(app, "u redo")
        assert texts(vault) == {"mine.md": "mine\n"}
        await pilot.press("right", "r")
        await until(lambda: not (vault / "mine.md").exists())


async def test_a_notes_history_brings_back_an_earlier_version(trip, agent):
    async with reviewing(trip, agent) as (app, pilot, _chat):
        app.request(ShowNoteHistory("travel/Kyoto.md"))
        await see(app, "2 versions")
        await pilot.press("right", "b")
        await see(app, "Earlier version of travel/Kyoto.md")
        assert kyoto(trip) == KYOTO


async def test_rewind_returns_files_conversation_and_message(trip, agent):
    before = tree(trip)
    agent.on("Add", {"write": "travel/Kyoto.md", "text": TIDIED + "More\n"})
    async with reviewing(trip, agent, prompts=("Hello", "Tidy up", "Add")) as (app, pilot, chat):
        await pilot.press("escape")
        await send(pilot, "/rewind")
        await see(app, "Rewind to before")
        await pilot.press("down", "enter")
        await see(app, "2 turns leave")
        await pilot.press("y")
        await until(lambda: app.chats.current.composer.draft == "Tidy up")
        assert tree(trip) == before
        assert [turn.request.text for turn in chat.turns] == ["Hello"]
        await run_turn(chat, "Again")
    assert "Tidy" not in agent.prompts[-1]


@pytest.mark.parametrize(("size", "theme"), [(NARROW, "light"), (WIDE, "dark")])
async def test_the_look(trip, agent, assert_screen, size, theme):
    async with reviewing(trip, agent, size) as (app, pilot, chat):
        app.theme = f"echoink-{theme}"
        turn = chat.turns.pop()
        chat.turns.append(replace(turn, started_at=turn.end.at - 14))
        chat.turns_replaced()
        await pilot.press("k")
        await see(app, "✓ kept")
        await see(app, "±1")
        await pilot.pause()
        await assert_screen(app)


async def test_the_chips_of_a_turn_say_what_is_reverted(trip, agent):
    async with reviewing(trip, agent, size=WIDE) as (app, pilot, _chat):
        await pilot.press("r", "escape")
        await see(app, "↶ partly reverted")
        await run_sync(echoink_json, "undo", "--vault", trip)
        await see(app, "Kyoto.md ↶ reverted   Packing.md ↶ reverted   Temples.md ↶ reverted")
    async with running_app(trip, agent, size=WIDE) as (app, pilot):
        await see(app, "Temples.md ↶ reverted")
        await pilot.press("ctrl+r")
        await see(app, "u redo")
        await pilot.press("u")
        await see(app, "Temples.md +3")
        assert "Temples.md ↶" not in screen_text(app)


async def test_a_turn_that_a_crash_cut_off_has_its_chips(vault, agent):
    agent.on("Draft", {"write": "Draft.md", "text": "Half\n"}, {"say": "Written"}, {"wait": "-"})
    options = ["--vault", vault, "--agent-command", agent.command, "--permission", "edit"]
    argv = [*ECHOINK, "run", "--json", *options, "Draft"]
    async with await anyio.open_process(argv) as process:
        async for printed in process.stdout:
            if b"Written" in printed:
                break
        process.kill()
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, ctrl("l"))
        await answer_dialog(app, "Draft", ENTER)
        await see(app, "! Interrupted")
        await see(app, "Draft.md +1")
