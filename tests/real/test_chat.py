"""What reaches the model when someone uses the running app with a real agent."""

import pytest
from PIL import Image

from echoink_tui.store.paths import config_dir, write_private
from tests.real.rig.mock_model import MockModel, script
from tests.support.app import running_app, screen_text, see
from tests.support.keyboard import (
    DOWN,
    ENTER,
    TAB,
    alt,
    answer_dialog,
    ctrl,
    pasted,
    say,
    told,
    turn_ended,
    type_in,
)
from tests.support.turns import chatting, run_turn, until

pytestmark = [pytest.mark.real_agents, pytest.mark.anyio]
each_protocol = pytest.mark.parametrize("name", ["codex", "claude"])


def save_settings(text):
    write_private(config_dir() / "settings.yaml", text.encode())


def call_for(model, words):
    """The chat's own call for that message. The utility model is not told of wikilinks."""
    calls = [call for call in model.turns if words in call.prompt and "wikilinks" in call.text]
    assert calls, [call.prompt for call in model.turns]
    return calls[-1]


@each_protocol
async def test_a_note_and_its_embedded_image(name, vault, model):
    Image.new("RGB", (40, 20), "red").save(vault / "map.png")
    (vault / "Kyoto.md").write_text("Go in April.\n![[map.png]]\n")
    async with running_app(vault, name) as (app, _pilot):
        type_in(app, "@Kyo")
        await until(lambda: app.chats.current.completions.suggestions)
        type_in(app, ENTER)
        await say(app, "When do we go?")
    call = call_for(model, "When do we go?")
    assert "[note: Kyoto.md]\n> Go in April." in call.text
    assert call.images == 1


@each_protocol
async def test_a_refined_instruction_reaches_a_session_that_has_begun(name, vault, model):
    model.responder = lambda text: [{"say": "Answer briefly."}] if "keep it short" in text else None
    async with running_app(vault, name) as (app, _pilot):
        await say(app, "Before")
        type_in(app, "# keep it short", ENTER)
        await answer_dialog(app, "Answer briefly.", " Always.", ctrl("s"))
        await told(app, "Added to the system prompt.")
        await say(app, "After")
        await say(app, "Later")
    assert "Answer briefly." not in call_for(model, "Before").text
    assert "Answer briefly. Always." in call_for(model, "After").text
    assert call_for(model, "Later").text.count("Answer briefly. Always.") == 1


@each_protocol
async def test_the_utility_model_names_the_chat_and_leaves_its_model_alone(name, vault, model):
    save_settings(f"{name}:\n  utility_model: mock-other\n")
    model.responder = lambda text: [{"say": "Temple Hours"}] if "short title" in text else None
    async with running_app(vault, name) as (app, _pilot):
        await say(app, "First question")
        await until(lambda: app.chats.current.conversation.title != "First question")
        await say(app, "Second question")
        assert app.tabs.current.title in ("Temple Hours", "Mock summary")
    assert {call.model for call in model.requests if "at most six words" in call.text} == {
        "mock-other"
    }
    assert call_for(model, "Second question").model == call_for(model, "First question").model


@each_protocol
async def test_steering_reaches_the_running_turn(name, vault, model):
    slow = script({"say": "Started. " * 40, "chunk": 9, "rate": 8})
    async with running_app(vault, name) as (app, _pilot):
        type_in(app, pasted(slow), ENTER)
        await see(app, "Started.")
        type_in(app, "Go left instead", alt("i"))
        await until(lambda: any("Go left instead" in call.text for call in model.turns))
        await turn_ended(app)
        (turn,) = app.chats.current.conversation.turns
        assert (turn.steers, turn.end.outcome) == (("Go left instead",), "completed")


@each_protocol
async def test_a_fork_carries_only_the_turns_up_to_its_point(name, vault, model):
    async with running_app(vault, name) as (app, _pilot):
        await say(app, "The word is quince")
        await say(app, "Now it is medlar")
        type_in(app, "/fork", ENTER)
        await answer_dialog(app, "Fork after which turn?", DOWN, ENTER)
        await until(lambda: "(fork)" in app.chats.current.conversation.title)
        await say(app, "Which word?")
    text = call_for(model, "Which word?").text
    assert "quince" in text
    assert "medlar" not in text


@each_protocol
async def test_compact_and_status(name, vault, model):
    async with running_app(vault, name) as (app, _pilot):
        await say(app, "The word is quince")
        turn = await say(app, "/compact")
        assert (turn.end.outcome, turn.end.error) == ("completed", "")
        await say(app, "Go on")
        type_in(app, "/status", ENTER)
        await see(app, "Account and limits")
        await until(lambda: "Asking the agent" not in screen_text(app))
        assert app.chats.current.conversation.id in screen_text(app)
    assert "Mock summary" in call_for(model, "Go on").text


@each_protocol
async def test_a_session_of_the_agents_own_is_listed_and_resumed(name, vault, model):
    async with chatting(vault, name) as (workspace, conversation):
        await run_turn(conversation, "The word is quince")
        # What is left is a session that only the agent knows of.
        await workspace.conversations.delete(conversation.id)
    async with running_app(vault, name) as (app, _pilot):
        type_in(app, ctrl("l"), TAB, TAB)
        await until(lambda: getattr(app.screen, "shown", None))
        type_in(app, ENTER)
        await see(app, "Mock reply.")
        await say(app, "Which word?")
    assert "quince" in call_for(model, "Which word?").text


async def test_a_custom_provider_gets_the_turn_and_codex_keeps_its_own_file(vault, model, home):
    own_configuration = (home / ".codex/config.toml").read_bytes()
    with MockModel() as provider:
        save_settings(
            "agents:\n  providers:\n    local:\n"
            f"      base_url: {provider.url}/v1\n      models: [one, two]\n"
            "      api_key: hush-hush\n"
        )
        async with running_app(vault, "local") as (app, _pilot):
            await see(app, "Codex (local) · one")
            type_in(app, "\x1bOR", "two", ENTER)
            await say(app, "Hello there")
            type_in(app, "/debug", ENTER)
            await see(app, "local ← ")
            assert "hush-hush" not in "".join(app.side.content.query_one("Log").lines)
    assert call_for(provider, "Hello there").model == "two"
    assert model.requests == []
    assert (home / ".codex/config.toml").read_bytes() == own_configuration
