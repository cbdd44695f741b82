"""Which day or week a request means."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _

DAY = timedelta(days=1)
DAY_BREAK = time(6)
"""What happens before this belongs to the working day before."""

_FULL = re.compile(r"(?<!\d)(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)\s*[日号]?")
_THIS_YEAR = re.compile(r"(?<!\d)(\d\d?)\s*月\s*(\d\d?)\s*[日号]")
_AMBIGUOUS = re.compile(r"\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}\b")
_RELATIVE = {
    r"(?:the )?day before yesterday\b|前天": -2,
    r"yesterday\b|昨天|昨日": -1,
    r"today\b|今天|今日": 0,
    r"tomorrow\b|明天": 1,
}


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    begins: time = time(0)

    @property
    def days(self) -> list[date]:
        return [self.first + n * DAY for n in range((self.last - self.first).days + 1)]

    @property
    def start(self) -> float:
        return datetime.combine(self.first, self.begins).timestamp()

    @property
    def end(self) -> float:
        return datetime.combine(self.last + DAY, self.begins).timestamp()

    @property
    def week_before(self) -> "Period":
        return Period(self.first - 7 * DAY, self.last - 7 * DAY)


def working_day(now: datetime) -> date:
    return now.date() - DAY if now.time() < DAY_BREAK else now.date()


def named_day(request: str, today: date) -> date | None:
    """The day that a request opens with.

    A day further on is part of what the user wants written: "call Ann tomorrow" is for today.
    """
    text = unicodedata.normalize("NFKC", request).strip().lower()
    text = re.sub(r"^(?:for|on|of)\s+|^(?:请|帮我|补写|补|写|一下|\s)+", "", text)
    for words, offset in _RELATIVE.items():
        if re.match(words, text):
            return today + offset * DAY
    try:
        if match := _FULL.match(text):
            return _plausible(date(*map(int, match.groups())))
        if match := _THIS_YEAR.match(text):
            month, day = map(int, match.groups())
            # In January, "12月30日" is the one just gone.
            return date(today.year - (month - today.month > 6), month, day)
        if _AMBIGUOUS.match(text):
            raise ValueError(text)
    except ValueError:
        raise EchoInkError(
            _("“{text}” is not a date that I can be sure of.").format(text=text.split()[0][:40]),
            _("Write it year first, like {example}.").format(example=today),
        ) from None
    return None


def week_of(day: date, today: date) -> Period:
    """From Monday to Sunday, or to today while the week lasts."""
    monday = day - day.weekday() * DAY
    if monday > today:
        raise EchoInkError(_("That week has not begun."), _("Name today or an earlier day."))
    return Period(monday, min(monday + 6 * DAY, today))


def _plausible(day: date) -> date:
    if not 1971 <= day.year < 3000:
        raise ValueError(day)
    return day
