"""The jobs that can be scheduled. Each is a slash command of the Knowledge channel."""

from dataclasses import dataclass
from datetime import date, datetime

from echoink_tui.harness.recurrence import EVERY_DAY, Recurrence, parse_when
from echoink_tui.i18n import N_
from echoink_tui.schedule.settings import ScheduleSettings
from echoink_tui.schedule.slots import Slots

_SUNDAY = (6,)


@dataclass(frozen=True)
class Job:
    name: str
    """Also the name of its switch in the settings."""
    title: str
    command: str
    time_setting: str
    is_weekly: bool

    def is_on(self, settings: ScheduleSettings) -> bool:
        return bool(getattr(settings, self.name))

    def recurrence(self, settings: ScheduleSettings) -> Recurrence:
        at = parse_when(getattr(settings, self.time_setting))[1]
        return Recurrence(at, _SUNDAY if self.is_weekly else EVERY_DAY)

    def slot(self, settings: ScheduleSettings, now: datetime) -> date:
        """The latest that has come."""
        return self.recurrence(settings).latest(now).date()

    def is_due(self, settings: ScheduleSettings, slots: Slots, now: datetime) -> bool:
        """It blocks."""
        return self.is_on(settings) and not slots.is_taken(self.name, self.slot(settings, now))

    def request_text(self, slot: date) -> str:
        """A review names its week, so one that is caught up later still covers that week."""
        return f"{self.command} {slot}" if self.is_weekly else self.command


JOBS = (
    Job("maintenance", N_("Maintenance"), "/maintain", "maintenance_at", False),
    Job("knowledge_review", N_("Knowledge review"), "/week", "review_at", True),
    Job("chat_review", N_("Chat review"), "/week agent", "review_at", True),
)
