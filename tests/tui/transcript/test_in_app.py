import pytest

from tests.support.app import running_app, screen_text, see, send
from tests.support.pointing import click_on, place_of
from tests.support.turns import until

pytestmark = pytest.mark.anyio


async def test_the_mouse_leaves_the_keys_with_the_composer(vault, agent):
    agent.on("go", {"think": "Pondering"}, {"say": "Copy these words"})
    async with running_app(vault, agent) as (app, pilot):
        await send(pilot, "go")
        await click_on(pilot, "Worked for")
        await see(app, "Pondering")
        x, y = place_of(app, "these")
        await pilot.mouse_down(offset=(x, y))
        await pilot.hover(offset=(x + 20, y))
        await pilot.mouse_up(offset=(x + 20, y))
        await pilot.press("ctrl+c", *"try")
        assert (app.clipboard, app.chats.current.composer.draft) == ("these words", "try")


async def test_tab_reaches_the_transcript_and_comes_back(vault, agent):
    agent.on("go", {"think": "Pondering"}, {"say": "Done"})
    async with running_app(vault, agent) as (app, pilot):
        await send(pilot, "go")
        await see(app, "Worked for")
        await pilot.press("tab", "t")
        await see(app, "Pondering")
        await pilot.press("tab")
        assert app.focused is app.chats.current.composer


async def test_a_tag_in_an_answer_searches_for_it(vault, agent):
    (vault / "Kyoto.md").write_text("Temples #travel\n")
    agent.on("go", {"say": "See #travel"})
    async with running_app(vault, agent) as (app, pilot):
        await send(pilot, "go")
        await click_on(pilot, "#travel")
        await see(app, "tag:travel")
        await see(app, "Kyoto")


async def test_page_up_from_the_composer_holds_the_view_during_a_stream(vault, agent):
    lines = [f"line {number}\n\n" for number in range(300)]
    agent.on("go", {"say": "".join(lines[:150])}, {"wait": "more"}, {"say": "".join(lines[150:])})
    async with running_app(vault, agent) as (app, pilot):
        pane = app.chats.current
        await send(pilot, "go")
        await see(app, "line 149")
        await pilot.press("pageup")
        top = pane.transcript.top
        agent.open("more")
        await until(lambda: not pane.conversation.is_busy)
        await pilot.pause()
        assert pane.transcript.top == top
        while "line 299" not in screen_text(app):
            await pilot.press("pagedown")
        assert pane.transcript.at_end
