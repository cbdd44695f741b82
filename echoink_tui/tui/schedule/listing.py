"""Each job with its next and last run, and what can be done about it."""

from collections.abc import Callable
from functools import partial

from echoink_tui.i18n import _
from echoink_tui.schedule.jobs import Job
from echoink_tui.schedule.scheduler import CHANNEL, JobStatus
from echoink_tui.schedule.settings import ScheduleSettings
from echoink_tui.schedule.wording import last_label, next_label
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import OpenConversation
from echoink_tui.tui.registry import Done
from echoink_tui.tui.shell.dialog import AskLine
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.retrying import until_accepted
from echoink_tui.workspace.wiring.schedule import scheduler


async def list_schedules(app: EchoInkApp) -> None:
    jobs = app.workspace.part(scheduler)
    now = jobs.clock()
    items = [
        Item(status, _(status.job.title), last_label(status, now), next_label(status, now))
        for status in await jobs.overview()
    ]
    if status := await app.ask(Picker(_("Schedules"), items)):
        choices = _choices(app, status, jobs.settings)
        if chosen := await app.ask(Picker(_(status.job.title), choices)):
            app.attempt(chosen)


def _choices(
    app: EchoInkApp, status: JobStatus, settings: ScheduleSettings
) -> list[Item[Callable[[], Done]]]:
    job, run, is_on = status.job, status.last_run, status.next_run is not None
    at = getattr(settings, job.time_setting)
    switch = partial(_change, app, **{job.name: not is_on})
    choices: list[Item[Callable[[], Done]]] = [
        Item(switch, _("Switch off") if is_on else _("Switch on for this vault")),
        Item(partial(_ask_time, app, job, at), _("Change the time"), aside=at),
    ]
    if run and run.turn:
        show = partial(app.request, OpenConversation(CHANNEL, run.turn))
        choices.insert(0, Item(show, _("Show the last run"), run.error))
    return choices


async def _ask_time(app: EchoInkApp, job: Job, current: str) -> None:
    hint = _("On Sundays, for both reviews.") if job.is_weekly else _("Every day.")

    async def keep(typed: str) -> None:
        await _change(app, **{job.time_setting: typed.strip()})

    await until_accepted(app.ask, partial(AskLine, _("Time"), hint=hint), current, keep)


async def _change(app: EchoInkApp, **values: object) -> None:
    await app.workspace.update_settings(ScheduleSettings, for_vault=True, **values)
    await list_schedules(app)
