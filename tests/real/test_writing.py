"""Writing actions and the enhancer, through the running app and each real agent."""

import pytest

from echoink_tui.writing.settings import WritingSettings
from tests.real.fixtures import AGENTS
from tests.support.app import paste, running_app, see
from tests.support.turns import until
from tests.tui.editor.driving import NOTE, editing, result, save

pytestmark = [pytest.mark.real_agents, pytest.mark.anyio]

REPLIES = {
    "Describe the quoted note": {"say": "<theme>A spring trip</theme>"},
    "Rewrite the passage": result("Rewritten."),
    "Expand the passage": result("Expanded."),
    "Write what comes next": result("Continued."),
    "Translate the passage": result("Translated."),
    "if there is no passage: shout": result("SHOUTED."),
    "Review the quoted candidate": result("Reviewed 7."),
    "a better request": result("Tidy my notes."),
}


def respond(text):
    return next(([step] for words, step in reversed(REPLIES.items()) if words in text), None)


@pytest.mark.parametrize("name", AGENTS)
async def test_each_action(vault, model, name):
    model.responder = respond
    steps = {
        "Rewritten.": [],
        "Expanded.": ["tab"],
        "Expanded. Continued.": ["tab"],
        "Translated.": ["tab"],
        "SHOUTED.": [*"shout"],
    }
    rest = "\n\nThe temples open early, and close before it is dark."
    async with editing(vault, f"Go in April.{rest}", name) as (pilot, pane):
        for text, keys in steps.items():
            await pilot.press("alt+e", *keys, "enter")
            await see(pilot.app, "⏎ accept")
            await pilot.press("enter")
            await until(lambda: not pane.assist.display)
            assert pane.area.text == text + rest
        await pilot.app.workspace.update_settings(WritingSettings, mode="strict")
        await pilot.press("alt+e", "enter")
        await see(pilot.app, "New: 7")
        await pilot.press("enter")
        await until(lambda: not pane.assist.display)
        await save(pilot, pane)
    assert (vault / NOTE).read_text() == f"Reviewed 7.{rest}"
    assert "theme: A spring trip" in model.turns[1].text


@pytest.mark.parametrize("name", AGENTS)
async def test_a_model_that_tries_to_write_changes_nothing(vault, model, name):
    steps = [{"write": str(vault / "Other.md"), "text": "x"}, result("Better.")]
    model.responder = lambda text: steps
    async with running_app(vault, name) as (app, pilot):
        await paste(pilot, "tidy")
        await pilot.press("alt+e")
        await until(lambda: app._notifications or app.chats.current.composer.draft != "tidy")
        assert model.turns, [toast.message for toast in app._notifications]
    assert list(vault.iterdir()) == []


async def test_the_enhancer(vault, model):
    model.responder = respond
    async with running_app(vault, "codex") as (app, pilot):
        await paste(pilot, "tidy")
        await pilot.press("alt+e")
        await until(lambda: app.chats.current.composer.draft == "Tidy my notes.")
