"""Dates and ages in few cells."""

import time
from calendar import monthrange
from datetime import date

from echoink_tui.i18n import _

_MINUTE, _HOUR, _DAY = 60, 3600, 86400


def month_name(month: int) -> str:
    return _("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec").split()[month - 1]


def weekday_names() -> list[str]:
    """From Monday, two cells each."""
    return _("Mo Tu We Th Fr Sa Su").split()


def month_of(day: date) -> tuple[date, date]:
    """Its first and last day."""
    return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])


def months_after(day: date, months: int) -> date:
    """The first day of that month."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def age(then: float, now: float | None = None) -> str:
    seconds = (now or time.time()) - then
    if seconds < _MINUTE:
        return _("now")
    if seconds < _HOUR:
        return _("{count} min").format(count=int(seconds // _MINUTE))
    if seconds < _DAY:
        return _("{count} h").format(count=int(seconds // _HOUR))
    if seconds < 61 * _DAY:
        return _("{count} d").format(count=int(seconds // _DAY))
    if seconds < 730 * _DAY:
        return _("{count} mo").format(count=int(seconds // (30.44 * _DAY)))
    return _("{count} y").format(count=int(seconds // (365 * _DAY)))
