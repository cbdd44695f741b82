import sqlite3
from contextlib import asynccontextmanager, closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import anyio
import pytest

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.commands import SlashCommand
from echoink_tui.schedule.settings import ScheduleSettings
from echoink_tui.schedule.slots import Run, Slots
from echoink_tui.schedule.wording import last_label, next_label, summary
from echoink_tui.store.home import find_home
from echoink_tui.store.settings import Settings, SettingsError
from echoink_tui.workspace.wiring.schedule import scheduler
from echoink_tui.workspace.workspace import open_workspace
from tests.knowledge.support import DIGEST, make_wiki, page, write
from tests.support.cli import echoink_json
from tests.support.clock import Clock
from tests.support.turns import until

pytestmark = pytest.mark.anyio


def switch_on(vault, **values):
    Settings(vault).update(ScheduleSettings, **values)


@asynccontextmanager
async def scheduling(vault, clock, ran, work=None):
    """The jobs go through the real queue, to commands that note when they ran."""

    async def note(run, _text):
        assert (run.conversation.id, run.attended) == ("knowledge", False)
        ran.append(f"{clock():%a %H:%M} {run.request.text}")
        if work:
            await work(run)

    async with open_workspace(vault) as workspace:
        workspace.harness.attended = True
        for name in ("maintain", "week"):
            workspace.harness.commands.add(SlashCommand(name, "", note))
        jobs = workspace.part(scheduler)
        jobs.clock = clock
        yield workspace, jobs


async def let_pass(jobs, hours, step=1):
    for _step in range(hours // step):
        jobs.clock.advance(hours=step)
        await jobs.run_due()


async def test_everything_is_off_by_default(vault):
    async with scheduling(vault, Clock(), ran := []) as (_workspace, jobs):
        await let_pass(jobs, 8 * 24, step=12)
        assert (ran, [status.next_run for status in await jobs.overview()]) == ([], [None] * 3)


async def test_jobs_switched_on_in_the_app_wait_for_their_times(vault):
    async with scheduling(vault, Clock("2027-03-13 12:00"), ran := []) as (workspace, jobs):
        await jobs.run_due()
        on = dict.fromkeys(["maintenance", "knowledge_review", "chat_review"], True)
        await workspace.update_settings(ScheduleSettings, **on)
        await let_pass(jobs, 48)
    assert ran == [
        "Sun 09:00 /maintain",
        "Sun 21:00 /week 2027-03-14",
        "Sun 21:00 /week agent 2027-03-14",
        "Mon 09:00 /maintain",
    ]


async def test_weeks_away_or_asleep_are_caught_up_once(vault):
    switch_on(vault, maintenance=True, chat_review=True)
    clock, ran = Clock("2027-03-10 12:00"), []
    for _start in range(2):
        async with scheduling(vault, clock, ran) as (_workspace, jobs):
            await jobs.run_due()
    assert ran == ["Wed 12:00 /maintain", "Wed 12:00 /week agent 2027-03-07"]
    async with scheduling(vault, clock, ran := []) as (_workspace, jobs):
        clock.advance(days=22)
        await let_pass(jobs, 3)
    assert ran == ["Thu 13:00 /maintain", "Thu 13:00 /week agent 2027-03-28"]


@pytest.mark.parametrize(
    ("start", "at", "expected"),
    [
        ("2027-03-13 12:00Z", "02:30", ["Sat 07:00", "Sun 03:00", "Mon 02:30"]),
        ("2027-11-06 12:00Z", "01:30", ["Sat 08:00", "Sun 01:30", "Mon 01:30"]),
    ],
)
async def test_a_time_that_daylight_saving_skips_or_repeats_runs_once(vault, start, at, expected):
    switch_on(vault, maintenance=True, maintenance_at=at)
    async with scheduling(vault, clock := Clock(), ran := []) as (_workspace, jobs):
        for step in range(96):
            moment = datetime.fromisoformat(start) + timedelta(minutes=30 * step)
            clock.now = moment.astimezone(ZoneInfo("America/New_York"))
            await jobs.run_due()
    assert [line[:9] for line in ran] == expected


async def test_flying_west_a_clock_set_back_and_a_new_time_repeat_nothing(vault):
    switch_on(vault, maintenance=True)
    async with scheduling(vault, clock := Clock("2027-03-10 09:00"), ran := []) as (space, jobs):
        await jobs.run_due()
        clock.now = clock.now.astimezone(ZoneInfo("America/Los_Angeles"))
        await let_pass(jobs, 18)
        clock.advance(hours=-30)
        await let_pass(jobs, 30)
        await space.update_settings(ScheduleSettings, maintenance_at="1pm")
        await let_pass(jobs, 27)
    assert ran == ["Wed 09:00 /maintain", "Thu 13:00 /maintain"]


async def test_a_clock_that_was_far_ahead_blocks_nothing_once_it_is_right(vault):
    switch_on(vault, maintenance=True)
    async with scheduling(vault, clock := Clock("2031-01-01 10:00"), ran := []) as (_space, jobs):
        await jobs.run_due()
        clock.set("2027-03-11 10:00")
        await jobs.run_due()
    assert ran == ["Wed 10:00 /maintain", "Thu 10:00 /maintain"]


async def test_a_job_waits_behind_the_users_turn(vault):
    switch_on(vault, maintenance=True)
    finish = anyio.Event()
    async with scheduling(vault, Clock(), ran := []) as (workspace, jobs):
        workspace.harness.commands.add(SlashCommand("slow", "", lambda *_call: finish.wait()))
        channel = await workspace.conversations.channel("knowledge")
        channel.submit(channel.request("/slow"))
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(jobs.run_due)
            await until(lambda: channel.run)
            finish.set()
        assert [turn.request.text for turn in channel.turns] == ["/slow", "/maintain"]
    assert len(ran) == 1


async def test_a_failure_is_one_attempt_and_is_shown(vault):
    async def fail(_run):
        raise EchoInkError("No quota.", "Wait.")

    switch_on(vault, maintenance=True)
    async with scheduling(vault, clock := Clock(), ran := [], fail) as (_workspace, jobs):
        await let_pass(jobs, 2)
        status = (await jobs.overview())[0]
    assert (len(ran), status.last_run.error) == (1, "No quota. Wait.")
    assert next_label(status, clock()) == "next tomorrow 09:00"
    assert last_label(status, clock()) == "last today 22:00: failed"


async def test_a_run_that_a_crash_cut_off_is_not_sent_again(vault):
    switch_on(vault, maintenance=True)
    Slots(find_home(vault)).take("maintenance", date(2027, 3, 10), 0)
    async with scheduling(vault, Clock(), ran := []) as (_workspace, jobs):
        await jobs.run_due()
        assert (ran, (await jobs.overview())[0].last_run.outcome) == ([], "failed")


async def test_real_maintenance_that_is_held_shows_so_until_it_is_reviewed(vault, agent):
    switch_on(make_wiki(vault), maintenance=True)
    agent.on(DIGEST, write("wiki/Tea.md", page("A sentence that the source never had in it")))
    async with open_workspace(vault, agent_command=agent.command) as workspace:
        (await workspace.conversations.channel("knowledge")).configure(agent="custom")
        jobs = workspace.part(scheduler)
        jobs.clock = Clock()
        await jobs.run_due()
        coming = "Next tomorrow 09:00: Maintenance"
        assert summary(await jobs.overview(), jobs.clock()) == [
            coming,
            "Held today 21:00: Maintenance",
        ]
        echoink_json("discard", "--vault", vault)
        assert (
            summary(await jobs.overview(), jobs.clock())[1] == "Reviewed today 21:00: Maintenance"
        )


def test_a_bad_time_is_refused_with_its_cause(vault):
    with pytest.raises(SettingsError, match="“25:00” is not a time"):
        switch_on(vault, review_at="25:00")


def test_stored_slots_open(vault):
    home = find_home(vault)
    with closing(sqlite3.connect(home.data / "schedule.sqlite")) as database:
        database.executescript((Path(__file__).parents[1] / "formats/schedule.sql").read_text())
    at = datetime(2027, 3, 10, 9, tzinfo=UTC).timestamp()
    assert Slots(home).last_run("maintenance") == Run(at, "held", "7", "")
    assert Slots(home).is_taken("maintenance", date(2027, 3, 10))
