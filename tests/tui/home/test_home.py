from datetime import date

import pytest

from echoink_tui.store.settings import Settings
from echoink_tui.tui.home.offers import CardAction, HomeLine, HomeLines, RefreshHome, ShowNotes
from echoink_tui.tui.home.registration import HomeSettings
from echoink_tui.tui.reader.reading import Reading
from tests.support.app import NARROW, WIDE, running_app, screen_text, see
from tests.support.notes import write_notes
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio

PLAIN = {
    "travel/Kyoto.md": ("# Kyoto\nGo in late March, by way of [[Nara]]. #japan\n[[Tea]]", 2),
    "kitchen/Tea.md": ("Cooler water keeps it sweet, as in [[Kyoto]]. #japan #tea", 50),
    "kitchen/Rye.md": ("A slow starter wakes up on rye.", 24 * 20),
}
WIKI = PLAIN | {
    "LLM-WIKI.md": ("Cite every claim.", 900),
    "wiki/index.md": ("[[Sleep]]", 800),
    "wiki/health/Sleep.md": ("# Sleep and memory\nThe day is replayed in deep sleep. #health", 1),
    "raw/articles/盖碗.md": ("# 盖碗泡茶入门\n盖碗由盖、碗、托三部分组成。", 30),
    "raw/papers/Backups.pdf": ("%PDF", 100),
    "inbox/Ask.md": ("Does salt slow the yeast?", 5),
    "outputs/.ingest-tracker.md": ("", 0),
    "outputs/kb-check-2027-02-02.md": ("---\nstatus: failed\n---\n", 1030),
    "outputs/kb-check-2027-03-15.md": ("", 51),
    "outputs/kb-maintenance-2027-03-16.md": ("Two pages written.", 27),
}


async def lists(home, *paths):
    await until(lambda: [card.path for card in home.cards.cards] == list(paths))


async def pick(pilot, key, typed):
    await pilot.press(key)
    await until(lambda: len(pilot.app.screen_stack) > 1)
    await pilot.press(*typed, "enter")
    await until(lambda: len(pilot.app.screen_stack) == 1)


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["narrow", "wide"])
async def test_looks(at_home, assert_screen, size):
    async with at_home(WIKI, size) as (app, pilot, _home):
        await pilot.pause()
        await assert_screen(app, f"home-{size[0]}")


async def test_each_number_leads_to_its_list(at_home):
    async with at_home(WIKI) as (app, pilot, home):
        await click_on(pilot, "to digest  ▎")
        await lists(home, "raw/articles/盖碗.md", "raw/papers/Backups.pdf")
        await click_on(pilot, "wiki today")
        await lists(home, "wiki/health/Sleep.md")
        await pilot.press("left", "left", "enter")
        await see(app, f"{home.health.notes} cards  Markdown notes")
        await click_on(pilot, "Broken links")
        await see(app, "Links to Nara, which does not exist.")
        await pilot.press("enter")
        await until(lambda: app.part(Reading).path == "travel/Kyoto.md")


async def test_a_plain_vault_hears_nothing_of_wikis(at_home):
    async with at_home(PLAIN) as (app, pilot, home):
        assert not any(word in screen_text(app) for word in ("wiki", "digest", "inbox"))
        await click_on(pilot, "in 7 days")
        await lists(home, "travel/Kyoto.md", "kitchen/Tea.md")
        await click_on(pilot, "kitchen  ━")
        await lists(home, "kitchen/Tea.md", "kitchen/Rye.md")


async def test_an_empty_vault_says_what_to_do_and_follows_the_disk(at_home, vault):
    async with at_home({}, NARROW) as (app, _pilot, home):
        await see(app, "No notes yet.")
        write_notes(vault, {"[b] first.md": "\x1b[2J[/x]"})
        await lists(home, "[b] first.md")
        await see(app, "[/x]")
        assert "\x1b" not in screen_text(app)


async def test_the_calendar_turns_and_filters(at_home):
    async with at_home(PLAIN) as (app, pilot, home):
        await pilot.press("[")
        await see(app, "Feb 2027")
        await click_on(pilot, "25  26")
        await lists(home, "kitchen/Rye.md")
        await see(app, "[25]")
        await pilot.press("]", "]")
        await see(app, "Apr 2027")
        await pilot.press("t", "escape")
        await see(app, "Mar 2027")
        await see(app, "3 cards")


async def test_filters_combine_and_sort(at_home):
    async with at_home(PLAIN, NARROW) as (app, pilot, home):
        await pick(pilot, "s", "name")
        await lists(home, "travel/Kyoto.md", "kitchen/Rye.md", "kitchen/Tea.md")
        await pick(pilot, "f", "#jap")
        await lists(home, "travel/Kyoto.md", "kitchen/Tea.md")
        await pick(pilot, "f", "kitchen")
        await lists(home, "kitchen/Tea.md")
        await click_on(pilot, "#japan ×")
        await lists(home, "kitchen/Rye.md", "kitchen/Tea.md")
        await pick(pilot, "f", "failed")
        await see(app, "No note matches.")


async def test_a_card_is_copied_three_ways_and_opened(at_home):
    async with at_home(PLAIN, NARROW) as (app, pilot, _home):
        for typed, copied in {
            "wikilink": "[[travel/Kyoto]]",
            "path": "travel/Kyoto.md",
            "markdown": "[Kyoto](<travel/Kyoto.md>)",
        }.items():
            await pick(pilot, "c", typed)
            await until(lambda copied=copied: app.clipboard == copied)
        await pilot.press("down", "enter")
        await until(lambda: app.part(Reading).path == "kitchen/Tea.md")
        await pilot.press("escape")
        await see(app, "3 cards")


async def test_more_cards_come_a_page_at_a_time(at_home):
    async with at_home({f"{n:02}.md": ("", n) for n in range(30)}) as (app, pilot, home):
        await pilot.press("end")
        await see(app, "Show more (6 left)")
        await pilot.press("enter")
        await until(lambda: len(home.cards.cards) == 30)
        assert home.cards.card.path == "24.md"


async def test_a_check_joins_the_history(at_home):
    async with at_home(PLAIN) as (app, pilot, _home):
        await click_on(pilot, "check now")
        await see(app, "No other note links here.")
        await pilot.press("escape")
        await until(lambda: len(app.screen_stack) == 1)
        await click_on(pilot, "Check, score 86")
        await see(app, "History of checks")
        await see(app, str(date.today()))


async def test_other_features_add_rows_and_card_actions(at_home):
    async with at_home(PLAIN) as (app, pilot, home):
        done = []

        async def lines(_app):
            return [HomeLine("2 runs [b]held", lambda app: app.request(ShowNotes(folder="travel")))]

        app.registry.offer(HomeLines(lines))
        app.registry.offer(CardAction("Polish", bool, lambda _app, path: done.append(path)))
        app.request(RefreshHome())
        await click_on(pilot, "2 runs [b]held")
        await lists(home, "travel/Kyoto.md")
        await pick(pilot, "c", "polish")
        assert await until(lambda: done) == ["travel/Kyoto.md"]


async def test_a_link_out_of_the_vault_is_approved_here(at_home, vault, tmp_path):
    write_notes(tmp_path, {"shared/Plan.md": "Elsewhere."})
    (vault / "shared").symlink_to(tmp_path / "shared")
    async with at_home({}) as (app, pilot, home):
        await click_on(pilot, "Links out of the vault")
        await see(app, "Leads out of the vault")
        await pilot.press("enter")
        await see(app, "Follow this link?")
        assert home.cards.cards == []
        await pilot.press("y")
        await lists(home, "shared/Plan.md")


@pytest.mark.parametrize(
    ("at_start", "agent", "listed", "in_front"),
    [("front", "", True, True), ("front", "builtin", True, False), ("closed", "", False, False)],
)
async def test_how_it_starts(vault, at_start, agent, listed, in_front):
    Settings(vault).update(HomeSettings, at_start=at_start)
    async with running_app(vault, agent) as (app, _pilot):
        await until(lambda: (app.tabs.current.id == "home") == in_front)
        assert bool(app.tabs.get("home")) == listed


async def test_it_says_when_the_disk_cannot_be_watched(at_home, monkeypatch):
    def refuse(*args, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.main.RustNotify", refuse)
    async with at_home(PLAIN) as (app, pilot, _home):
        app.request(RefreshHome())
        await click_on(pilot, "Changes on disk show late")
        await see(app, "watch limit reached")


async def test_it_closes_and_opens_again(at_home):
    async with at_home(PLAIN) as (app, pilot, _home):
        await pilot.press("alt+w")
        await until(lambda: not app.tabs.get("home"))
        await pilot.press("alt+h")
        await see(app, "3 cards")


@pytest.mark.parametrize("width", [80, 124])
async def test_the_tiles_do_not_touch(at_home, width):
    async with at_home(WIKI, size=(width, 30)) as (app, _pilot, _home):
        await see(app, "▎wiki today")
        assert "▎to digest  ▎inbox" in screen_text(app)
        assert "today ▎" not in screen_text(app)
