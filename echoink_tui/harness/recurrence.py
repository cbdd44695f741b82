"""Times that come round again. They are naive, as on the wall clock.

So 09:00 stays 09:00 in every time zone, a time that daylight saving skips has passed once the
clock has jumped, and one that it repeats is still a single slot.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.system import reread_time_zone

EVERY_DAY = range(7)
WEEKDAY_NAMES = (N_("Mon"), N_("Tue"), N_("Wed"), N_("Thu"), N_("Fri"), N_("Sat"), N_("Sun"))
_WHEN = re.compile(
    r"(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)[ t]+)?(\d\d?)(?:[:.](\d\d)(?::\d\d)?)? ?(?:([ap])m)?"
)


def parse_when(typed: str) -> tuple[date | None, time]:
    """A time of day as people type it, with or without a date before it."""
    try:
        if not (match := _WHEN.fullmatch(unicodedata.normalize("NFKC", typed).strip().lower())):
            raise ValueError(typed)
        year, month, day, hour, minute, half = match.groups()
        hours = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
        on = date(int(year), int(month), int(day)) if year else None
        return on, time(hours, int(minute or 0))
    except ValueError:
        raise EchoInkError(
            _("“{text}” is not a time.").format(text=typed[:40]), _("Write it like 21:30.")
        ) from None


def local_now() -> datetime:
    """Follows the system to another time zone, which a long-running process would not."""
    reread_time_zone()
    return datetime.now().astimezone()


@dataclass(frozen=True)
class Recurrence:
    at: time
    weekdays: Collection[int] = EVERY_DAY
    """Monday is 0."""

    def latest(self, now: datetime) -> datetime:
        """The last slot that has come."""
        wall = now.replace(tzinfo=None)
        return max(slot for slot in self._around(wall) if slot <= wall)

    def following(self, now: datetime) -> datetime:
        wall = now.replace(tzinfo=None)
        return min(slot for slot in self._around(wall) if slot > wall)

    def _around(self, wall: datetime) -> list[datetime]:
        days = (wall.date() + timedelta(days=offset) for offset in range(-7, 8))
        at = self.at.replace(tzinfo=None)
        return [datetime.combine(day, at) for day in days if day.weekday() in self.weekdays]
