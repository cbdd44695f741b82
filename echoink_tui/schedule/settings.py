"""Which jobs are scheduled, and when."""

from dataclasses import dataclass

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.recurrence import parse_when
from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting


@dataclass(frozen=True)
class ScheduleSettings(Section):
    key = "schedule"
    title = N_("Schedules")

    maintenance: bool = setting(False, N_("Run /maintain every day."))
    maintenance_at: str = setting("09:00", N_("The time of the daily maintenance."))
    knowledge_review: bool = setting(False, N_("Write the Knowledge review every Sunday."))
    chat_review: bool = setting(False, N_("Write the chat review every Sunday."))
    review_at: str = setting("21:00", N_("The time of the Sunday reviews."))

    def __post_init__(self) -> None:
        try:
            parse_when(self.maintenance_at)
            parse_when(self.review_at)
        except EchoInkError as error:
            raise ValueError(str(error).rstrip(".")) from None  # which pydantic reports
