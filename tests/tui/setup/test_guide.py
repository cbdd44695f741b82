"""The setup guide on a first run."""

import pytest

from echoink_tui.backends.catalog import KNOWN
from echoink_tui.backends.settings import OpenCodeSettings
from echoink_tui.store.settings import Settings
from echoink_tui.tui.setup.guide import SetupGuide
from tests.support.app import NARROW, WIDE, running_app, see, send
from tests.support.turns import until

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def no_agent_installed():
    """Whatever this machine has."""
    for profile in KNOWN.values():
        Settings().update(profile.settings, path=f"~/bin/{profile.command[0]}")


def install(home, name, agent):
    program = home / "bin" / name
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\nexec {agent.command}\n")
    program.chmod(0o755)
    agent.before("session/set_mode", {"result": {}})


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["narrow", "wide"])
async def test_what_is_missing_comes_with_its_command(vault, size, assert_screen):
    async with running_app(vault, "", size=size) as (app, pilot):
        await see(app, "Notes go to: nobody")
        await pilot.press("home", "c", "enter")
        assert app.clipboard == "npm install -g @openai/codex"
        assert isinstance(app.screen, SetupGuide)
        await assert_screen(app)


async def test_check_again_then_start(vault, home, agent):
    async with running_app(vault, "") as (app, pilot):
        await see(app, "Notes go to: nobody")
        install(home, "opencode", agent)
        await pilot.press("r")
        await see(app, "Models: small, large")
        assert agent.prompts == []
        await pilot.press("enter")
        await until(lambda: app.chats.current.conversation.setup.agent == OpenCodeSettings.key)
        await send(pilot, "hello")
        await see(app, "You said: hello")
    async with running_app(vault, "") as (app, pilot):
        await see(app, "You said: hello")
        assert not isinstance(app.screen, SetupGuide)


async def test_the_knowledge_channel_gets_the_agent_that_was_chosen(vault, home, agent):
    """Not the first one installed, which would receive the notes unasked."""
    install(home, "opencode", agent)
    async with running_app(vault, "") as (app, pilot):
        await see(app, "✓ Built-in")
        channel = await app.workspace.conversations.channel("knowledge")
        assert channel.setup.agent == "opencode"
        await pilot.press("end", "enter")
        await until(lambda: channel.setup.agent == "builtin")


async def test_enter_during_the_check_starts_the_agent_after_it(vault, home, agent):
    install(home, "opencode", agent)
    agent.before("initialize", {"wait": "go"})
    async with running_app(vault, "") as (app, pilot):
        await see(app, "… OpenCode")
        await pilot.press("down", "enter")
        await see(app, "It starts as soon as")
        agent.open("go")
        await until(lambda: app.workspace.harness.preferences.last_agent == "opencode")
