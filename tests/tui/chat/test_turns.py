"""Plan mode, steering, and the choice of agent, model and folders."""

import pytest

from echoink_tui.store.paths import config_dir, write_private
from tests.support.agent import ScriptedAgent
from tests.support.app import running_app, screen_text, see
from tests.support.keyboard import (
    DOWN,
    ENTER,
    F2,
    F3,
    SHIFT_TAB,
    alt,
    answer_dialog,
    ctrl,
    run_command,
    say,
    told,
    turn_ended,
    type_in,
)
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio


async def make_a_plan(app, agent):
    agent.on("Tidy", {"write": "early.md", "text": "x"}, {"say": "1. Merge the drafts"})
    type_in(app, SHIFT_TAB)
    await see(app, "· plan ─")
    await say(app, "Tidy up")
    await see(app, "Plan ready: ^G to go on")
    type_in(app, ctrl("g"))
    return app.chats.current.conversation


async def test_a_plan_changes_nothing_and_is_carried_out_here(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        chat = await make_a_plan(app, agent)
        await answer_dialog(app, "The plan is ready", ENTER)
        await see(app, "You said: Carry out the plan.")
        assert [turn.request.mode for turn in chat.turns] == ["plan", "agent"]
    assert not (vault / "early.md").exists()


async def test_a_plan_is_carried_out_in_a_new_conversation(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        chat = await make_a_plan(app, agent)
        await answer_dialog(app, "The plan is ready", DOWN, ENTER)
        await see(app, "You said: Carry out the plan.")
        assert app.chats.current.conversation is not chat
    assert "> Tidy up" in agent.prompts[-1]
    assert agent.prompts[-1].endswith("1. Merge the drafts")


async def test_feedback_on_a_plan_stays_in_plan_mode(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        await make_a_plan(app, agent)
        await answer_dialog(app, "The plan is ready", "feedback", ENTER)
        assert (await say(app, "Shorter")).request.mode == "plan"


async def test_the_draft_steers_a_running_turn(vault, agent):
    agent.on("slow", {"say": "Started."}, {"wait": "go"})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "slow", ENTER)
        await see(app, "Started.")
        await see(app, "alt+i steers")
        type_in(app, "go left", alt("i"))
        await until(lambda: app.chats.current.conversation.turns[-1].steers == ("go left",))
        assert app.chats.current.composer.text == ""
    assert agent.params("_session/steering")[0]["prompt"] == [{"type": "text", "text": "go left"}]


async def test_an_agent_that_cannot_be_steered_says_so_and_the_draft_stays(vault, agent):
    agent.before("initialize", {"result": {"protocolVersion": 1}})
    agent.on("slow", {"say": "Started."}, {"wait": "go"})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "slow", ENTER)
        await see(app, "Started.")
        assert "steers" not in screen_text(app)
        type_in(app, "go left", alt("i"))
        await told(app, "This agent cannot be steered now.")
        assert app.chats.current.composer.text == "go left"


async def test_ctrl_c_stops_a_turn(vault, agent):
    agent.on("slow", {"say": "Started."}, {"wait": "go"})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "slow", ENTER)
        await see(app, "Started.")
        type_in(app, ctrl("c"))
        await see(app, "Stopped")
        await turn_ended(app)
        type_in(app, ctrl("c"))
        await told(app, "^Q quits.")


async def test_model_and_effort_are_picked_or_typed_and_remembered(vault, agent):
    write_private(
        config_dir() / "settings.yaml", f"agents:\n  custom:\n    mine: {agent.command}\n".encode()
    )
    async with running_app(vault, "mine") as (app, pilot):
        await see(app, "mine · small · medium")
        await click_on(pilot, "medium")
        await answer_dialog(app, "─ Options ─", "effort", ENTER)
        await answer_dialog(app, "─ Effort ─", "high", ENTER)
        type_in(app, F3, "my-own-model", ENTER)
        await see(app, "mine · my-own-model · high")
        await say(app, "hello")
        type_in(app, ctrl("t"))
        await see(app, "New chat")
        await see(app, "mine · my-own-model · high")
    chosen = {p["configId"]: p["value"] for p in agent.params("session/set_config_option")}
    assert chosen == {"model": "my-own-model", "effort": "high"}


async def test_another_agent_takes_over_with_the_context(vault, agent, tmp_path_factory):
    other = ScriptedAgent(tmp_path_factory.mktemp("other"))
    write_private(
        config_dir() / "settings.yaml", f"agents:\n  custom:\n    other: {other.command}\n".encode()
    )
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "The word is quince")
        type_in(app, F2, "other", ENTER)
        await see(app, "─ other ·")
        await say(app, "Which word?")
    assert "User: The word is quince" in other.prompts[0]
    assert len(agent.prompts) == 1


async def test_reconnect_resumes_the_session_in_a_new_process(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "one")
        await run_command(app, "reconnect")
        await told(app, "The agent is connected.")
        await say(app, "two")
    first, second = (m for m in agent.received if m.get("method") == "session/prompt")
    assert first["pid"] != second["pid"]
    assert first["params"]["sessionId"] == second["params"]["sessionId"]


async def choose_folder(app, kind, path):
    await run_command(app, "extra folders")
    await answer_dialog(app, "Folders of this conversation", kind, ENTER)
    await answer_dialog(app, "─ Folder ─", str(path), ENTER)


async def test_extra_folders_are_written_and_export_folders_never_read(vault, agent, tmp_path):
    extra, export = tmp_path / "extra", tmp_path / "export"
    for folder in (extra, export):
        folder.mkdir()
    (export / "old.md").write_text("old")
    writes = ({"write": folder / "new.md", "text": "new"} for folder in (extra, export))
    agent.on("go", *writes, {"read": export / "old.md", "asks": True})
    async with running_app(vault, agent) as (app, _pilot):
        chat = app.chats.current.conversation
        chat.configure(permission="edit")
        await choose_folder(app, "add an extra", tmp_path / "nowhere")
        await told(app, "is not a folder.")
        await choose_folder(app, "add an extra", extra)
        await choose_folder(app, "add an export", export)
        await see(app, "vault/ +2")
        turn = await say(app, "go")
        assert [step.status for step in turn.steps] == ["completed", "completed", "denied"]
        type_in(app, ctrl("t"))
        await until(lambda: app.chats.current.conversation is not chat)
        assert app.chats.current.conversation.setup.extra_folders == ()


async def test_another_working_folder(vault, agent, tmp_path):
    (tmp_path / "code").mkdir()
    async with running_app(vault, agent) as (app, _pilot):
        await choose_folder(app, "working", tmp_path / "code")
        await see(app, "· code/")
        await say(app, "hello")
    assert agent.params("session/new")[-1]["cwd"] == str((tmp_path / "code").resolve())


async def test_a_command_that_asks_no_agent_is_not_signed_by_one(vault):
    async with running_app(vault) as (app, _pilot):
        await say(app, "/remember The kettle is in the shed")
        await see(app, " E  EchoInk")
        assert " B  Built-in" not in screen_text(app)
        await say(app, "Where is the kettle?")
        await see(app, " B  Built-in")
