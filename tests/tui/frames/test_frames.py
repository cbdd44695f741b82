"""Our cheaper frames must leave on the terminal just what Textual's own would."""

import random

import pyte
import pytest
from textual._compositor import Compositor
from textual.geometry import Region
from textual.widgets import TextArea

from echoink_tui.tui.frames.compositor import SparingCompositor
from echoink_tui.tui.frames.scrollbar import thumb
from tests.support.app import running_app, see, send
from tests.tui.transcript.samples import ANSWER, TranscriptApp, turn

pytestmark = pytest.mark.anyio


def cells(strips):
    looks = (
        (c, s.style and s.style.clear_meta_and_links()) for r in strips for s in r for c in s.text
    )
    return [(character, str(style)) for character, style in looks]


def emulated(app, *updates):
    screen = pyte.Screen(*app.size)
    for update in updates:
        pyte.Stream(screen).feed(update.render_segments(app.console))
    return [[screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines)]


async def test_full_and_partial_frames_agree_with_textuals(vault, agent):
    agent.on("go", {"say": ANSWER * 2})
    async with running_app(vault, agent, notifications=True) as (app, pilot):
        await send(pilot, "go")
        await see(app, "roughly")
        app.notify("A toast that covers some of the answer", timeout=600)
        await see(app, "A toast")
        ours, textuals = app.screen._compositor, Compositor()
        vars(textuals).update(vars(ours))
        with app._context():
            assert cells(ours.render_strips()) == cells(textuals.render_strips())
            whole, rng = emulated(app, textuals.render_full_update()), random.Random(0)
            for _ in range(15):
                x, y = rng.randrange(70), rng.randrange(20)
                region = Region(x, y, rng.randint(1, 80 - x), rng.randint(1, 24 - y))
                ours._dirty_regions = {region}
                painted = emulated(app, ours.render_partial_update())
                for row in region.line_range:
                    assert painted[row][x : region.right] == whole[row][x : region.right]


async def test_the_composer_follows_a_change_of_theme(vault, agent):
    async with running_app(vault, agent) as (app, pilot):
        composer = app.chats.current.composer
        await pilot.press("a", "b")

        def colour():
            rows = composer.render_lines(composer.outer_size.region)
            return next(part.style.color for row in rows for part in row if "ab" in part.text)

        dark = colour()
        app.theme = "echoink-light"
        await pilot.pause()
        await pilot.pause()
        assert sum(colour().triplet) < sum(dark.triplet) / 2


async def test_the_scrollbar_pages_and_drags():
    app = TranscriptApp(turn(answer="line\n\n" * 100))
    async with app.run_test() as pilot:
        top = app.view.top.block
        await pilot.click(offset=(79, 2))
        assert app.view.top.block == top - 12
        await pilot.press("home")
        await pilot.mouse_down(offset=(79, 0))
        await pilot.hover(offset=(79, 23))
        await pilot.mouse_up(offset=(79, 23))
        assert app.view.at_end


def test_the_thumb_touches_an_end_only_at_that_end():
    assert [thumb(offset, 10_000, 20) for offset in (0, 1, 9979, 9980)] == [
        range(1),
        range(1, 2),
        range(18, 19),
        range(19, 20),
    ]
    assert not thumb(0, 20, 20)


async def test_a_frame_between_a_removal_and_the_next_layout_leaves_the_widget_out(vault):
    async with running_app(vault) as (app, _pilot):
        area = TextArea("A passing thought")
        await app.screen.mount(area, before=0)
        await see(app, "A passing thought")
        stale = SparingCompositor()
        stale.reflow(app.screen, app.size)
        await area.remove()
        area._rich_style_cache.clear()  # as before its first frame, or after a change of style
        with app._context():
            assert "A passing thought" not in "".join(row.text for row in stale.render_strips())


async def test_a_resize_lays_the_screen_out_once(vault, agent):
    async with running_app(vault, agent) as (app, pilot):
        sizes = []
        app.screen.screen_layout_refresh_signal.subscribe(app, lambda s: sizes.append(s.size))
        await pilot.resize_terminal(100, 30)
        await pilot.pause()
        await pilot.pause()
        assert sizes.count((100, 30)) == 1
