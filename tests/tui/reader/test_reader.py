import shlex
import sys
from contextlib import asynccontextmanager, nullcontext

import pytest

from echoink_tui.tui.intents import FollowLink, OpenNote
from echoink_tui.tui.reader.reading import Reading
from tests.support.app import NARROW, WIDE, running_app, screen_text, see, send
from tests.support.notes import indexed, write_notes
from tests.support.pointing import click_on, place_of
from tests.support.turns import until

pytestmark = pytest.mark.anyio

KYOTO = """---
tags: [travel, japan]
up: "[[Trips]]"
leaves: 21:30
---
# Kyoto

Go in **late March**, and see the [[Temples#Silver|silver temple]] and [[Nara]].

> [!tip] Trains
> Buy the pass before you land.

- [x] Book the inn
- [ ] Learn to say 谢谢 in Japanese

## Food

![[Food#Tofu]]
"""
FILLER = "".join(f"Line {number}.\n\n" for number in range(60))
NOTES = {
    "travel/Kyoto.md": KYOTO,
    "travel/Temples.md": f"[[Kyoto]]\n\n{FILLER}## Silver\n\nNot silver at all.\n",
    "Food.md": "# Food\n## Tofu\nSimmered in kelp stock.\n## Eel\nGrilled.\n",
    "Trips.md": "[[Kyoto]]",
}


@asynccontextmanager
async def reading(vault, path="travel/Kyoto.md", files=NOTES, size=NARROW, **options):
    indexed(vault, files).close()
    async with running_app(vault, size=size, **options) as (app, pilot):
        app.request(OpenNote(path))
        await shows(app, path)
        await pilot.pause()
        yield app, pilot


async def shows(app, path):
    await until(lambda: app.part(Reading).path == path and app.part(Reading).pane.view.rows)


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["narrow", "wide"])
async def test_looks(vault, assert_screen, monkeypatch, size):
    monkeypatch.setenv("HOME", str(vault.parent))
    async with reading(vault, size=size) as (app, _pilot):
        await see(app, "2 backlinks")
        await assert_screen(app, f"reader-{size[0]}")


async def test_an_embed_shows_its_section_only(vault):
    async with reading(vault, size=WIDE) as (app, _pilot):
        await see(app, "Simmered in kelp stock.")
        assert "Grilled" not in screen_text(app)


async def test_a_selection_knows_its_lines(vault):
    async with reading(vault) as (app, pilot):
        await pilot.mouse_down(offset=place_of(app, "late March"))
        await pilot.hover(offset=place_of(app, "the pass"))
        await pilot.mouse_up(offset=place_of(app, "the pass"))
        chosen = app.part(Reading).selection()
        assert (chosen.text[:10], chosen.first_line, chosen.last_line) == ("late March", 8, 11)


async def test_links_lead_on_and_the_keys_lead_back_and_forward(vault):
    async with reading(vault) as (app, pilot):
        view = app.part(Reading).pane.view
        while not view.cursor or view.cursor[1].target != "Temples#Silver":
            await pilot.press("right")
        await pilot.press("enter")
        await see(app, "Not silver at all.")
        await pilot.press("backspace")
        await see(app, "late March")
        await pilot.press("f")
        await see(app, "Not silver at all.")


async def test_outline_and_backlinks(vault):
    async with reading(vault, "travel/Temples.md") as (app, pilot):
        await pilot.press("o")
        await see(app, "Outline")
        await pilot.press(*"sil", "enter")
        await see(app, "Not silver at all.")
        await pilot.press("b")
        await until(lambda: len(app.screen_stack) > 1 and app.screen.shown)
        await pilot.press("enter")
        await shows(app, "travel/Kyoto.md")


async def test_it_follows_the_disk(vault):
    async with reading(vault, size=WIDE) as (app, _pilot):
        write_notes(vault, {"Food.md": "## Tofu\nFried."})
        await see(app, "Fried.")
        write_notes(vault, {"travel/Kyoto.md": "Go in autumn."})
        await see(app, "Go in autumn.")
        (vault / "travel/Kyoto.md").unlink()
        await see(app, "No longer on disk")
        assert "Go in autumn." in screen_text(app)


async def test_the_paths_that_answers_write_open_it(vault):
    async with reading(vault, notifications=True) as (app, _pilot):
        for target, path in {
            "food": "Food.md",
            str(vault / "Trips.md"): "Trips.md",
            "travel/Temples.md:125": "travel/Temples.md",
        }.items():
            app.request(FollowLink(target))
            await shows(app, path)
        await see(app, "Not silver at all.")
        app.request(FollowLink("Nara"))
        await see(app, "There is no note called Nara")
        write_notes(vault.parent, {"Outside.md": "Not of the vault."})
        app.request(FollowLink("../Outside.md"))
        await see(app, "../Outside.md is hidden")


async def test_a_link_in_an_answer_opens_it(vault):
    indexed(vault, NOTES).close()
    async with running_app(vault, size=WIDE) as (app, pilot):
        await send(pilot, "What is simmered?")
        await see(app, "kelp stock")
        await until(lambda: not app.chats.current.conversation.is_busy)
        await pilot.pause()
        await pilot.click(offset=place_of(app, "Food"))
        await shows(app, "Food.md")


async def test_the_chip_of_a_file_that_an_agent_wrote_opens_it(vault, agent):
    agent.on(
        "plan", {"write": "Plan.md", "text": "Leave early.\n", "asks": False}, {"say": "Done."}
    )
    async with running_app(vault, agent, size=WIDE) as (app, pilot):
        await send(pilot, "plan")
        await click_on(pilot, "Plan.md +1")
        await shows(app, "Plan.md")


@pytest.mark.parametrize(
    ("path", "content", "shown"),
    [
        ("Empty.md", "", "This note is empty."),
        ("Bad.md", "---\na: b: c\n---\nStill read.", "not valid YAML (line 2)"),
        ("Latin.md", b"caf\xe9 open", "caf\ufffd open"),
        ("Windows.md", "\ufeff---\r\nkey: [/x] y\r\n---\r\nText\r\n", "Text"),
        ("Web.md", f"---\nfrom: https://a.test/{'x' * 99}\n---\n", "xxx…"),
        ("Loop.md", "Round ![[Loop]]\n\n![[Loop]]", "Round"),
        ("[b] odd.md", "---\nk: '[/x] *a*'\n---\n\x1b[2Jclean", "[/x] *a*"),
        ("Board.canvas", '{"nodes": [{"type": "text", "text": "A card"}]}', "A card"),
        ("data.csv", "a,*b*", "a,*b*"),
        ("photo.png", b"\x89PNG\0", "This file is not text."),
    ],
)
async def test_odd_files_are_shown(vault, path, content, shown):
    async with reading(vault, path, {path: content}) as (app, _pilot):
        await see(app, shown)
        assert "\x1b" not in screen_text(app)


async def test_a_note_leaves_the_app_as_a_link_or_to_an_editor(vault, monkeypatch):
    append = "import sys; open(sys.argv[1], 'a').write(' and Osaka')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", append]))
    monkeypatch.setenv("SSH_CONNECTION", "yes")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    async with reading(vault, "Trips.md", notifications=True) as (app, pilot):
        monkeypatch.setattr(app, "suspend", nullcontext)  # there is no terminal to hand over
        await pilot.press("x")
        await see(app, "and Osaka")
        await pilot.press("O")
        await until(lambda: app.clipboard.startswith("obsidian://open?path=%2F"))
        await pilot.press("c")
        await see(app, "Copy as wikilink")
        await pilot.press("enter")
        await until(lambda: app.clipboard == "[[Trips]]")
        monkeypatch.setenv("VISUAL", "no-such-editor")
        await pilot.press("x")
        await see(app, "no-such-editor could not be started")


async def test_a_long_property_wraps_in_its_own_column(vault):
    properties = f"to: {'word ' * 14}last\nstep: 1. Boil\na name that is too long: '- 5'"
    write_notes(vault, {"a.md": f"---\n{properties}\n---\n"})
    async with running_app(vault) as (app, _pilot):
        app.request(OpenNote("a.md"))
        await see(app, "Properties")
        rows = [row.strip("│").strip() for row in screen_text(app).split("\n") if "▎" in row]
    assert rows[1:] == [
        "▎ to                " + "word " * 9 + "word",
        "▎                   word word word word last",
        "▎ step              1. Boil",
        "▎ a name that is too long",
        "▎                   - 5",
    ]
