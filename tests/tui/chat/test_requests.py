"""Approvals, the blocklist and questions, as the user meets them."""

import json
import re

import pytest

from echoink_tui.store.paths import config_dir, write_private
from tests.support.app import running_app, screen_text, see
from tests.support.keyboard import (
    DOWN,
    ENTER,
    ESCAPE,
    F4,
    UP,
    answer_dialog,
    ctrl,
    say,
    see_no,
    turn_ended,
    type_in,
)
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio


async def test_an_approval_takes_no_key_from_someone_who_is_typing(vault, agent):
    (vault / "a.md").write_text("Go in April.\n")
    agent.on("edit", {"write": "a.md", "text": "Go in March.\n"}, {"say": "Done."})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "edit", ENTER, "yes, ")
        await see(app, "Make this edit?")
        type_in(app, "any 1 note")
        await see(app, "yes, any 1 note")
        await see(app, "- Go in April.")
        await see(app, "+ Go in March.")
        assert (vault / "a.md").read_text() == "Go in April.\n"
        type_in(app, ctrl("g"), "y")
        await see(app, "Done.")
        assert app.chats.current.composer.has_focus
    assert (vault / "a.md").read_text() == "Go in March.\n"


async def test_a_command_shows_its_folder_and_is_denied_or_always_allowed(vault, agent):
    agent.on("run", {"shell": "echo x >> log"}, {"say": "Over."})
    async with running_app(vault, agent) as (app, pilot):
        type_in(app, "run", ENTER)
        await see(app, "$ echo x >> log")
        assert "in the vault" in screen_text(app)
        await click_on(pilot, "n deny")
        await turn_ended(app)
        await see_no(app, "Run this command?")
        assert not (vault / "log").exists()
        type_in(app, "run", ENTER)
        await see(app, "Run this command?")
        type_in(app, ctrl("g"), "a")
        await turn_ended(app)
        await see_no(app, "Run this command?")
        await say(app, "run")
    assert (vault / "log").read_text() == "x\nx\n"


async def test_a_second_key_does_not_answer_the_next_request(vault, agent):
    agent.on("run", {"shell": "touch one"}, {"shell": "touch two"})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "run", ENTER)
        await see(app, "$ touch one")
        type_in(app, ctrl("g"), "y")
        await see(app, "$ touch two")
        type_in(app, "y")
        await until(lambda: app.chats.current.composer.text == "y")
    assert [path.name for path in vault.iterdir()] == ["one"]


async def test_full_access_is_confirmed_once_and_the_blocklist_still_denies(vault, agent):
    (vault / "keep").mkdir()
    agent.on("clean", {"shell": "touch made"}, {"shell": "rm -fR keep"}, {"say": "Over."})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, F4, "full", ENTER)
        await answer_dialog(app, "cannot be denied for them", ESCAPE)
        assert app.chats.current.conversation.setup.permission == "ask"
        type_in(app, F4, "full", ENTER)
        await answer_dialog(app, "Give full access?", "y")
        await see(app, "· full access ·")
        await say(app, "clean")
        await see(app, "Denied: rm -fR keep.")
    assert sorted(path.name for path in vault.iterdir()) == ["keep", "made"]


async def test_the_blocklist_is_a_setting(vault, agent):
    write_private(config_dir() / "settings.yaml", b"chat:\n  blocked_commands: [touch *.md]\n")
    agent.on("go", {"shell": "touch a.md"})
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "go")
        await see(app, "“touch *.md”")
    assert not (vault / "a.md").exists()


async def test_at_edit_a_note_is_written_but_obsidians_settings_ask(vault, agent):
    agent.on("go", {"write": "a.md", "text": "a"}, {"write": ".obsidian/app.json", "text": "{}"})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, F4, "edit", ENTER, "go", ENTER)
        await see(app, "This file holds settings or history.")
        assert "allow always" not in screen_text(app)
    assert [path.name for path in vault.iterdir()] == ["a.md"]


def form(**properties):
    schema = {"type": "object", "properties": properties, "required": ["city"]}
    request = {"mode": "form", "message": "About the trip", "requestedSchema": schema}
    return {"request": "elicitation/create", **request}


async def reply(app):
    chat = app.chats.current.conversation
    await turn_ended(app)
    return json.loads(chat.turns[-1].answer)["result"]


async def test_a_form_takes_one_choice_several_and_free_text(vault, agent):
    seasons = {"type": "array", "title": "When?", "items": {"enum": ["Spring", "Summer", "Fall"]}}
    city = {"type": "string", "title": "Where?", "enum": ["Kyoto", "Nara"]}
    agent.on(
        "ask", form(city=city, seasons=seasons, nights={"type": "integer", "title": "Nights?"})
    )
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "ask", ENTER)
        await see(app, "About the trip")
        assert app.chats.current.composer.has_focus
        type_in(app, ctrl("g"), ENTER)
        await answer_dialog(app, "─ Where? ─", DOWN, ENTER)
        await answer_dialog(
            app, "☐ Spring", ENTER, DOWN, DOWN, ENTER, UP, ENTER, ENTER, DOWN, DOWN, ENTER
        )
        await answer_dialog(app, "⏎ confirm", "3", ENTER)
        content = {"city": "Nara", "seasons": ["Spring", "Fall"], "nights": 3}
        assert await reply(app) == {"action": "accept", "content": content}


async def test_escape_leaves_a_question_waiting_and_n_declines_it(vault, agent):
    agent.on("ask", form(city={"type": "string"}))
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "ask", ENTER)
        await see(app, "About the trip")
        type_in(app, ctrl("g"), ENTER)
        await answer_dialog(app, "⏎ confirm", ESCAPE)
        assert app.chats.current.conversation.is_busy
        type_in(app, "n")
        assert await reply(app) == {"action": "decline"}


async def test_a_url_is_shown_before_it_is_opened(vault, agent, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "so that no browser starts")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    url = "https://login.example/start?x=1"
    request = {"mode": "url", "message": "Sign in", "url": url, "elicitationId": "1"}
    agent.on("ask", {"request": "elicitation/create", **request})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "ask", ENTER)
        await see(app, url)
        type_in(app, ctrl("g"), ENTER)
        await answer_dialog(app, "Open this page?", "y")
        assert await reply(app) == {"action": "accept"}
        assert app.clipboard == url


async def test_a_long_diff_leaves_the_composer_and_no_empty_rows(vault, agent):
    agent.on("", {"write": "a.md", "text": "line\n" * 200})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "write it", ENTER)
        await see(app, "8 + line")
        await until(lambda: re.search(r"n deny.*\n ╰.*\n ╭.*\n │ Message", screen_text(app)))


async def test_the_way_to_a_question_is_shown_only_until_it_is_taken(vault, agent):
    agent.on("ask", form(city={"type": "string"}))
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "ask", ENTER)
        await see(app, "(press ^G first)")
        type_in(app, ctrl("g"))
        await see_no(app, "(press ^G first)")


async def test_an_approval_names_another_conversation_at_work_on_the_file(vault, agent):
    agent.on("first", {"write": "a.md", "text": "one\n"}, {"wait": "end"})
    agent.on("second", {"write": "b.md", "text": "two\n"}, {"write": "a.md", "text": "two\n"})
    async with running_app(vault, agent) as (app, _pilot):
        app.chats.current.conversation.configure(permission="edit")
        type_in(app, "first", ENTER)
        await until((vault / "a.md").exists)
        type_in(app, ctrl("t"), "second", ENTER)
        await see(app, "│ b.md")
        assert "edits this too" not in screen_text(app)
        type_in(app, ctrl("g"), "y")
        await see(app, "“first” is still working, and edits this too.")
