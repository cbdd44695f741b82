import json

import pytest

from echoink_tui.backends import traffic
from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.store.paths import config_dir, write_private
from echoink_tui.store.settings import Settings
from echoink_tui.workspace.diagnostics import Scrubber
from tests.support.app import WIDE, running_app, screen_text, see
from tests.support.keyboard import ENTER, say, told, type_in
from tests.support.turns import until

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def no_earlier_traffic():
    traffic.recent.clear()


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"error": "proxy CONNECT refused"}, "The proxy refused the connection."),
        ({"error": "websocket closed"}, "The WebSocket connection failed."),
        ({"error": "quota exceeded"}, "This is a usage limit."),
        ({"exit": 9}, "exited with code 9"),
    ],
)
async def test_diagnostics_name_the_cause_without_the_message(vault, agent, step, cause):
    agent.on("my diary", step)
    async with running_app(vault, agent, size=WIDE) as (app, _pilot):
        await say(app, "my diary")
        type_in(app, "/debug", ENTER)
        await see(app, "Python 3.")
        type_in(app, "c")
        await told(app, "Copied.")
        assert cause in app.clipboard
        assert "my diary" not in app.clipboard


async def test_diagnostics_name_a_missing_program(vault):
    write_private(config_dir() / "settings.yaml", b"codex:\n  path: /nowhere/codex\n")
    async with running_app(vault, "codex", size=WIDE) as (app, _pilot):
        type_in(app, "/debug", ENTER)
        await see(app, "Problem: /nowhere/codex was not found.")


async def test_traffic_is_shown_live_and_copied_without_secrets(vault, agent, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "plain-looking-value")
    agent.on("hello", {"stderr": "using plain-looking-value\n"}, {"say": "Hi."})
    async with running_app(vault, agent, size=WIDE) as (app, _pilot):
        type_in(app, "/debug", ENTER)
        await see(app, "custom → ")
        app.tabs.take_focus()
        await say(app, "hello")
        await see(app, "custom ! using [REDACTED]")
        app.side.take_focus()
        await until(lambda: app.side.has_focus_within)
        await until(lambda: any("end_turn" in line for line in app.focused.lines))
        type_in(app, "t")
        await told(app, "Copied.")
        assert "session/prompt" in app.clipboard
        assert "plain-looking" not in app.clipboard + screen_text(app)


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
@pytest.mark.parametrize(
    "server",
    [
        {"env": [{"name": "A", "value": "hush-one"}, {"name": "B", "value": 'hu"sh-two'}]},
        {"headers": [{"name": "X", "value": "hush"}]},
        {"env": {"A": "x", "B": "hush"}},
    ],
)
def test_a_servers_variables_are_removed_wherever_the_line_is_cut(server, separators):
    scrub = Scrubber(AgentCatalog(Settings()))
    line = json.dumps({"name": "web", **server, "cwd": "/notes"}, separators=separators)
    assert not any("hu" in scrub(line[:end]) for end in range(len(line) + 1))
    assert "/notes" in scrub(line)


async def test_status_shows_the_setup_the_context_and_the_account(vault, agent):
    agent.on("hi", {"update": "usage_update", "used": 1200, "size": 8000}, {"say": "Hi."})
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "hi")
        type_in(app, "/status", ENTER)
        await see(app, "This agent reports neither its account nor its usage limits.")
        assert "1,200 of 8,000 tokens" in screen_text(app)
        assert "Model             small" in screen_text(app)


async def test_compact_goes_to_an_agent_that_has_it(vault, agent):
    commands = [{"name": "compact", "description": "Compact"}]
    agent.on("hi", {"update": "available_commands_update", "availableCommands": commands})
    agent.on("/compact", {"think": "Summing up."})
    async with running_app(vault, agent) as (app, _pilot):
        refused = await say(app, "/compact")
        assert refused.end.error == "This agent cannot shorten its context."
        await say(app, "hi")
        await say(app, "/compact")
        await see(app, "The agent has shortened its context.")
    assert agent.prompts[-1] == "/compact"
