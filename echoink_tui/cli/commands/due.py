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
    import anyio

    sys.exit(anyio.run(_run_due, vault, as_json))


async def _run_due(vault: Path, as_json: bool) -> int:
    from echoink_tui.cli.turns import EXIT_CODES, stop_on_signal
    from echoink_tui.schedule.jobs import JOBS
    from echoink_tui.schedule.scheduler import CHANNEL
    from echoink_tui.schedule.wording import report
    from echoink_tui.workspace.wiring.schedule import scheduler
    from echoink_tui.workspace.workspace import open_workspace

    runs = []
    async with open_workspace(vault, load_features=False) as workspace:
        jobs = workspace.part(scheduler)
        if any([await jobs.is_due(job) for job in JOBS]):
            await workspace.load_features()
            workspace.background.problems.listen(lambda problem: print_progress(str(problem)))
            channel = await workspace.conversations.channel(CHANNEL)
            workspace.background.start(stop_on_signal, channel)
            runs = await jobs.run_due()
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
