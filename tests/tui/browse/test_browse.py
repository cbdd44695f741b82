from contextlib import asynccontextmanager

import pytest

from echoink_tui.tui.reader.reading import Reading
from echoink_tui.workspace.notes import Notes
from tests.support.app import running_app, screen_text, see
from tests.support.notes import indexed, write_notes
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio

NOTES = {
    "travel/Trip plan 2027.md": "---\naliases: [Kyoto itinerary]\n---\nLeave in March. #japan",
    "travel/Temples.md": "Filler.\n\n" * 50 + "The cherry trees bloom by the pond.\n",
    "travel/day 10.md": "",
    "travel/day 2.md": "",
    "茶记.md": "盖碗不吸味。[/x] #private",
}


@asynccontextmanager
async def browsing(vault, files=NOTES, **options):
    indexed(vault, files).close()
    async with running_app(vault, **options) as (app, pilot):
        yield app, pilot


async def opens(app, path):
    await until(lambda: app.part(Reading).path == path)


@pytest.mark.parametrize("typed", ["tp27", "itin"])
async def test_quick_open_by_letters_or_alias(vault, typed):
    async with browsing(vault) as (app, pilot):
        await pilot.press("ctrl+o", *typed, "enter")
        await opens(app, "travel/Trip plan 2027.md")


async def test_search_shows_snippets_as_you_type_and_opens_the_line(vault):
    async with browsing(vault) as (app, pilot):
        await pilot.press("ctrl+f", *"cher")
        await see(app, "The cherry trees bloom by the pond.")
        await pilot.press("enter")
        await opens(app, "travel/Temples.md")
        await see(app, "by the pond")
        await pilot.press("ctrl+f", *"盖碗")
        await see(app, "盖碗不吸味。[/x]")
        await pilot.press(*" tag:none")
        await see(app, "No note matches.")


async def test_a_tag_in_the_reader_searches_for_it(vault):
    async with browsing(vault) as (app, pilot):
        await pilot.press("ctrl+o", *"trip", "enter")
        await click_on(pilot, "#japan")
        await see(app, "tag:japan")
        await until(lambda: [item.label for item in app.screen.shown] == ["Trip plan 2027"])


async def test_the_tree_unfolds_opens_and_returns_to_the_note(vault):
    async with browsing(vault) as (app, pilot):
        await pilot.press("alt+t")
        await see(app, "茶记")
        await pilot.pause()
        await pilot.press("right")
        await see(app, "day 10")
        assert screen_text(app).index("day 2") < screen_text(app).index("day 10")
        await pilot.press("down", "enter")
        await opens(app, "travel/day 2.md")
        await pilot.press("alt+t")
        await see(app, "day 10")
        await pilot.pause()
        await pilot.press("down", "enter")
        await opens(app, "travel/day 10.md")


async def test_a_long_folder_is_listed_in_parts(vault):
    async with browsing(vault, {f"n{number}.md": "" for number in range(502)}) as (app, pilot):
        await pilot.press("alt+t")
        await see(app, "n0")
        await pilot.press("end")
        await see(app, "Show 2 more")
        await pilot.press("enter", "end")
        await see(app, "n501")


async def test_a_build_shows_progress_and_an_open_search_fills_in(vault):
    write_notes(vault, {f"n{number}.md": "kiwi" for number in range(400)})
    async with running_app(vault) as (app, pilot):
        await pilot.press("ctrl+f", *"kiwi")
        await until(lambda: len(getattr(app.screen, "shown", ())) == 20)
        await pilot.press("escape")
        notes = app.workspace.part(Notes)
        await until(lambda: not notes.is_indexing)
        notes.progressed(1000, 4000)
        await see(app, "Indexing 1,000 of 4,000 files")
        notes.progressed(4000, 4000)
        await until(lambda: "Indexing" not in screen_text(app))


async def test_a_vault_that_is_unplugged_is_reported_and_comes_back(vault):
    async with browsing(vault, notifications=True) as (app, pilot):
        away = vault.rename(vault.with_name("away"))
        await see(app, "Plug its drive back in")
        write_notes(away, {"Fresh.md": "Written meanwhile."})
        away.rename(vault)
        await until(lambda: "Fresh.md" in app.workspace.part(Notes).vault.notes())
        await pilot.press("ctrl+o", *"fresh", "enter")
        await opens(app, "Fresh.md")
