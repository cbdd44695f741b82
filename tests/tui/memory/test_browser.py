import pytest
from textual import events

from echoink_tui.workspace.memory import Memory
from tests.resources.support import with_stored_formats
from tests.support.app import running_app, screen_text, see, send
from tests.support.keyboard import run_command, say
from tests.support.notes import write_notes
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio


def active(app):
    return [record.statement for record in app.workspace.part(Memory).store.read().active()]


async def write(app, pilot, key, text):
    await pilot.press(key)
    await see(app, "^S save")
    app.post_message(events.Paste(text))
    await pilot.pause()
    await pilot.press("ctrl+s")


async def test_a_record_is_added_edited_and_deleted(vault):
    async with running_app(vault) as (app, pilot):
        await pilot.press("alt+m")
        await see(app, "Nothing is remembered yet")
        await write(app, pilot, "a", "Tea [/x] [[note]] [b")
        await see(app, "fact         Tea [/x] [[note]] [b")
        await write(app, pilot, "e", "!")
        await see(app, "fact         Tea [/x] [[note]] [b!")
        await pilot.press("d")
        await see(app, "never recalled again")
        await pilot.press("y")
        await see(app, "Nothing is remembered yet")
        assert active(app) == []
        await pilot.press("escape")
        await until(lambda: not app.tabs.get("memory"))


async def test_a_refused_text_comes_back(vault):
    async with running_app(vault, notifications=True) as (app, pilot):
        await send(pilot, "/memory")
        await see(app, "a add")
        await write(app, pilot, "a", "long " * 900)
        await see(app, "at most 4,000 characters")
        await until(lambda: [len(area.text) for area in app.screen.query("TextArea")] == [4500])


async def test_a_conflict_is_resolved_and_typing_only_searches(vault, assert_screen):
    with_stored_formats(vault)
    async with running_app(vault) as (app, pilot):
        await pilot.press("alt+m")
        await see(app, "Earlier: The trip to Kyoto is in April")
        await pilot.pause()
        await assert_screen(app)
        await pilot.press("slash", *"kyo")
        await until(lambda: "Language" not in screen_text(app))
        assert "The trip to Kyoto is in April" in active(app)
        await pilot.press("enter", "y")
        await see(app, "replaced     The trip to Kyoto is in April")
        assert "The trip to Kyoto is in late March" in active(app)


async def test_a_damaged_memory_is_recovered_and_the_old_folder_imported(vault):
    write_notes(vault, {".echoink/memory/index.json": "{", ".codex-memory/current.md": "Old fact"})
    async with running_app(vault) as (app, pilot):
        await pilot.press("alt+m")
        await see(app, "damaged or cut off")
        await pilot.press("r")
        await see(app, "Nothing is remembered yet")
        await pilot.press("i")
        await see(app, "Imported from .codex-memory/current.md")
        await pilot.press("t")
        await see(app, "off · 1 record")


async def test_the_keys_of_the_tab_are_in_the_palette_and_in_help(vault):
    async with running_app(vault) as (app, pilot):
        await pilot.press("alt+m")
        await see(app, "a add")
        await pilot.press("f1")
        await see(app, "r                 recover")
        await pilot.press("escape")
        await run_command(app, "Here: add")
        await see(app, "^S save")


async def test_home_leads_to_the_memories_that_wait(vault):
    with_stored_formats(vault)
    async with running_app(vault) as (app, pilot):
        await pilot.press("alt+h")
        await see(app, "to confirm")
        await click_on(pilot, "to confirm")
        await see(app, "Earlier: The trip to Kyoto is in April")


async def test_a_key_that_does_not_quite_fit_goes_to_the_second_line(vault):
    async with running_app(vault) as (app, pilot):
        await say(app, "/remember Tea is at five")
        await pilot.press("alt+m")
        await see(app, "o open source")
        await see(app, "t switch off")
