import pytest

from echoink_tui.reports.activity import REVIEWS
from echoink_tui.workspace.wiring.schedule import scheduler
from tests.reports.support import set_clock
from tests.support.app import WIDE, running_app, see, send
from tests.support.clock import Clock
from tests.support.picking import pick
from tests.support.pointing import click_on
from tests.support.turns import until

pytestmark = pytest.mark.anyio


async def test_a_review_is_scheduled_runs_and_shows_on_home(vault):
    (vault / "Note.md").write_text("Text.")
    async with running_app(vault, size=WIDE) as (app, pilot):
        jobs = app.workspace.part(scheduler)
        jobs.clock = Clock("2027-03-10 12:00")
        set_clock(app.workspace, "2027-03-14 21:00")
        await pilot.press("ctrl+p")
        await pick(pilot, "", "schedules")
        await pick(pilot, "not run yet", "chat")
        await pick(pilot, "Switch on", "switch")
        await see(app, "next Sun 21:00")
        await pilot.press("escape", "alt+h")
        await see(app, "Next Sun 21:00: Chat review")
        assert not (vault / REVIEWS).exists()
        jobs.clock.set("2027-03-14 21:00")
        await jobs.run_due()
        await see(app, "Done today 21:00: Chat review")
        await click_on(pilot, "Done today")
        await pick(pilot, "last today 21:00: done", "chat")
        await pick(pilot, "Show the last run", "last")
        await see(app, "There were no conversations")


async def test_a_review_opens_in_the_reader_and_its_dashboard_in_a_browser(vault, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":none")
    monkeypatch.setattr("click.launch", (launched := []).append)
    async with running_app(vault, size=WIDE) as (app, pilot):
        set_clock(app.workspace, "2027-03-10 12:00")
        await send(pilot, "/week")
        await see(app, "Read the review")
        await click_on(pilot, "Dashboard")
        await until(lambda: launched)
        await pilot.press("ctrl+p")
        await pick(pilot, "", "weekly reviews")
        await pick(pilot, "2027-03-01 – 2027-03-07", "2027")
        await pick(pilot, "Read it here", "read")
        await see(app, "Sources waiting")
    name = "knowledge-base-review-2027-03-01-to-2027-03-07.html"
    assert launched == [(vault / REVIEWS / name).as_uri()]
