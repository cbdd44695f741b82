"""The schedules' lines on Home, their list, and a word when a job has run."""

from functools import partial

from echoink_tui.i18n import N_
from echoink_tui.schedule.wording import report, summary
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home.offers import HomeLine, HomeLines, RefreshHome
from echoink_tui.tui.registry import Action, Done, Registry
from echoink_tui.workspace.wiring.schedule import scheduler


def register(registry: Registry) -> None:
    registry.add(Action("schedule.list", N_("Knowledge"), N_("Schedules"), _list))
    registry.offer(HomeLines(_lines))
    registry.on_start.append(_follow)


def _list(app: EchoInkApp) -> Done:
    from echoink_tui.tui.schedule.listing import list_schedules

    return list_schedules(app)


async def _lines(app: EchoInkApp) -> list[HomeLine]:
    jobs = app.workspace.part(scheduler)
    return [HomeLine(text, _list) for text in summary(await jobs.overview(), jobs.clock())]


def _follow(app: EchoInkApp) -> None:
    jobs = app.workspace.part(scheduler)
    jobs.changed.listen(partial(app.request, RefreshHome()))
    jobs.ran.listen(lambda job, run: app.attempt(app.tell, report(job, run)))
