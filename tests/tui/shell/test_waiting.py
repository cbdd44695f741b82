import anyio
import pytest

from echoink_tui.tui.shell.refresher import Refresher
from echoink_tui.tui.shell.waiting import Waiting, wait_in_view
from tests.support.app import running_app, see
from tests.support.keyboard import see_no
from tests.support.turns import until

pytestmark = pytest.mark.anyio


async def test_a_wait_shows_its_time_and_stays_until_the_work_is_done(vault):
    done = anyio.Event()
    async with running_app(vault) as (app, pilot):
        app.attempt(wait_in_view, app, Waiting("Sealing", "Every entry."), done.wait())
        await see(app, "Every entry.")
        await pilot.press("escape")
        await see(app, " s ─╯")
        done.set()
        await see_no(app, "Every entry.")


async def test_changes_during_a_read_cost_one_more_read_and_a_failure_ends_none(vault):
    reads, may_end = [], anyio.Event()

    async def read():
        reads.append(len(reads))
        await may_end.wait()
        if len(reads) == 2:
            raise OSError("Unplugged")

    async with running_app(vault) as (app, _pilot):
        refresher = Refresher(app, read)
        refresher.catch_up()
        await until(lambda: reads)
        for _change in range(5):
            refresher.outdate()
        may_end.set()
        await until(lambda: app._notifications)
        assert reads == [0, 1]
        refresher.outdate()
        await until(lambda: reads == [0, 1, 2])
