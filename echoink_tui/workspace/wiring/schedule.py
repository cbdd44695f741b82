"""Schedules. The app keeps watch over them; `echoink due` asks once."""

from functools import partial

from echoink_tui.schedule.scheduler import Scheduler
from echoink_tui.schedule.settings import ScheduleSettings
from echoink_tui.workspace.workspace import Workspace


def scheduler(workspace: Workspace) -> Scheduler:
    def is_held(turn: str) -> bool:
        from echoink_tui.knowledge.held import HeldRuns

        return turn in HeldRuns(workspace.home).turns()

    return Scheduler(workspace.harness, workspace.conversations, is_held)


def register(workspace: Workspace) -> None:
    workspace.sections.append(ScheduleSettings)
    workspace.services.append(partial(_keep_watch, workspace))


async def _keep_watch(workspace: Workspace) -> None:
    jobs = workspace.part(scheduler)
    workspace.settings_changed.listen(jobs.follow_settings)
    await jobs.keep_watch()
