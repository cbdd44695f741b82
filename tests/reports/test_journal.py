import json
from datetime import datetime

import pytest

from echoink_tui.protocol import events as ev
from echoink_tui.protocol.steps import FileChange
from echoink_tui.reports.settings import JournalSettings
from echoink_tui.store.paths import cache_dir
from tests.reports.support import past_note, past_turn, set_clock
from tests.support.cli import echoink_json
from tests.support.notes import write_notes
from tests.support.turns import chatting, run_turn

pytestmark = pytest.mark.anyio

ENTRY = "journal/2027/2027-03-09.md"
TASK = "journal entry for"
MINE = "---\nmood: calm\n---\n# Tuesday\n\nI woke early.\n\nAnn called.\n\n%% ask why %% 🙂\n"


@pytest.fixture
async def opened(vault, agent):
    past_note(vault, "LLM-WIKI.md", "2027-01-01 10:00", "Keep pages short.\n")
    past_note(
        vault, "journal/2027/2027-03-05.md", "2027-03-05 22:00", "\ufeff## Done\r\n\r\n- Ran\r\n"
    )
    async with chatting(vault, agent) as (workspace, _chat):
        set_clock(workspace, "2027-03-10 02:00")
        channel = await workspace.conversations.channel("knowledge")
        channel.configure(agent="custom")
        yield workspace, channel


async def test_the_entry_is_written_from_the_working_days_evidence(vault, agent, opened):
    workspace, channel = opened
    files = ev.FilesChanged((FileChange("Kyoto.md", "modified"), FileChange("LEAK.md", "added")))
    past_turn(workspace, "Early", "2027-03-09 05:59", "LEAK of the day before")
    past_turn(
        workspace, "Trip", "2027-03-09 06:00", "Plan Kyoto", ev.TextArrived("Go in May."), files
    )
    past_turn(workspace, "Tax", "2027-03-10 01:30", "key sk-ant-" + "LEAK1" * 8, agent="claude")
    past_turn(workspace, "knowledge", "2027-03-09 09:00", "/maintain", outcome="held")
    past_note(vault, "Kyoto.md", "2027-03-09 12:00", "Temples first.")
    past_note(vault, "LEAK.md", "2027-03-09 12:00", "#private")
    past_note(vault, "journal/2027/2027-03-07.md", "2027-03-07 12:00", "LEAK #sensitive")
    await run_turn(workspace.conversations.new(channel.setup, saved=False), "LEAK unsaved")
    agent.on(TASK, {"write": ENTRY, "text": "## Done\n\n- Planned [[Kyoto]]\n"})
    turn = await run_turn(channel, "/journal mention the rain")
    assert (turn.end.outcome, [file.path for file in turn.files]) == ("completed", [ENTRY])
    assert (vault / ENTRY).read_text() == "## Done\n\n- Planned [[Kyoto]]\n"
    for expected in (
        "06:00 Trip (codex, completed, changed Kyoto.md)\n> User: Plan Kyoto\n> Agent: Go in May.",
        "01:30 Tax (claude",
        "(codex, held)\n> User: /maintain",
        "12:00 [[Kyoto]] Temples first.",
        "> ## Done\n> \n> - Ran",
        "remark: mention the rain",
    ):
        assert expected in agent.prompts[-1]
    assert "LEAK" not in agent.prompts[-1]
    echoink_json("undo", "--vault", vault)
    assert not (vault / ENTRY).exists()


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
async def test_an_entry_is_extended_as_it_was_saved(vault, agent, opened, start, end):
    write_notes(vault, {ENTRY: start + MINE.replace("\n", end)})
    agent.on(TASK, {"write": ENTRY, "text": f"{MINE}\n- Planned\n"})
    assert (await run_turn(opened[1], "/journal")).end.outcome == "completed"
    assert (vault / ENTRY).read_bytes().decode() == f"{start}{MINE}\n- Planned\n".replace("\n", end)


@pytest.mark.parametrize(
    "text",
    [
        "- Planned\n",
        MINE.replace("Ann called.\n", "- Planned a trip\n"),
        MINE.replace("early", "late"),
        MINE.replace("mood: calm", "tags: day"),
        MINE.replace("# Tuesday", "# Day"),
        MINE.replace("%% ask why %%", ""),
        MINE.replace("🙂", ""),
    ],
)
async def test_an_edit_that_loses_any_of_the_users_words_is_held(vault, agent, opened, text):
    write_notes(vault, {ENTRY: MINE})
    agent.on(TASK, {"write": ENTRY, "text": text})
    assert (await run_turn(opened[1], "/journal")).end.outcome == "held"
    assert (vault / ENTRY).read_text() == MINE


async def test_the_time_of_the_last_change_may_be_set(vault, agent, opened):
    write_notes(vault, {ENTRY: MINE.replace("mood:", "updated: 08:15\nmood:")})
    agent.on(TASK, {"write": ENTRY, "text": MINE.replace("mood:", "updated: 23:40\nmood:")})
    assert (await run_turn(opened[1], "/journal")).end.outcome == "completed"


async def test_a_private_entry_and_an_unsure_date_are_refused_at_once(vault, agent, opened):
    write_notes(vault, {ENTRY: "#private"})
    assert "excluded tag" in (await run_turn(opened[1], "/journal")).end.error
    assert "not a date" in (await run_turn(opened[1], "/journal 03/04/27")).end.error
    assert agent.prompts == []


async def test_a_named_day_goes_where_obsidians_daily_notes_are(vault, agent, opened):
    settings = {"folder": "journal", "format": "YYYY/MMM/DD.MM.YY"}
    write_notes(vault, {".obsidian/daily-notes.json": json.dumps(settings)})
    agent.on(TASK, {"write": "journal/2027/Mar/08.03.27.md", "text": "Quiet.\n"})
    assert (await run_turn(opened[1], "/journal 昨天")).end.outcome == "completed"


async def test_the_agents_own_records_count_only_when_switched_on(vault, home, agent, opened):
    def record(name, folder, *messages):
        lines = [
            {"type": role, "cwd": folder, "message": {"content": text}}
            | {"timestamp": datetime.fromisoformat(f"2027-03-09 {at}").astimezone().isoformat()}
            for at, role, text in messages
        ]
        path = f".claude/projects/any/{name}.jsonl"
        past_note(
            home, path, "2027-03-09 23:00", "\n".join(["{half", "[]", *map(json.dumps, lines)])
        )

    workspace, channel = opened
    talk = [
        ("user", "<context>LEAK"),
        ("user", "Fix the parser"),
        ("assistant", "Hm"),
        ("assistant", "Fixed."),
    ]
    record("own", "/code", ("05:00", "user", "LEAK"), *(("10:00", *said) for said in talk))
    record("diary", str(cache_dir() / "vaults/x/diary"), ("11:00", "user", "LEAK"))
    record("ours", str(vault), ("12:00", "user", "LEAK as reference\nPlan Kyoto"))
    past_turn(workspace, "Trip", "2027-03-09 12:00", "Plan Kyoto")
    for is_on in (False, True):
        agent.on(TASK, {"write": ENTRY, "text": "Worked.\n" * (1 + is_on)})
        await workspace.update_settings(JournalSettings, agent_records=is_on)
        await run_turn(channel, "/journal")
        told = "10:00 claude in /code\n> User: Fix the parser\n> Agent: Fixed."
        assert (told in agent.prompts[-1], "LEAK" in agent.prompts[-1]) == (is_on, False)


async def test_the_built_in_agent_declines_at_once(opened):
    _workspace, channel = opened
    channel.configure(agent="builtin")
    turn = await run_turn(channel, "/journal")
    assert ("is not a model" in turn.end.error, turn.steps, turn.answer) == (True, (), "")
