import pytest
import yaml

from echoink_tui.i18n import language
from echoink_tui.store.paths import config_dir, write_private
from tests.support.app import running_app, screen_text, see
from tests.support.keyboard import (
    ENTER,
    ESCAPE,
    F2,
    F9,
    TAB,
    answer_dialog,
    ctrl,
    pasted,
    say,
    see_no,
    told,
    type_in,
)
from tests.support.turns import until

pytestmark = pytest.mark.anyio


def save(text):
    write_private(config_dir() / "settings.yaml", text.encode())


def saved():
    return (config_dir() / "settings.yaml").read_text()


async def find(app, setting):
    type_in(app, F9, setting)
    await until(
        lambda: (item := getattr(app.screen, "highlighted", None)) and item.label == setting
    )


async def test_search_finds_settings_by_name_and_by_help(vault):
    async with running_app(vault) as (app, _pilot):
        type_in(app, "/settings never given", ENTER)
        await see(app, "privacy.excluded_tags  private, sensitive")
        assert "chat.name" not in screen_text(app)


async def test_a_switch_applies_at_once_and_comments_stay(vault):
    save("# mine\nchat:\n  name: Ada  # for short\n")
    async with running_app(vault) as (app, _pilot):
        await find(app, "look.vim_keys")
        type_in(app, ENTER)
        await see(app, "changed")
        assert app.look.vim_keys
        assert saved() == "# mine\nchat:\n  name: Ada  # for short\nlook:\n  vim_keys: true\n"
        type_in(app, ctrl("r"))
        await see_no(app, "changed")
        assert not app.look.vim_keys


async def test_a_vault_can_have_its_own_value(vault, tmp_path, agent):
    async with running_app(vault, agent) as (app, _pilot):
        await find(app, "chat.name")
        type_in(app, ENTER)
        await answer_dialog(app, "─ chat.name ─", "Ada", ENTER)
        await see(app, "changed")
        type_in(app, TAB, ENTER)
        await answer_dialog(app, "─ chat.name ─", "Countess", ENTER)
        await see(app, "this vault's own")
        type_in(app, TAB)
        await see(app, "this vault differs")
        await answer_dialog(app, "─ Settings ─", ESCAPE)
        await say(app, "hello")
    assert "The user's name is Countess." in agent.prompts[-1]
    assert yaml.safe_load(saved()) == {
        "chat": {"name": "Ada"},
        "vaults": {str(vault): {"chat": {"name": "Countess"}}},
    }


async def test_a_wrong_value_is_named_and_can_be_corrected(vault):
    async with running_app(vault) as (app, _pilot):
        await find(app, "chat.agents_at_once")
        type_in(app, ENTER)
        await answer_dialog(app, "─ chat.agents_at_once ─", "two", ENTER)
        await answer_dialog(app, "should be a valid integer", "-1", ENTER)
        await answer_dialog(app, "cannot be negative", "2", ENTER)
        await until(lambda: app.workspace.harness.chat_settings.agents_at_once == 2)


async def test_a_table_is_edited_as_yaml_and_its_values_are_not_listed(vault):
    provider = "local:\n  base_url: http://127.0.0.1:9/v1\n  models: [a, b]\n  api_key: hush-hush"
    async with running_app(vault) as (app, _pilot):
        await find(app, "agents.providers")
        type_in(app, ENTER)
        await answer_dialog(app, "Write YAML.", pasted(provider), ctrl("s"))
        await see(app, "agents.providers  local")
        assert "hush" not in screen_text(app)
        await answer_dialog(app, "─ Settings ─", ESCAPE)
        type_in(app, F2)
        await see(app, "Codex (local)")
    assert yaml.safe_load(saved())["agents"]["providers"] == yaml.safe_load(provider)


async def test_a_key_is_rebound_from_the_list_of_actions(vault):
    async with running_app(vault) as (app, _pilot):
        await find(app, "look.keys")
        type_in(app, ENTER)
        await answer_dialog(app, "Change the keys of", "chat.new", ENTER)
        await answer_dialog(app, "Keys separated by commas", "ctrl+b", ENTER)
        await until(lambda: app.look.keys == {"chat.new": "ctrl+b"})
        await answer_dialog(app, "─ Settings ─", ESCAPE)
        before = len(app.tabs.all)
        type_in(app, ctrl("t"), ctrl("b"), "x")
        await until(lambda: app.chats.current.composer.text == "x")
        assert len(app.tabs.all) == before + 1


async def test_an_edit_on_disk_applies_and_a_bad_file_is_named_and_kept(vault):
    async with running_app(vault) as (app, _pilot):
        save("look:\n  theme: echoink-light\n")
        await until(lambda: app.theme == "echoink-light")
        bad = "look:\n  theme: echoink-dark\n  density: roomy\n"
        save(bad)
        await told(app, "settings.yaml, line 3: look.density")
        type_in(app, F9)
        await see(app, "look.density")
        await until(lambda: app.screen.shown == [])
        await answer_dialog(app, "─ Settings ─", ENTER, ESCAPE)
        assert (app.theme, saved()) == ("echoink-light", bad)


async def test_a_running_agent_gets_a_changed_proxy_from_its_next_turn_on(vault, agent):
    agent.on("where", {"shell": "echo proxy=$HTTPS_PROXY", "asks": False})
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "hello")
        await find(app, "agents.proxy")
        type_in(app, ENTER, "http://127.0.0.1:9", ENTER, ESCAPE)
        await until(lambda: app.chats.current.conversation.agent.link.session is None)
        await see_no(app, "─ Settings ─")
        turn = await say(app, "where")
    assert turn.steps[0].output == "proxy=http://127.0.0.1:9"
    assert len({params["sessionId"] for params in agent.params("session/prompt")}) == 1


async def test_the_language_is_chosen_from_a_list(vault):
    async with running_app(vault) as (app, _pilot):
        await find(app, "look.language")
        type_in(app, ENTER, "zh", ENTER)
        await until(lambda: language() == "zh")
