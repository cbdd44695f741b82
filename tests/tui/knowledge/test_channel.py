import os
import time
from contextlib import asynccontextmanager
from datetime import date, datetime

import pytest

from echoink_tui.protocol.events import TextArrived, TurnEnded, TurnStarted
from echoink_tui.protocol.turn import replay
from echoink_tui.tui.intents import OpenNote
from echoink_tui.tui.knowledge import panel
from echoink_tui.tui.reader.reading import Reading
from echoink_tui.vault import history
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.knowledge import knowledge_of
from tests.knowledge.support import (
    BITTER,
    BREAD,
    DIGEST,
    GAIWAN,
    STARTER,
    channel,
    make_wiki,
    page,
    pdf,
    registry,
    tree,
    write,
)
from tests.support.app import NARROW, WIDE, running_app, screen_text, see, send
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio

TEA_PAGE = f"""\
# Tea

Green tea wants cooler water than black tea does.

> {BITTER}
> — [[raw/tea]]

Weigh the leaf instead of guessing.

> Use 3 grams of leaf for each cup
> — [[raw/tea]]

## Storage

Oolong keeps for ten years if the tin is never opened.
"""
GAIWAN_PAGE = page("白瓷不吸味，所以一只盖碗可以泡任何一种茶", "raw/茶/盖碗", "盖碗")


@pytest.fixture
def wiki(home):
    """In the home folder, so that the tab strip shows the same path every time."""
    folder = home.resolve() / "notes"
    reports = {f"outputs/kb-check-2027-0{month}-1{month}.md": "" for month in (1, 2, 3)}
    make_wiki(folder, {"raw/bread.md": BREAD, "raw/茶/盖碗.md": GAIWAN, **reports})
    for file in folder.rglob("*"):
        os.utime(file, (1.7e9, 1.7e9))
    return folder


@pytest.fixture
def fixed_day(monkeypatch):
    class Day(date):
        @classmethod
        def today(cls):
            return date(2027, 3, 17)

    class Clock:
        time = datetime(2027, 3, 17, 12).timestamp

    monkeypatch.setattr(panel, "date", Day)
    monkeypatch.setattr(history, "time", Clock)


@asynccontextmanager
async def in_channel(vault, agent="builtin", size=NARROW):
    async with running_app(vault, agent, size=size) as (app, pilot):
        await pilot.press("alt+k")
        await app.workspace.part(knowledge_of).catch_up()
        await see(app, "Sources  ")
        yield app, pilot, app.tabs.current.widget


async def run(pilot, pane, text):
    earlier = [turn.id for turn in pane.conversation.turns]
    await send(pilot, text + " ")
    await until(lambda: any(turn.id not in earlier for turn in pane.conversation.turns))
    await pane.conversation.wait_until_idle()


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["narrow", "wide"])
async def test_looks(wiki, assert_screen, fixed_day, size):
    async with in_channel(wiki, size=size) as (app, pilot, _pane):
        await see(app, "3 pending  1 done")
        await pilot.pause()
        await assert_screen(app, f"channel-{size[0]}")
        if size == NARROW:
            await pilot.press("alt+k")
            await see(app, "Reasons for the score")
            await pilot.pause()
            await assert_screen(app, "panel-80")


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["narrow", "wide"])
async def test_a_held_run_is_reviewed_claim_by_claim(wiki, agent, assert_screen, size):
    pages = write("wiki/Tea.md", TEA_PAGE), write("wiki/盖碗.md", GAIWAN_PAGE)
    agent.on(DIGEST, *pages, write("raw/bread.md", "Gone."))
    async with in_channel(wiki, agent, size) as (app, pilot, pane):
        await run(pilot, pane, "/maintain")
        await see(app, "1 run held")
        await run(pilot, pane, "/help")
        await pilot.press("ctrl+r")
        await see(app, "not in the source")
        if size == WIDE:
            app.side.toggle_zoom()  # the transcript beside it shows the time
        await pilot.pause()
        await assert_screen(app, f"claims-{size[0]}")
        await pilot.press("r")
        await see(app, "Discard wiki/Tea.md?")
        await pilot.press("y")
        await see(app, "It cannot be accepted")
        await pilot.press("right", "d")
        await see(app, "# 盖碗")
        await pilot.press("k")
        await until(lambda: app.side.content is None)
        await see(app, "2 pending  2 done")
    assert [*registry(wiki)] == ["raw/kettles.md", "raw/茶/盖碗.md"]
    assert ((wiki / "wiki/Tea.md").exists(), (wiki / "raw/bread.md").read_text()) == (False, BREAD)


async def test_the_whole_loop_with_the_built_in_agent(wiki):
    before = tree(wiki)
    async with running_app(wiki, demo=True) as (app, pilot):
        await send(pilot, "/maintain ")
        await click_on(pilot, "Review the changes")
        await see(app, "✓ verified")
        await pilot.press("a")
        await see(app, "Sources  4 done")
        await pilot.press("ctrl+r")
        await see(app, "Claims · turn")
        await pilot.press("u")
        await see(app, "undo turn")
        await pilot.press("u")
        await until(lambda: len(registry(wiki)) == 1)
    assert tree(wiki) == before


async def test_the_menu_fills_a_command_in_without_sending_it(wiki):
    async with in_channel(wiki) as (app, pilot, pane):
        await pilot.press("slash", "m", "a")
        await see(app, "Digest new and changed sources")
        await pilot.press("enter")
        assert (pane.composer.draft, pane.conversation.turns) == ("/maintain ", [])


async def test_clear_in_a_chat_clears_that_chat(wiki, agent):
    async with running_app(wiki, agent) as (app, pilot):
        await send(pilot, "about zebras")
        await see(app, "You said: about zebras")
        await send(pilot, "/clear ")
        await until(lambda: "You said" not in screen_text(app))
        assert app.workspace.conversations.live["knowledge"].turns == []


async def test_cancel_does_not_wait_in_the_queue(wiki, agent):
    agent.on(DIGEST, {"wait": "never"})
    async with in_channel(wiki, agent) as (_app, pilot, pane):
        await send(pilot, "/maintain ")
        await until(lambda: agent.prompts)
        await send(pilot, "/取消 ")
        await pane.conversation.wait_until_idle()
        assert [turn.end.outcome for turn in pane.conversation.turns] == ["cancelled"]


async def test_a_failed_source_shows_its_reason_and_can_be_retried(wiki, agent):
    (wiki / "raw/paper.pdf").write_bytes(b"damaged")
    agent.on(DIGEST, write("wiki/Tea.md", page()))
    async with in_channel(wiki, agent) as (app, pilot, pane):
        await run(pilot, pane, "/maintain")
        await click_on(pilot, "1 failed")
        await see(app, "It cannot be opened as a PDF")
        (wiki / "raw/paper.pdf").write_bytes(pdf(["Bread takes time.", STARTER, "and no sooner."]))
        agent.on(DIGEST, write("wiki/Bread.md", page(STARTER, "raw/paper.pdf")))
        await pilot.press("r")
        await until(lambda: "raw/paper.pdf" in registry(wiki))
        await app.workspace.conversations.live["knowledge"].wait_until_idle()
        app.request(OpenNote("wiki/Bread.md"))
        await see(app, "Linked from")
        await click_on(pilot, "raw/paper.pdf")
        await see(app, f"Bread takes time. {STARTER} and no sooner.")


@pytest.mark.parametrize("name", ["long.md", "long.txt"])
async def test_a_citation_jumps_to_its_passage(wiki, name):
    lines = [f"Sentence number {number} says very little indeed." for number in range(200)]
    (wiki / "raw" / name).write_text("\n\n".join(lines))
    quotes = "".join(f"> {lines[n]}\n> — [[raw/{name}|cited {n}]]\n\n" for n in (20, 150))
    (wiki / "wiki/Long.md").write_text(quotes)
    async with in_channel(wiki) as (app, pilot, _pane):
        app.request(OpenNote("wiki/Long.md"))
        await click_on(pilot, "cited 150")
        await until(lambda: app.part(Reading).path == f"raw/{name}")
        await see(app, lines[151])


async def test_one_key_saves_the_answer(wiki):
    async with in_channel(wiki) as (app, pilot, pane):
        await run(pilot, pane, "/ask which kettle holds its heat?")
        await see(app, "save answer")
        await pilot.press("alt+n")
        [saved] = await until(lambda: [*wiki.glob("outputs/answers/*.md")])
    assert saved.read_text().startswith("# which kettle holds its heat?\n\nThese passages match")


async def test_it_shows_the_latest_day_and_history_has_the_others(wiki):
    async with channel(wiki) as (workspace, conversation):
        store = workspace.harness.store
        for days_ago, text in [(9, "about zebras"), *((3, f"about otters {n}") for n in range(12))]:
            at = time.time() - days_ago * 86400
            events = [TurnStarted(conversation.request(text), at), TextArrived("Yes.")]
            events.append(TurnEnded("completed", at))
            turn = replay(store.next_turn_id(), events)
            store.begin_turn(conversation.id, turn, [])
            store.end_turn(turn, events)
    async with in_channel(wiki, size=(100, 130)) as (app, pilot, pane):
        await see(app, "about otters 0")
        assert "zebras" not in screen_text(app)
        await send(pilot, "/history zebras")
        await see(app, "1 day")
        await pilot.press("e")
        [saved] = await until(lambda: [*wiki.glob("outputs/history/*.md")])
        await pilot.press("enter")
        await until(lambda: app.tabs.current.id == "knowledge")
        await see(app, "about zebras")
        await run(pilot, pane, "/help")
        await see(app, "What it does")
        assert "about " not in screen_text(app)
    assert ("zebras" in saved.read_text(), "otters" in saved.read_text()) == (True, False)


async def test_the_panel_makes_room_for_a_turn_and_an_accepted_run_shows_its_files(wiki):
    async with in_channel(wiki, size=WIDE) as (app, pilot, pane):
        await see(app, "Reasons for the score")
        await run(pilot, pane, "/maintain raw/bread.md")
        await see(app, "◆ Held for review")
        assert "Reasons for the score" not in screen_text(app)
        await pilot.press("ctrl+r")
        await see(app, "a accept all")
        await pilot.press("a")
        await see(app, "bread (quotes).md +6   .ingest-tracker.md")
        await see(app, "◇ Reviewed")
        changes = app.workspace.part(VaultChanges)
        assert await changes.call(lambda history: history.ledger.unreviewed()) == []
