"""A job's state in words."""

from collections.abc import Sequence
from datetime import datetime

from echoink_tui.harness.recurrence import WEEKDAY_NAMES
from echoink_tui.i18n import N_, _
from echoink_tui.schedule.jobs import Job
from echoink_tui.schedule.scheduler import JobStatus
from echoink_tui.schedule.slots import Run

_OUTCOMES = {
    "completed": N_("done"),
    "failed": N_("failed"),
    "cancelled": N_("stopped"),
    "held": N_("held"),
    "reviewed": N_("reviewed"),
    "running": N_("running"),
    "busy": N_("put off"),
}


def next_label(status: JobStatus, now: datetime) -> str:
    if status.next_run is None:
        return _("off")
    if status.next_run <= now.replace(tzinfo=None):
        return _("due now")
    return _("next {time}").format(time=_moment(status.next_run, now))


def last_label(status: JobStatus, now: datetime) -> str:
    if (run := status.last_run) is None:
        return _("not run yet")
    return _("last {time}: {outcome}").format(
        time=_when(run, now), outcome=_(_OUTCOMES[run.outcome])
    )


def report(job: Job, run: Run) -> str:
    return _("{job}: {outcome}").format(job=_(job.title), outcome=_(_OUTCOMES[run.outcome]))


def summary(statuses: Sequence[JobStatus], now: datetime) -> list[str]:
    """For Home: the next run, the last one, and any other last run that wants attention."""
    on = [status for status in statuses if status.next_run]
    lines = []
    if on:
        soonest = min(on, key=lambda status: status.next_run or now)
        lines.append((next_label(soonest, now), soonest.job))
    runs = [(status.last_run, status.job) for status in on if status.last_run]
    runs.sort(key=lambda pair: pair[0].at, reverse=True)
    for run, job in runs[:1] + [pair for pair in runs[1:] if pair[0].outcome in ("failed", "held")]:
        label = _("{outcome} {time}").format(
            outcome=_(_OUTCOMES[run.outcome]), time=_when(run, now)
        )
        lines.append((label, job))
    return [f"{label[:1].upper()}{label[1:]}: {_(job.title)}" for label, job in lines]


def _when(run: Run, now: datetime) -> str:
    return _moment(datetime.fromtimestamp(run.at, now.tzinfo), now)


def _moment(moment: datetime, now: datetime) -> str:
    days = (moment.date() - now.date()).days
    named = {-1: _("yesterday"), 0: _("today"), 1: _("tomorrow")}
    day = _(WEEKDAY_NAMES[moment.weekday()]) if abs(days) < 7 else f"{moment:%Y-%m-%d}"
    return f"{named.get(days, day)} {moment:%H:%M}"
