import pytest

from echoink_tui.resources.switches import Switches
from tests.resources.support import Kitchen, with_stored_formats
from tests.support.app import WIDE, paste, running_app, screen_text, see, send
from tests.support.keyboard import ENTER, answer_dialog, told
from tests.support.notes import write_notes
from tests.support.turns import until

pytestmark = pytest.mark.anyio


async def test_a_skill_is_switched_and_used(vault, assert_screen):
    with_stored_formats(vault)
    async with running_app(vault) as (app, pilot):
        await pilot.press("alt+s")
        await see(app, "On for: Chat, Writing")
        await pilot.pause()
        await assert_screen(app)
        await pilot.press("2")
        await see(app, "On for: Chat, Knowledge, Writing")
        assert Switches(app.workspace.home).is_on(
            app.tabs.current.widget.chosen.value.resource, "knowledge"
        )
        await pilot.press("enter")
        await until(lambda: app.tabs.current.id != "resources")
        await see(app, "@Skills/style")


async def test_a_new_command_completes_and_runs(vault, agent):
    async with running_app(vault, agent, notifications=True) as (app, pilot):
        await send(pilot, "/skills")
        await see(app, "n new")
        await pilot.press("n")
        await see(app, "a prompt that you run")
        await pilot.press("enter")
        await see(app, "⏎ confirm")
        await paste(pilot, "help", "enter")
        await see(app, "/help is one of EchoInk's own commands")
        await paste(pilot, "greet", "enter")
        await see(app, "^S save")
        await paste(pilot, "!`echo Hello` $1", "ctrl+s")
        await see(app, "command  greet")
        await pilot.press("escape")
        await until(lambda: not app.tabs.get("resources"))
        app.clear_notifications()
        await paste(pilot, "/gre")
        await see(app, "▸ /greet")
        await pilot.press("tab", *"Sam", "enter")
        await see(app, "You said: Hello Sam")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("@Ag", "@Agents/editor"), ("@mcp/ILE", "@MCP/files"), ("@sty", "@Skills/style")],
)
async def test_mentions_complete(vault, typed, shown):
    with_stored_formats(vault)
    async with running_app(vault) as (app, pilot):
        await paste(pilot, typed)
        await see(app, f"▸ {shown}")


async def test_a_server_is_added_verified_and_a_tool_switched_off(vault):
    kitchen = Kitchen(vault)
    async with running_app(vault, size=WIDE) as (app, pilot):
        await send(pilot, "/mcp")
        await see(app, "Press n")
        await pilot.press("n")
        await see(app, "Command or URL")
        await paste(pilot, "kitchen", "tab")
        await paste(pilot, kitchen.launch.target, "enter")
        await see(app, "not verified")
        await pilot.press("v")
        await see(app, "Tools: bake, peek, hang, die, order")
        await pilot.press("t")
        await see(app, "Bake something")
        await pilot.press("space", "ctrl+s")
        await see(app, "Tools: bake (off), peek")
        await pilot.press("d")
        await see(app, "Remove kitchen?")
        await pilot.press("y")
        await see(app, "Press n")
    assert kitchen.servers.all() == []


async def test_an_imported_server_has_no_switches_until_it_is_added(vault, home):
    config = '[mcp_servers.web]\ncommand = "web-mcp"\nenv = {KEY = "hunter22"}\n'
    write_notes(home, {".codex/config.toml": config})
    async with running_app(vault) as (app, pilot):
        await send(pilot, "/mcp")
        await see(app, "imported only")
        assert "1 Chat" not in screen_text(app)
        await pilot.press("enter")
        await see(app, "KEY=hunter22")
        await pilot.press("ctrl+s")
        await see(app, "1 Chat")
    assert "hunter22" not in (vault / ".echoink/resources/mcp/servers.json").read_text()
    assert (home / ".codex/config.toml").read_text() == config


async def test_the_trust_tab_approves_and_revokes(vault, assert_screen):
    with_stored_formats(vault)
    async with running_app(vault) as (app, pilot):
        await send(pilot, "/trust")
        await see(app, "3 not approved")
        await pilot.pause()
        await assert_screen(app)
        await pilot.press("enter")
        await see(app, "Approve it only if")
        await pilot.press("y")
        await see(app, "2 not approved")
        assert app.workspace.trust.subjects() == ["command:recap"]
        await pilot.press("r")
        await see(app, "3 not approved")


async def test_a_command_is_imported_and_exported(vault, home):
    (home / "brief.md").write_text("Be brief about $ARGUMENTS\n")
    async with running_app(vault) as (app, pilot):
        await pilot.press("alt+s")
        await see(app, "i import")
        await pilot.press("i")
        await answer_dialog(app, "Custom agent", ENTER)
        await answer_dialog(app, "The path of", "~/breif.md", ENTER)
        await answer_dialog(app, "directory", "~/brief.md", ENTER)
        await see(app, "x export")
        assert "cannot be read" not in screen_text(app)
        await pilot.press("x")
        await answer_dialog(app, "A folder, or", ENTER)
        await answer_dialog(app, "Choose another name.", "~/copy.md", ENTER)
        await told(app, "Exported to")
        assert (home / "copy.md").read_text() == "Be brief about $ARGUMENTS\n"
