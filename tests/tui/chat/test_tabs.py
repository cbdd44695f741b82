import psutil
import pytest
from textual import events

from echoink_tui.store.paths import config_dir, write_private
from tests.support.app import WIDE, running_app, screen_text, see
from tests.support.keyboard import (
    ENTER,
    ESCAPE,
    F6,
    F7,
    F8,
    alt,
    answer_dialog,
    ctrl,
    run_command,
    say,
    see_no,
    told,
    turn_ended,
    type_in,
)
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio

SHIFT_F7 = "\x1b[18;2~"


def titles(app):
    live = app.workspace.conversations.live
    return [tab.title for tab in app.tabs.all if tab.id in live and live[tab.id].kind == "chat"]


async def test_tabs_work_at_once_and_show_their_state(vault, agent):
    agent.on("work", {"wait": "never"})
    agent.on("ask", {"wait": "go"}, {"shell": "true"})
    agent.on("fail", {"wait": "go"}, {"error": "no"})
    agent.on("end", {"wait": "go"}, {"say": "Over."})
    async with running_app(vault, agent, size=WIDE) as (app, pilot):
        for text in ("work", "ask", "fail", "end"):
            type_in(app, text, ENTER, ctrl("t"))
        await until(lambda: len(agent.prompts) == 4 and titles(app)[-1] == "New chat")
        agent.open("go")
        await see(app, "● work  ? ask  ! fail  ✓ end")
        await told(app, "“ask” waits for your answer. ^G goes there.")
        await click_on(pilot, "✓ end")
        await see(app, "Over.")
        await see_no(app, "✓ end")
        type_in(app, ctrl("g"))
        await see(app, "Run this command?")
        assert app.chats.current.composer.has_focus


async def test_tabs_come_back_renamed_and_in_their_order(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "one")
        type_in(app, "/new", ENTER)
        await see(app, "New chat")
        type_in(app, "/rename two", ENTER)
        await see(app, "two ×")
        type_in(app, "a draft", SHIFT_F7)
        await until(lambda: titles(app) == ["two", "one"])
    async with running_app(vault, agent) as (app, _pilot):
        assert titles(app) == ["two", "one"]
        await see(app, "a draft")
        type_in(app, F8)
        await see(app, "You said: one")


async def test_closing_a_working_tab_asks_and_ends_its_agent(vault, agent):
    agent.on("work", {"say": "Started."}, {"wait": "never"})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "work", ENTER)
        await see(app, "Started.")
        pid = agent.received[-1]["pid"]
        type_in(app, alt("w"))
        await answer_dialog(app, "Close this tab?", ESCAPE)
        assert psutil.pid_exists(pid)
        type_in(app, alt("w"))
        await answer_dialog(app, "Close this tab?", "y")
        await until(lambda: "work" not in titles(app) and not psutil.pid_exists(pid))


async def test_closing_asks_before_it_loses_an_unsent_message(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "unsent", alt("w"))
        await see(app, "It has a message that was not sent")


async def test_the_current_tab_stays_in_sight_among_many(vault):
    async with running_app(vault) as (app, _pilot):
        for number in range(12):
            conversation = app.workspace.conversations.new()
            conversation.amend(title=f"Chat no {number}")
            app.chats.add(conversation)
        await run_command(app, "go to a tab")
        await answer_dialog(app, "─ Tabs ─", "no 11", ENTER)
        await until(lambda: "Chat no … ×" in screen_text(app).splitlines()[0])
        assert screen_text(app).startswith("‹")


async def test_two_conversations_side_by_side(vault, agent):
    async with running_app(vault, agent, size=WIDE) as (app, _pilot):
        await say(app, "left")
        await run_command(app, "beside")
        await answer_dialog(app, "Show beside", "new chat", ENTER)
        await until(lambda: app.side.has_focus_within)
        await say(app, "right")
        await see(app, "─ right ─")
        type_in(app, F6, "more", ENTER)
        await see(app, "You said: more")
        assert all(text in screen_text(app) for text in ("You said: left", "You said: right"))
        assert len(app.side.content.conversation.turns) == 1
        assert "✓" not in screen_text(app).splitlines()[0]
        type_in(app, F8)
        await until(lambda: app.side.content is None)
        await see(app, "You said: right")
        await see_no(app, "You said: left")


async def test_a_limit_holds_the_second_agent_back(vault, agent):
    write_private(config_dir() / "settings.yaml", b"chat:\n  agents_at_once: 1\n")
    agent.on("first", {"say": "Started."}, {"wait": "go"})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "first", ENTER)
        await see(app, "Started.")
        type_in(app, ctrl("t"), "second", ENTER)
        await see(app, "Waiting for another agent to finish")
        assert len(agent.prompts) == 1
        agent.open("go")
        await see(app, "You said: second")
        type_in(app, F7)
        await see(app, "Started.")


@pytest.mark.parametrize(("setting", "expected"), [("true", True), ("false", False)])
async def test_a_notice_goes_out_only_while_the_terminal_is_not_in_focus(
    vault, agent, monkeypatch, setting, expected
):
    write_private(config_dir() / "settings.yaml", f"look:\n  notices: {setting}\n".encode())
    agent.on("later", {"say": "Started."}, {"wait": "go"}, {"shell": "true"})
    async with running_app(vault, agent) as (app, pilot):
        written = []
        monkeypatch.setattr(app._driver, "write", written.append)
        await say(app, "Trip")
        type_in(app, "later", ENTER)
        await see(app, "Started.")
        app.post_message(events.AppBlur())
        await until(lambda: not app.app_focus)
        agent.open("go")
        await see(app, "Run this command?")
        chat = app.chats.current.conversation
        chat.answer(chat.turns[-1].approvals[0].id, "once")
        await turn_ended(app)
        await pilot.pause()
    notices = ["“Trip” waits for your answer.", "“Trip” has finished."] if expected else []
    assert [text for text in written if "]9;" in text] == [
        f"\x1b]9;EchoInk: {text}\x07" for text in notices
    ]


async def test_quitting_asks_while_an_agent_works(vault, agent):
    agent.on("work", {"say": "Started."}, {"wait": "never"})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "work", ENTER)
        await see(app, "Started.")
        type_in(app, ctrl("q"))
        await answer_dialog(app, "Quit?", ESCAPE)
        assert app.is_running
        assert app.chats.current.conversation.is_busy
