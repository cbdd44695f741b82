import pytest

from tests.support.app import running_app, see
from tests.support.keyboard import (
    DOWN,
    ENTER,
    ESCAPE,
    F4,
    answer_dialog,
    ctrl,
    run_command,
    see_no,
    type_in,
)
from tests.support.turns import until

pytestmark = pytest.mark.anyio

SHIFT_UP = "\x1b[1;2A"


async def queue_behind_a_turn(app, agent, *ending):
    agent.on("slow", {"say": "Started."}, {"wait": "go"}, *ending)
    type_in(app, "slow", ENTER, "one", ENTER, "two", ENTER, "three", ENTER)
    await see(app, "Queue (3)")
    await see(app, "Started.")
    return app.chats.current.conversation


def queued(conversation):
    return [item.request.text for item in conversation.queue.items]


def sent(conversation):
    return [turn.request.text for turn in conversation.turns]


async def test_keys_edit_reorder_and_delete_and_success_advances(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        chat = await queue_behind_a_turn(app, agent)
        type_in(app, ctrl("g"), DOWN, DOWN, SHIFT_UP, SHIFT_UP, DOWN, "d", "e")
        await answer_dialog(app, "Queued message", " more", ctrl("s"))
        await until(lambda: queued(chat) == ["three", "two more"])
        agent.open("go")
        await see(app, "You said: two more")
        assert sent(chat) == ["slow", "three", "two more"]
        await see_no(app, "Queue")
        assert app.chats.current.composer.has_focus


async def test_a_message_is_dragged_to_its_place(vault, agent):
    async with running_app(vault, agent) as (app, pilot):
        chat = await queue_behind_a_turn(app, agent)
        panel = app.chats.current.queue
        await until(lambda: panel.size.height == 4)  # It grows upwards, under the pointer.
        await pilot.mouse_down(panel, (6, 1))
        await pilot.hover(panel, (6, 3))
        await pilot.mouse_up(panel, (6, 3))
        await pilot.hover(panel, (6, 1))
        assert queued(chat) == ["two", "three", "one"]


async def test_send_now_stops_the_turn_and_goes_first(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        chat = await queue_behind_a_turn(app, agent)
        type_in(app, ctrl("g"), DOWN, ENTER)
        await see(app, "You said: three")
        assert sent(chat) == ["slow", "two", "one", "three"]
        assert chat.turns[0].end.outcome == "cancelled"


async def test_a_failure_pauses_the_queue_says_why_and_it_resumes(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        chat = await queue_behind_a_turn(app, agent, {"error": "quota exceeded"})
        agent.open("go")
        await see(app, "paused after a failure")
        await see(app, "This is a usage limit.")
        assert queued(chat) == ["one", "two", "three"]
        type_in(app, ctrl("g"), "r")
        await see(app, "You said: three")


async def test_a_stop_pauses_it_and_it_is_there_after_a_restart(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        await queue_behind_a_turn(app, agent)
        type_in(app, "unsent", ESCAPE)
        await see(app, "paused after a stop")
    async with running_app(vault, agent) as (app, _pilot):
        await see(app, "Queue (3)  paused")
        await see(app, "unsent")
        assert len(agent.prompts) == 1
        await run_command(app, "resume the queue")
        await see(app, "You said: three")


async def test_a_queued_request_keeps_the_level_it_was_written_with(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        chat = await queue_behind_a_turn(app, agent)
        type_in(app, F4, "read-only", ENTER, "four", ENTER)
        await see(app, "Queue (4)")
        agent.open("go")
        await see(app, "You said: four")
        assert [turn.request.permission for turn in chat.turns] == [*["ask"] * 4, "read-only"]
