"""`echoink due`: run the scheduled jobs whose time has come, for cron."""

import sys
from pathlib import Path

import click

from echoink_tui.cli.common import (
    json_option,
    print_json,
    print_progress,
    print_result,
    vault_option,
)
from echoink_tui.i18n import _


@click.command("due", help=_("Run the scheduled jobs that are due. Prints nothing if none is."))
@vault_option
@json_option
def command(vault: Path, as_json: bool) -> None:
    if _is_any_due(vault):
        import anyio

        sys.exit(anyio.run(_run_due, vault, as_json))
    if as_json:
        print_json({"jobs": []})


def _is_any_due(vault: Path) -> bool:
    """Cron asks all day long, so the answer no costs no workspace."""
    from echoink_tui.harness.recurrence import local_now
    from echoink_tui.schedule.jobs import JOBS
    from echoink_tui.schedule.settings import ScheduleSettings
    from echoink_tui.schedule.slots import Slots
    from echoink_tui.store.home import find_home
    from echoink_tui.store.settings import Settings

    home = find_home(vault)
    settings = Settings(home.root).get(ScheduleSettings)
    return any(job.is_due(settings, Slots(home), local_now()) for job in JOBS)


async def _run_due(vault: Path, as_json: bool) -> int:
    from echoink_tui.cli.turns import EXIT_CODES, stop_on_signal
    from echoink_tui.schedule.scheduler import CHANNEL
    from echoink_tui.schedule.wording import report
    from echoink_tui.workspace.wiring.schedule import scheduler
    from echoink_tui.workspace.workspace import open_workspace

    async with open_workspace(vault) as workspace:
        workspace.background.problems.listen(lambda problem: print_progress(str(problem)))
        channel = await workspace.conversations.channel(CHANNEL)
        workspace.background.start(stop_on_signal, channel)
        runs = await workspace.part(scheduler).run_due()
    for job, run in runs:
        if not as_json:
            print_result(report(job, run))
        if run.error:
            print_progress(run.error)
    if as_json:
        listed = [
            {"name": job.name, "outcome": run.outcome, "turn": run.turn or None}
            | {"error": run.error or None}
            for job, run in runs
        ]
        print_json({"jobs": listed})
    outcomes = {run.outcome for _job, run in runs}
    return next((EXIT_CODES[o] for o in ("cancelled", "failed", "held") if o in outcomes), 0)
