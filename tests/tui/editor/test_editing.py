import json
import unicodedata
from datetime import date

import pytest

from echoink_tui.changes.undo import revert, whole_turns
from echoink_tui.tui.editor.intents import EditNote
from echoink_tui.tui.editor.pane import EditorPane
from echoink_tui.workspace.changes import VaultChanges
from tests.support.app import paste, running_app, screen_text, see
from tests.support.keyboard import told
from tests.support.notes import write_notes
from tests.support.turns import until
from tests.tui.editor.driving import NOTE, answer, editing, editor_of, save

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    "data",
    [
        b"one\ntwo",
        b"\xef\xbb\xbfone\r\ntwo\r\n\r\n",
        b"one\r\ntwo\nthree\rfour\r\r\n\x0c \t\n",
        unicodedata.normalize("NFD", "one\ncafé\u2028\x1b[2J [/x]").encode(),
        b"one\ncaf\xe9\n",
    ],
)
async def test_a_save_keeps_every_byte_that_was_not_touched(vault, data):
    async with editing(vault, data) as (pilot, pane):
        (vault / NOTE).chmod(0o640)
        await pilot.press("end", "!")
        await see(pilot.app, "● Unsaved")
        assert "\x1b" not in screen_text(pilot.app)
        await save(pilot, pane)
        await see(pilot.app, "Saved")
    assert (vault / NOTE).read_bytes() == data.replace(b"one", b"one!")
    assert (vault / NOTE).stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
async def test_another_encoding_is_named_as_the_cause(vault, encoding):
    write_notes(vault, {NOTE: "京都 one".encode(encoding)})
    async with running_app(vault) as (app, _pilot):
        app.request(EditNote(NOTE))
        await told(app, "is not UTF-8")


async def test_typing_is_undone_and_redone(vault):
    async with editing(vault, "a") as (pilot, pane):
        await pilot.press("end", *"bcd", "backspace")
        await paste(pilot, "1\r\n2")
        texts = [pane.area.text]
        for key in ("ctrl+z", "ctrl+z", "ctrl+z", "ctrl+y"):
            await pilot.press(key)
            texts.append(pane.area.text)
        assert texts == ["abc1\n2", "abc", "abcd", "a", "abcd"]


async def test_lists_carry_on_indent_and_end(vault):
    async with editing(vault, "9. [x] a") as (pilot, pane):
        await pilot.press("end", "enter", "tab", "b")
        assert pane.area.text == "9. [x] a\n\t10. [ ] b"
        await pilot.press("shift+tab", "enter", "enter", "c")
        assert pane.area.text == "9. [x] a\n10. [ ] b\nc"


async def test_find_steps_round_the_note(vault):
    async with editing(vault, "Tea [a]\n" + "-\n" * 99 + "more TEA [A]") as (pilot, pane):
        await pilot.press("ctrl+f", *"tea [a")
        await see(pilot.app, "1 of 2")
        await pilot.press("enter")
        await see(pilot.app, "more TEA")
        assert pane.area.selected_text == "TEA [A"
        await pilot.press("down")
        await see(pilot.app, "1 of 2")
        await pilot.press("z")
        await see(pilot.app, "No match")
        await pilot.press("escape")
        assert (pane.area.has_focus, pane.is_unsaved) == (True, False)


async def test_links_headings_and_tags_are_completed(vault):
    write_notes(vault, {"trips/Nara park.md": "#travel/japan\n## Deer\n"})
    async with editing(vault, "") as (pilot, pane):
        await until(lambda: pane.vault.resolve("Nara park"))
        for typed, shown in (("[[nara p", "▸ Nara park"), (" [[Nara park#d", "▸ Deer")):
            await pilot.press(*typed)
            await see(pilot.app, shown)
            await pilot.press("enter")
        await pilot.press(*" #jap")
        await see(pilot.app, "▸ #travel/japan")
        await pilot.press("tab", *"[[n")
        await see(pilot.app, "▸ Nara park")
        await pilot.press("escape", "enter")
        assert pane.area.text == "[[Nara park]] [[Nara park#Deer]] #travel/japan [[n\n"


async def test_a_change_on_disk_merges_with_unsaved_text(vault):
    async with editing(vault, "one\ntwo\nthree\n") as (pilot, pane):
        await pilot.press("down", "down", "end", "!")
        (vault / NOTE).write_text("zero\none\ntwo\nthree\n")
        await see(pilot.app, "zero")
        await pilot.press("?")
        await save(pilot, pane)
    assert (vault / NOTE).read_text() == "zero\none\ntwo\nthree!?\n"


@pytest.mark.parametrize(
    ("key", "text"), [("m", "one!\nb\nc\n"), ("t", "ONE\nb\nc\n"), ("b", "one!\nONE\nb\nc\n")]
)
async def test_a_conflict_is_the_users_to_settle(vault, key, text):
    async with editing(vault, "one\nb\n") as (pilot, pane):
        await pilot.press("end", "!")
        (vault / NOTE).write_text("ONE\nb\nc\n")
        await see(pilot.app, "Changed on disk in lines")
        await pilot.press("ctrl+s")
        await see(pilot.app, "keep mine")
        await pilot.press("escape")
        assert (vault / NOTE).read_text() == "ONE\nb\nc\n"
        await pilot.press("ctrl+s")
        await see(pilot.app, "keep mine")
        await pilot.press(key)
        await until(lambda: not pane.is_unsaved)
        assert pane.area.text == (vault / NOTE).read_text() == text


async def test_a_note_deleted_meanwhile_can_be_saved_again(vault):
    async with editing(vault, "one") as (pilot, pane):
        (vault / NOTE).unlink()
        await see(pilot.app, "Gone from the disk")
        await save(pilot, pane)
    assert (vault / NOTE).read_text() == "one"


@pytest.mark.parametrize(("key", "text"), [("s", "xone"), ("ctrl+d", "one")])
async def test_leaving_asks_about_unsaved_text(vault, key, text):
    async with editing(vault, "one") as (pilot, pane):
        await pilot.press("x", "escape")
        await see(pilot.app, "discard them")
        await pilot.press(key)
        await until(lambda: not isinstance(pilot.app.side.content, EditorPane))
    async with editing(vault) as (pilot, pane):
        assert pane.area.text == (vault / NOTE).read_text() == text


async def test_a_new_note_goes_where_the_vault_says_and_replaces_nothing(vault):
    settings = {"newFileLocation": "folder", "newFileFolderPath": "inbox"}
    write_notes(vault, {".obsidian/app.json": json.dumps(settings), "a/Old.md": "kept"})
    async with running_app(vault) as (app, pilot):
        await pilot.press("ctrl+n")
        await answer(pilot, "goes in inbox/", "What?")
        await answer(pilot, "cannot be linked to", "Idea")
        await editor_of(app, "inbox/Idea.md")
        await pilot.press("ctrl+n")
        await answer(pilot, "goes in inbox/", "a/old")
        assert (await editor_of(app, "a/Old.md")).area.text == "kept"
    assert (vault / "inbox/Idea.md").read_text() == ""


async def test_the_daily_note_is_made_once_from_its_template(vault):
    settings = {"folder": "Days", "format": "YYYY", "template": "Day"}
    write_notes(vault, {".obsidian/daily-notes.json": json.dumps(settings), "Day.md": "{{title}}"})
    year = date.today().year
    for text in (f"{year}", f"x{year}"):
        async with running_app(vault) as (app, pilot):
            await pilot.press("alt+d")
            pane = await editor_of(app, f"Days/{year}.md")
            assert pane.area.text == text
            await pilot.press("x")
            await save(pilot, pane)


async def test_a_rename_with_its_links_is_one_change(vault):
    write_notes(vault, {"A.md": "[[Kyoto]]", "B.md": "[k](Kyoto.md)"})
    async with editing(vault, "one") as (pilot, _pane):
        await pilot.press("x", "alt+r")
        await answer(pilot, "Rename or move", "A")
        await answer(pilot, "already exists", "trips/京都")
        assert (await editor_of(pilot.app, "trips/京都.md")).area.text == "xone"
        await see(pilot.app, "2 links")

        def notes():
            return {str(file.relative_to(vault)): file.read_text() for file in vault.rglob("*.md")}

        assert notes() == {
            "A.md": "[[京都]]",
            "B.md": "[k](trips/京都.md)",
            "trips/京都.md": "xone",
        }
        await pilot.app.workspace.part(VaultChanges).change(
            lambda history: revert(history, whole_turns([history.require("e1")]))
        )
        assert notes() == {"A.md": "[[Kyoto]]", "B.md": "[k](Kyoto.md)", NOTE: "xone"}
