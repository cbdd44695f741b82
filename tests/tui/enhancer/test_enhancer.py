import pytest

from echoink_tui.backends.settings import AgentsSettings
from echoink_tui.writing.settings import EnhancerSettings
from tests.support.app import paste, running_app, screen_text, see
from tests.support.turns import until
from tests.tui.editor.driving import choose_in_palette, result

pytestmark = pytest.mark.anyio


async def test_a_draft_is_improved_edited_on_and_restored(vault, agent):
    agent.on("better request", result("Tidy my notes."))
    async with running_app(vault, agent) as (app, pilot):
        chat = app.chats.current
        await pilot.press(*"tidy", "alt+e")
        await until(lambda: chat.composer.draft == "Tidy my notes.")
        await pilot.press("!", "alt+e")
        await until(lambda: chat.composer.draft == "Tidy my notes.")
        await see(app, "alt+z restore")
        await pilot.press("alt+z")
        assert (chat.composer.draft, chat.conversation.turns) == ("tidy", [])


async def test_a_late_reply_leaves_newer_typing_alone(vault, agent):
    agent.on("better request", {"wait": "go"}, result("Better."))
    async with running_app(vault, agent, notifications=True) as (app, pilot):
        await pilot.press("a", "alt+e")
        await until(lambda: agent.prompts)
        await see(app, "Improving the draft…")
        await pilot.press("b")
        await until(lambda: app.chats.current.composer.draft == "ab")
        agent.open("go")
        await see(app, "The draft changed meanwhile")
        assert app.chats.current.composer.draft == "ab"


async def test_the_same_key_stops_it(vault, agent):
    agent.on("better request", {"wait": "never"}, result("Better."))
    async with running_app(vault, agent) as (app, pilot):
        await pilot.press("a", "alt+e")
        await until(lambda: agent.prompts)
        await pilot.press("alt+e")
        await until(lambda: agent.params("session/cancel"))
        await until(lambda: "Improving" not in screen_text(app))
        assert app.chats.current.composer.draft == "a"


async def test_it_has_its_own_agent_model_and_prompt(vault, agent):
    agent.on("Be brief", result("what is tea?"))
    async with running_app(vault) as (app, pilot):
        workspace = app.workspace
        await workspace.update_settings(AgentsSettings, custom={"mine": agent.command})
        await workspace.update_settings(EnhancerSettings, agent="mine", model="large")
        await choose_in_palette(pilot, "Edit the prompt that improves")
        await see(app, "How to improve a draft")
        await paste(pilot, " Be brief.")
        await pilot.press("ctrl+s")
        await until(lambda: workspace.settings.get(EnhancerSettings).prompt)
        await paste(pilot, "/ask tea")
        await pilot.press("alt+e")
        await until(lambda: app.chats.current.composer.draft == "/ask what is tea?")
    assert [params["value"] for params in agent.params("session/set_config_option")] == ["large"]
