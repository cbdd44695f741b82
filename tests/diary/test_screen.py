from datetime import date

import pytest
from PIL import Image

from echoink_tui.diary.calls import Call
from echoink_tui.diary.diary import HEADER
from echoink_tui.workspace.wiring.diary import DiaryAccess
from tests.diary.support import PASSPHRASE, file_of, files_with, opened, texts, write
from tests.support.app import NARROW, WIDE, paste, running_app, screen_text, see, send
from tests.support.clock import Clock
from tests.support.keyboard import told
from tests.support.picking import pick
from tests.support.turns import until

pytestmark = pytest.mark.anyio

DAYS = [
    (1, "tired", "Long shift", "work", "Twelve hours, and the last train home."),
    (3, "anxious", "面试之前", "work", "明天面试。有点紧张，睡不着。"),
    (4, "happy", "They called back", "work", "I start in April."),
    (8, "sad", "", "", "Packed the last boxes from [b]the[/x] old flat."),
    (9, "grateful", "Soup at the door", "friends", "I had told nobody that I was ill."),
    (
        10,
        "calm",
        "By the river",
        "walk",
        "## What can I hear?\n\nRain on the water, **and no traffic**.",
    ),
]


def fill(diary):
    for day, mood, title, tag, text in DAYS:
        write(
            diary,
            text,
            day=date(2027, 3, day),
            mood=mood,
            title=title,
            tags=(tag,),
            pinned=day == 4,
        )
    return diary


@pytest.fixture
def diary(vault):
    return fill(opened(vault))


def service_of(app):
    return app.workspace.part(DiaryAccess).service


async def unlock(app, pilot, shown="6 entries"):
    service_of(app).dispatcher.clock = Clock()
    await pilot.press("alt+j")
    await see(app, "Your diary is locked")
    await send(pilot, PASSPHRASE)
    await see(app, shown)


async def test_starting_writing_and_locking_leave_the_text_nowhere(vault, home):
    async with running_app(vault) as (app, pilot):
        await send(pilot, "/diary")
        await see(app, "Start your diary")
        for typed in ("one", "another"):
            await send(pilot, typed)
        await see(app, "The two passphrases differ")
        for _time in range(2):
            await send(pilot, PASSPHRASE)
        await see(app, "How was today?")
        await pilot.press("n")
        await pick(pilot, "How are you?", "calm")
        await see(app, "What can I see and hear")
        await paste(pilot, "MARK rain")
        await see(app, "saved, encrypted")
        await pilot.press("!", "alt+l")
        await see(app, "Your diary is locked")
        assert "MARK" not in screen_text(app)
        await send(pilot, "wrong")
        await see(app, "not the diary's passphrase")
    [entry] = opened(vault).run(Call("list")).entries
    assert ("\nMARK rain!\n" in entry.text, entry.mood, entry.revisions) == (True, "calm", ())
    assert files_with("MARK", vault, home) + files_with("horse", vault, home) == []


async def test_quitting_saves_what_was_just_typed(vault, diary):
    async with running_app(vault) as (app, pilot):
        await unlock(app, pilot)
        await pilot.press("e")
        await see(app, "saved, encrypted")
        await pilot.press("!")
    assert texts(opened(vault), pinned=True) == ["I start in April.!"]


async def test_search_filters_the_trash_and_revisions(vault, diary):
    async with running_app(vault) as (app, pilot):
        await unlock(app, pilot)
        await pilot.press("t")
        await pick(pilot, "Any tag", "work")
        await see(app, "3 entries")
        await pilot.press("slash")
        await send(pilot, "紧张")
        await see(app, "明天面试")
        await pilot.press("e")
        await see(app, "saved, encrypted")
        await pilot.press("!", "escape")
        await see(app, "1 revision")
        await pilot.press("v")
        await pick(pilot, "Earlier versions", "2027")
        await see(app, "go back to this version")
        await pilot.press("y")
        await see(app, "2 revisions")
        await pilot.press("d")
        await see(app, "No entry matches")
        await pilot.press("b")
        await see(app, "明天面试")
        await pilot.press("u")
        await see(app, "No entry matches")
        await pilot.press("escape")
        await see(app, "6 entries")
    assert texts(opened(vault), mood="anxious") == [DAYS[1][-1]]


async def test_an_image_reaches_the_partner_and_no_folder_of_ours(vault, home, agent, diary):
    Image.new("RGB", (8, 8), "red").save(vault / "me.png")
    async with running_app(vault, agent, size=WIDE) as (app, pilot):
        await unlock(app, pilot)
        await pilot.press("a")
        await see(app, "goes to its model")
        await pilot.press("y")
        await see(app, "This conversation is not saved")
        await send(pilot, "Look at me.png")
        await see(app, "You said:")
        assert "image" in [block["type"] for block in agent.params("session/prompt")[-1]["prompt"]]
        assert [*home.rglob("*.png")] == []
        await pilot.press("#", "space")
        await send(pilot, "A heading")
        await told(app, "private conversation")
        await see(app, "A heading")


async def test_an_idle_lock_takes_dialogs_and_the_agents_words_off_the_screen(
    vault, home, agent, diary
):
    async with running_app(vault, agent, size=WIDE) as (app, pilot):
        await unlock(app, pilot)
        await pilot.press("a")
        await see(app, "goes to its model")
        assert agent.prompts == []
        await pilot.press("y")
        await see(app, "This conversation is not saved")
        await send(pilot, "MARK I feel low")
        await see(app, "You said: MARK")
        await send(pilot, "/week MARK")
        await see(app, "Commands do not run")
        app.report = (refusals := []).append
        for command in ("/fork ", "/export "):
            await send(pilot, command)
        await until(lambda: ["private conversation" in str(r) for r in refusals] == [True, True])
        await paste(pilot, "MARK unsent")
        await pilot.press("alt+e")
        await told(app, "private conversation")
        app.tabs.take_focus()
        await pilot.press("s")
        await see(app, "Days in a row")
        service_of(app).dispatcher.clock.advance(minutes=10)
        await service_of(app).tick()
        await see(app, "Your diary is locked")
        assert not any(word in screen_text(app) for word in ("MARK", "April", "#work"))
        await send(pilot, PASSPHRASE)
        await see(app, "6 entries")
        await pilot.press("a")
        await see(app, "This conversation is not saved")
        assert "MARK" not in screen_text(app)
    assert files_with("MARK", vault, home) == []


async def test_a_reminder_is_set_on_the_screen_and_rings_after_a_restart(vault, diary):
    async with running_app(vault) as (app, pilot):
        await unlock(app, pilot)
        await pilot.press("r")
        await pick(pilot, "New reminder", "new")
        await pick(pilot, "Wake the agent", "time")
        await see(app, "Like 21:30")
        await send(pilot, "10pm")
        await pick(pilot, "10pm", "save")
        await see(app, "Daily at 22:00")
    async with running_app(vault, notifications=True) as (app, pilot):
        await until(lambda: app.workspace.part(DiaryAccess).is_started)
        service_of(app).dispatcher.clock = Clock("2027-03-11 22:03")
        await service_of(app).tick()
        await see(app, "Time for your diary")


async def test_export_and_a_new_passphrase(vault, home, diary):
    async with running_app(vault, notifications=True) as (app, pilot):
        await unlock(app, pilot)
        await pilot.press("x")
        await see(app, "The 6 listed entries")
        await pilot.press("enter")
        await see(app, "Exported to")
        await pilot.press("ctrl+p")
        await pick(pilot, "", "change the passphrase")
        for heading, typed in (
            ("Current pass", PASSPHRASE),
            ("New pass", "new"),
            ("same again", "new"),
        ):
            await pick(pilot, heading, typed)
        await see(app, "now encrypted under")
    exported = home / "diary-2027-03-10.md"
    assert (exported.stat().st_mode & 0o777, exported.read_text()[:13]) == (0o600, "# Long shift\n")
    assert len(texts(opened(vault, "new"))) == 6


async def test_damage_is_shown_and_never_looks_like_an_empty_diary(vault, diary):
    file_of(vault, write(diary, "bad")).write_bytes(b"junk")
    async with running_app(vault) as (app, pilot):
        await unlock(app, pilot, "1 entry was altered")
        (vault / HEADER).unlink()
        await pilot.press("alt+j")
        await see(app, "The diary cannot be opened")


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["narrow", "wide"])
async def test_the_look(home, assert_screen, size):
    (vault := home.resolve() / "notes").mkdir()
    fill(opened(vault))
    async with running_app(vault, size=size) as (app, pilot):
        await unlock(app, pilot)
        await pilot.press("down")
        await see(app, "Rain on the water")
        await pilot.pause()
        await assert_screen(app, f"entries-{size[0]}")
        await pilot.press("s")
        await see(app, "Days in a row: 3")
        await pilot.pause()
        await assert_screen(app, f"calendar-{size[0]}")
