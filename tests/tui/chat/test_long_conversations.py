import time

import pytest

from echoink_tui.harness.conversation import PAGE
from tests.support.app import running_app, screen_text, see
from tests.support.keyboard import ENTER, type_in
from tests.support.turns import run_turn, until

pytestmark = pytest.mark.anyio


def texts(conversation):
    return [turn.request.text for turn in conversation.turns]


async def test_finished_turns_are_unloaded_unless_the_user_reads_them(vault, agent):
    asked = [f"heron {number}." for number in range(PAGE + 3)]
    async with running_app(vault, agent) as (app, _pilot):
        pane = app.chats.current
        chat, view = pane.conversation, pane.transcript
        for text in asked[:-1]:
            await run_turn(chat, text)
        assert (texts(chat), len(view.document.sections)) == (asked[2:-1], PAGE + 2)

        view.scroll_home(immediate=True)
        await until(lambda: len(view.document.sections) == PAGE + 4)
        view.scroll_to_turn(chat.turns[0].id)
        await run_turn(chat, asked[-1])
        await see(app, asked[0])
        assert texts(chat) == asked


async def test_the_queue_shows_a_message_only_once_it_is_stored(vault, agent):
    agent.on("long job", {"wait": "never"})
    async with running_app(vault, agent) as (app, _pilot):
        chat = app.chats.current.conversation
        type_in(app, "long job", ENTER)
        await until(lambda: agent.prompts)
        stored_when_listed = []
        chat.changed.listen(
            lambda: stored_when_listed.extend(chat.store.is_queued(i.id) for i in chat.queue.items)
        )
        app.workspace.background.later(time.sleep, 0.5)  # a slow disk
        type_in(app, "next", ENTER)
        await until(lambda: "Queue (1)" in screen_text(app))
        assert set(stored_when_listed) == {True}
