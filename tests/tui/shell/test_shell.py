import pytest

from echoink_tui.harness.settings import ChatSettings
from echoink_tui.store.paths import config_dir, write_private
from echoink_tui.tui.look import LookSettings
from tests.support.app import running_app, screen_text, see
from tests.support.keyboard import (
    BACKSPACE,
    DOWN,
    ENTER,
    ESCAPE,
    F1,
    TAB,
    answer_dialog,
    ctrl,
    run_command,
    say,
    see_no,
    told,
    type_in,
)
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio


async def test_keys_typed_ahead_of_the_palette_never_reach_the_agent(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, ctrl("p"), "light and darx", BACKSPACE, "k", ENTER, "draft")
        await until(lambda: app.theme == "echoink-light")
        await until(lambda: app.chats.current.composer.text == "draft")
    assert agent.prompts == []
    async with running_app(vault, agent) as (app, _pilot):
        assert app.theme == "echoink-light"


async def test_the_palette_lists_what_applies_with_its_key(vault, agent):
    agent.on("work", {"wait": "never"})
    async with running_app(vault, agent) as (app, pilot):
        await click_on(pilot, "^P commands")
        shown = await until(lambda: getattr(app.screen, "shown", None))
        keys = {item.label: item.aside for item in shown}
        assert keys["Chat: New chat"] == "^T"
        assert not [label for label in keys if "Steer" in label or "Cursor" in label]
        await answer_dialog(app, "─ Commands ─", ESCAPE, "work", ENTER)
        await see(app, "esc stop")
        await run_command(app, "stop the running turn")
        await see(app, "Stopped")


async def test_help_describes_the_focused_widget_and_lists_keys_and_commands(vault):
    async with running_app(vault) as (app, _pilot):
        type_in(app, F1)
        await see(app, "Write a message and press Enter.")
        await see(app, "F2                Choose the agent")
        await answer_dialog(app, "─ Help ─", ESCAPE, "/help", ENTER)
        await see(app, "─ Help ─")
        assert "/compact" in str(app.screen.query_one(".message").content)


async def test_a_theme_is_previewed_and_escape_takes_it_back(vault):
    async with running_app(vault) as (app, _pilot):
        await run_command(app, "choose a theme")
        await see(app, "─ Theme ─")
        type_in(app, DOWN)
        await until(lambda: app.theme == "echoink-light")
        await answer_dialog(app, "─ Theme ─", ESCAPE)
        await until(lambda: app.theme == "echoink-dark")
        await run_command(app, "choose a theme")
        await answer_dialog(app, "─ Theme ─", "nord", ENTER)
        await until(lambda: app.look.theme == app.theme == "nord")


async def test_every_theme_draws_the_chat(vault):
    async with running_app(vault) as (app, pilot):
        for name in app.available_themes:
            app.theme = name
            await pilot.pause()
            assert "╰─ Built-in" in screen_text(app), name


@pytest.mark.parametrize(
    ("line", "message"),
    [("theme: plaid", "There is no theme plaid."), ("keys: {fly: f5}", "fly, which is no action")],
)
async def test_a_name_that_means_nothing_is_reported(vault, line, message):
    write_private(config_dir() / "settings.yaml", f"look:\n  {line}\n".encode())
    async with running_app(vault) as (app, _pilot):
        await told(app, message)


async def test_vim_keys_move_outside_the_composer_and_type_inside_it(vault, agent):
    write_private(config_dir() / "settings.yaml", b"look:\n  vim_keys: true\n")
    agent.on("long", {"say": "".join(f"row {number}.\n\n" for number in range(60))})
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "long")
        await see(app, "row 59.")
        type_in(app, "jg", TAB, "g")
        await see(app, "row 0.")
        type_in(app, "G")
        await see(app, "row 59.")
        type_in(app, "i", "k")
        await until(lambda: app.chats.current.composer.text == "jgk")


async def test_the_look_of_a_conversation_follows_the_settings_at_once(vault, agent):
    usage = {"update": "usage_update", "used": 10, "size": 100}
    agent.on("hi", {"think": "Pondering"}, usage, {"say": "Hello."})
    async with running_app(vault, agent) as (app, pilot):
        update = app.workspace.update_settings
        await say(app, "hi")
        await click_on(pilot, "Worked for")
        await see(app, "Pondering")
        await see(app, "10% of context")
        await update(LookSettings, show_reasoning=False, show_usage=False)
        await see_no(app, "Pondering")
        await see_no(app, "of context")
        await update(ChatSettings, name="Ada")
        await see(app, "Ada")
        await update(
            LookSettings, agent_monograms={"custom": "Ω"}, agent_colours={"custom": "#10a37f"}
        )
        await see(app, " Ω ")
        assert "#10a37f" in app.export_screenshot()
        await see(app, "╭")
        await update(LookSettings, density="compact")
        await see_no(app, "╭")
        cards = screen_text(app)
        await update(LookSettings, message_style="plain")
        await until(lambda: screen_text(app) != cards)


async def test_without_auto_scroll_the_view_stays_at_the_start_of_the_answer(vault, agent):
    write_private(config_dir() / "settings.yaml", b"look:\n  auto_scroll: false\n")
    agent.on("long", {"say": "".join(f"row {number}.\n\n" for number in range(60))})
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "long")
        await see(app, "row 0.")
        assert "row 59." not in screen_text(app)


async def test_new_conversations_start_from_the_defaults(vault, agent):
    (vault / "work").mkdir()
    settings = b"chat:\n  permission: read-only\n  working_folder: work\n"
    write_private(config_dir() / "settings.yaml", settings)
    async with running_app(vault, agent) as (app, _pilot):
        await see(app, "read-only · agent · work/")


async def test_each_key_goes_where_the_one_before_it_put_the_focus(vault):
    write_private(config_dir() / "settings.yaml", b"look:\n  vim_keys: true\n")
    async with running_app(vault) as (app, _pilot):
        type_in(app, f"a{TAB}ji" * 40, "!")
        await until(lambda: app.chats.current.composer.text.endswith("!"))
        assert app.chats.current.composer.text == "a" * 40 + "!"
