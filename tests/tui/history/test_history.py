import time

import pytest

from echoink_tui.store.conversations import FILE_NAME
from echoink_tui.store.paths import config_dir, write_private
from tests.support.app import running_app, screen_text, see
from tests.support.cli import echoink_json
from tests.support.keyboard import (
    DOWN,
    ENTER,
    ESCAPE,
    TAB,
    alt,
    answer_dialog,
    ctrl,
    run_command,
    say,
    see_no,
    told,
    type_in,
)
from tests.support.turns import chatting, run_turn, until

pytestmark = pytest.mark.anyio


async def earlier_chat(vault, agent, *texts):
    async with chatting(vault, agent) as (_workspace, conversation):
        for text in texts:
            await run_turn(conversation, text)
        return conversation.id


async def listed(app, *titles):
    await until(
        lambda: [item.label for item in getattr(app.screen, "shown", [None]) if item] == [*titles]
    )


async def act(app, title, words):
    type_in(app, ctrl("o"))
    await answer_dialog(app, f"─ {title} ─", words, ENTER)


def stored_bytes(app):
    files = (path for path in app.workspace.home.data.rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files)


async def test_search_in_both_languages_and_resume_at_the_match(vault, agent):
    kyoto = await earlier_chat(vault, agent, "Plan the trip", "京都的寺庙几点开门", "Thanks")
    await earlier_chat(vault, agent, "Sourdough", "How much rye flour?")
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, ctrl("l"))
        await listed(app, "Sourdough", "Plan the trip")
        type_in(app, "FLO ry")
        await listed(app, "Sourdough")
        await see(app, "› How much rye flour?")
        type_in(app, ctrl("u"))
        await listed(app, "Sourdough", "Plan the trip")
        type_in(app, "寺庙")
        await listed(app, "Plan the trip")
        type_in(app, ENTER)
        await until(lambda: app.chats.current.conversation.id == kyoto)
        transcript = app.chats.current.transcript
        await until(lambda: transcript.current_turn.request.text == "京都的寺庙几点开门")
        await say(app, "And lunch?")
    first = agent.params("session/prompt")[0]["sessionId"]
    assert agent.params("session/prompt")[-1]["sessionId"] == first


async def test_rename_archive_restore_and_copy(vault, agent):
    await earlier_chat(vault, agent, "Plan the trip")
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "/history", ENTER)
        await listed(app, "Plan the trip")
        await act(app, "Plan the trip", "rename")
        await answer_dialog(app, "─ Rename ─", "Kyoto [/x]", ENTER)
        await listed(app, "Kyoto [/x]")
        await act(app, "Kyoto [/x]", "archive")
        await listed(app)
        type_in(app, TAB)
        await listed(app, "Kyoto [/x]")
        await act(app, "Kyoto [/x]", "restore")
        await see(app, "Nothing is archived.")
        type_in(app, "\x1b[Z")
        await listed(app, "Kyoto [/x]")
        await act(app, "Kyoto [/x]", "copy")
        await told(app, "Copied.")
        assert app.clipboard.startswith("# Kyoto [/x]\n")
        assert app.clipboard.endswith("You said: Plan the trip\n")


async def test_delete_leaves_no_trace_and_closes_the_tab(vault, agent):
    await earlier_chat(vault, agent, "Keep this one")
    agent.on("zanzibarium", {"write": "a.md", "text": "new", "asks": False})
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "zanzibarium")
        assert b"zanzibarium" in stored_bytes(app)
        type_in(app, ctrl("l"))
        await listed(app, "zanzibarium", "Keep this one")
        await act(app, "zanzibarium", "delete")
        await answer_dialog(app, "Delete this conversation?", "y")
        await listed(app, "Keep this one")
        await until(lambda: b"zanzibar" not in stored_bytes(app))
        assert "zanzibarium" not in [tab.title for tab in app.tabs.all]
    assert echoink_json("changes", "--vault", vault) == {"turns": []}
    assert (vault / "a.md").read_text() == "new"


async def test_a_fork_knows_the_turns_up_to_the_chosen_one(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        for text in ("apples", "bananas", "cherries"):
            await say(app, text)
        source = app.chats.current.conversation
        type_in(app, "/fork", ENTER)
        await answer_dialog(app, "Fork after which turn?", DOWN, ENTER)
        await until(lambda: app.chats.current.conversation.title == "apples (fork)")
        await say(app, "dates")
        texts = [turn.request.text for turn in app.chats.current.conversation.turns]
        assert texts == ["apples", "bananas", "dates"]
        assert len(source.turns) == 3
    assert "User: bananas" in agent.prompts[-1]
    assert "cherries" not in agent.prompts[-1]


async def test_export_writes_a_note_and_never_over_one(vault, agent):
    (vault / "Trip a b.md").write_text("mine")
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "/export", ENTER)
        await told(app, "There is nothing to save yet.")
        await say(app, "Trip: a/b?")
        type_in(app, "/export", ENTER)
        await answer_dialog(app, "Trip a b 2.md", ENTER)
        await told(app, "Saved Trip a b 2.md.")
        type_in(app, "/export last", ENTER)
        await answer_dialog(app, "Trip a b 3.md", "Trip a b", ENTER)
        await answer_dialog(app, "Trip a b.md already exists.", "out/Answer", ENTER)
        await told(app, "Saved out/Answer.md.")
    assert (vault / "Trip a b.md").read_text() == "mine"
    assert (vault / "Trip a b 2.md").read_text().startswith("# Trip: a/b?\n\n## You")
    assert (vault / "out/Answer.md").read_text() == "You said: Trip: a/b?\n"


async def test_the_agents_own_sessions_are_listed_and_resumed(vault, agent):
    sessions = [{"sessionId": "cli-1", "cwd": str(vault), "title": "From the shell"}]
    agent.before("session/list", {"result": {"sessions": sessions}})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, ctrl("l"), TAB, TAB)
        await listed(app, "From the shell")
        type_in(app, ENTER)
        await see(app, "This goes on from a session")
        await say(app, "go on")
        assert agent.params("session/prompt")[-1]["sessionId"] == "cli-1"
        type_in(app, ctrl("l"), TAB, TAB)
        await see(app, "It has no other session in this folder.")


async def test_an_agent_that_lists_no_sessions_says_so(vault):
    async with running_app(vault) as (app, _pilot):
        type_in(app, ctrl("l"))
        await see(app, "No conversations yet.")
        type_in(app, TAB, TAB)
        await see(app, "This agent does not list its sessions.")


async def test_retention_deletes_only_what_is_older(vault, agent, monkeypatch):
    now = time.time()
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: now - 40 * 24 * 3600)
        await earlier_chat(vault, agent, "Old")
    await earlier_chat(vault, agent, "Recent")
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, ctrl("l"))
        await listed(app, "Recent", "Old")
    write_private(config_dir() / "settings.yaml", b"chat:\n  history_days: 30\n")
    async with running_app(vault, agent) as (app, _pilot):
        await until(lambda: len(app.workspace.harness.store.search()) == 1)
        type_in(app, ctrl("l"))
        await listed(app, "Recent")


async def test_with_history_off_nothing_is_stored_yet_export_works(vault, agent):
    write_private(config_dir() / "settings.yaml", b"chat:\n  keep_history: false\n")
    agent.on("zanzibarium", {"write": "a.md", "text": "new", "asks": False}, {"say": "Done."})
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "zanzibarium")
        await run_command(app, "save the answer")
        await answer_dialog(app, "Save as a note", "Kept", ENTER)
        await told(app, "Saved Kept.md.")
        type_in(app, ctrl("l"))
        await see(app, "History is switched off")
        type_in(app, ESCAPE)
        await see_no(app, "History is switched off")
    assert (app.workspace.home.data / FILE_NAME).exists()
    assert b"zanzibar" not in stored_bytes(app)


async def test_a_closed_tab_comes_back_from_history_with_its_draft(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "First")
        type_in(app, "half a thought")
        await until(lambda: app.chats.current.conversation.setup.text == "half a thought")
        type_in(app, ctrl("t"), "\x1b[18~", alt("w"))
        await until(lambda: "First" not in screen_text(app))
        type_in(app, ctrl("l"))
        await listed(app, "First")
        type_in(app, ENTER)
        await see(app, "half a thought")
