"""Real agents as the diary's writing partner, and their own records as the journal's evidence."""

import pytest
from PIL import Image

from echoink_tui.diary.calls import Call
from echoink_tui.harness.recurrence import local_now
from echoink_tui.knowledge.staging import Staging
from echoink_tui.reports.agent_records import recorded_messages
from echoink_tui.reports.days import DAY, Period
from echoink_tui.resources.agent_homes import agent_home
from echoink_tui.store.paths import cache_dir, data_dir
from echoink_tui.workspace.notes import Notes
from echoink_tui.workspace.wiring.diary import DiaryAccess
from tests.diary.doomed import killed_after
from tests.diary.support import PASSPHRASE, files_with, opened, write
from tests.real.fixtures import AGENTS
from tests.real.rig.mock_model import script
from tests.support.notes import write_notes
from tests.support.turns import chatting, run_turn, until

pytestmark = [pytest.mark.real_agents, pytest.mark.anyio]


@pytest.mark.parametrize("name", AGENTS)
async def test_an_agent_writes_an_entry_through_the_tool(vault, home, model, name):
    entry = {"action": "write", "text": "MY-MARK 今天很好", "mood": "happy"}
    async with chatting(vault, name) as (workspace, chat):
        service = workspace.part(DiaryAccess).service
        service.first_agent = name
        await service.create(PASSPHRASE)
        await run_turn(service.partner(), script({"delay": 2}))  # Codex waits for no MCP server
        saving = script({"tool": "echo_note", "args": entry}, {"say": "Saved."})
        turn = await run_turn(service.partner(), f"MY-MARK {saving}")
        assert (turn.end.outcome, turn.end.error, turn.answer) == ("completed", "", "Saved.")
        assert "writing partner" in model.turns[0].system + model.turns[0].text
        [saved] = (await service.run(Call("list"))).entries
        assert (saved.text, saved.mood) == ("MY-MARK 今天很好", "happy")
        await service.lock()
        await run_turn(chat, f"About tides. {script({'say': 'Twice a day.'})}")
        assert not any("echo_note" in tool for tool in model.turns[-1].tools)
    assert files_with("MY-MARK", vault, home) == []
    today = local_now().date()
    recorded = recorded_messages(Period(today - DAY, today), agent_home)[name]
    assert [said.is_user for said in recorded if "About tides" in said.text] == [True]
    assert (recorded[-1].is_user, recorded[-1].text) == (False, "Twice a day.")
    assert not any("MY-MARK" in said.text for said in recorded)


@pytest.mark.parametrize("name", AGENTS)
async def test_a_crash_leaves_nothing_of_a_long_entry_an_image_or_a_failure(
    vault, home, model, name, tmp_path
):
    long = write(opened(vault), "MY-MARK a long day\n" * 10_000)
    Image.new("RGB", (30, 20), "red").save(tmp_path / "me.png")
    reading = script(
        {"tool": "echo_note", "args": {"action": "read", "id": long.id}}, {"say": "Read."}
    )
    messages = [
        f"MY-MARK {tmp_path}/me.png {script({'delay': 2}, {'say': 'MY-MARK seen'})}",
        f"MY-MARK {reading}",
        f"MY-MARK {script({'status': 400, 'message': 'No.'})}",
    ]
    assert await killed_after(vault, name, messages) == ["completed", "completed", "failed"]
    assert model.turns[0].images
    assert any("MY-MARK" in result for turn in model.turns for result in turn.results)
    await until(lambda: not any((cache_dir() / "scratch").iterdir()))
    assert files_with("MY-MARK", vault, home) == []
    assert [*data_dir().rglob("*.png")] == []


async def test_hermes_keeps_its_active_profile_in_the_diary(vault, home, model):
    own = {"config.yaml": (home / ".hermes/config.yaml").read_text(), "SOUL.md": "You are Quill."}
    write_notes(home / ".hermes/profiles/work", own)
    write_notes(home / ".hermes", {"active_profile": "work"})
    opened(vault)
    assert await killed_after(vault, "hermes", [f"MY-MARK {script({'say': 'Yes.'})}"]) == [
        "completed"
    ]
    assert "You are Quill." in model.turns[0].system
    await until(lambda: not any((cache_dir() / "scratch").iterdir()))
    assert files_with("MY-MARK", home) == []


async def test_an_agent_writes_the_journal_entry(vault, model):
    write_notes(vault, {"LLM-WIKI.md": "Be brief.\n", "journal/2027-01-01.md": "Rested.\n"})
    async with chatting(vault, "claude") as (workspace, _chat):
        entry = Staging(workspace.part(Notes).vault).root / "journal/2027-01-02.md"
        model.responder = lambda _prompt: [{"write": str(entry), "text": "Walked.\n"}]
        channel = await workspace.conversations.channel("knowledge")
        channel.configure(agent="claude")
        assert (await run_turn(channel, "/journal 2027-01-02")).end.outcome == "completed"
    assert "> Rested." in model.turns[0].text
    assert (vault / "journal/2027-01-02.md").read_text() == "Walked.\n"
