"""Pictures of the main screens, with a clock that stands still."""

import time

import pytest

from echoink_tui.store.paths import config_dir, write_private
from tests.support.app import NARROW, WIDE, running_app, see
from tests.support.keyboard import DOWN, ENTER, F9, ctrl, say, see_no, type_in
from tests.support.turns import until

pytestmark = pytest.mark.anyio

ANSWER = (
    "I merged the drafts into [[Kyoto]] and added **opening hours**.\n\n"
    "| Temple | Opens |\n|---|---|\n| 金阁寺 Kinkaku-ji | 9:00 |\n| 清水寺 Kiyomizu-dera | 6:00 |\n"
)


@pytest.fixture(params=[(NARROW, "dark"), (WIDE, "light")], ids=["narrow-dark", "wide-light"])
def looks(request, vault, agent, assert_screen, monkeypatch):
    """A function that opens the app, and one that compares its screen."""
    size, theme = request.param
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    (vault / "Kyoto.md").write_text("# Kyoto\n\nGo in April.\n")
    settings = f"look:\n  theme: echoink-{theme}\nagents:\n  custom:\n    Scribe: {agent.command}\n"
    write_private(config_dir() / "settings.yaml", settings.encode())
    usage = {"update": "usage_update", "used": 1200, "size": 8000}
    agent.on("Tidy", {"read": "Kyoto.md"}, {"say": ANSWER}, usage)
    agent.on("Move", {"write": "Kyoto.md", "text": "# Kyoto\n\nGo in late March.\n"})

    async def compare(pilot):
        for box in pilot.app.screen.query("Input"):
            box.cursor_blink = False
        await pilot.pause()
        await assert_screen(pilot.app)

    return lambda: running_app(vault, "Scribe", size=size), compare


async def test_a_conversation_with_an_attachment_and_completions(looks):
    start, compare = looks
    async with start() as (app, pilot):
        await say(app, "Tidy the Kyoto notes")
        await app.chats.current.chips.attach_path("Kyoto.md")
        type_in(app, "/hist")
        await see(app, "Find a past conversation")
        await see(app, "15% of context")
        await see_no(app, "esc stop")
        await compare(pilot)


async def test_an_approval_while_the_user_types(looks):
    start, compare = looks
    async with start() as (app, pilot):
        await say(app, "Tidy the Kyoto notes")
        type_in(app, "Move the trip", ENTER, "Add prices", ENTER, "and then")
        for text in ("late March", "Queue (1)", "and then", "Waiting for you", "esc stop"):
            await see(app, text)
        await compare(pilot)


async def test_the_palette(looks):
    start, compare = looks
    async with start() as (app, pilot):
        await say(app, "Tidy the Kyoto notes")
        await see(app, "15% of context")
        await see_no(app, "esc stop")
        type_in(app, ctrl("p"), "agent: choose")
        await until(lambda: len(getattr(app.screen, "shown", ())) == 3)
        await compare(pilot)


async def test_history(looks):
    start, compare = looks
    async with start() as (app, pilot):
        await say(app, "Tidy the Kyoto notes")
        type_in(app, ctrl("t"))
        await see(app, "New chat ×")
        await until(lambda: not app.chats.current.conversation.turns)
        await say(app, "京都 opening hours")
        await see(app, "You said")
        await see_no(app, "esc stop")
        type_in(app, ctrl("l"), "hours", DOWN)

        await see(app, "› Tidy the Kyoto notes")
        await compare(pilot)


async def test_settings(looks):
    start, compare = looks
    async with start() as (app, pilot):
        await see(app, "Scribe · small")
        type_in(app, F9, "look.")
        await see(app, "The colour theme.")
        await see_no(app, "chat.name")
        await compare(pilot)
