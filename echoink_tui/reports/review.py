"""What a weekly review says, before it is laid out as Markdown or HTML."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from echoink_tui.harness.recurrence import WEEKDAY_NAMES
from echoink_tui.i18n import _
from echoink_tui.reports.days import Period

MOST_ROWS = 8


@dataclass(frozen=True)
class Figure:
    label: str
    value: int
    before: int | None = None
    """On the same days of the week before, where that is known."""

    @property
    def change(self) -> str:
        if self.before is None:
            return ""
        return (
            f"{self.value - self.before:+,}".replace("-", "−")
            if self.value != self.before
            else "±0"
        )


@dataclass(frozen=True)
class Chart:
    title: str
    rows: tuple[tuple[str, int], ...]
    is_timeline: bool = False
    """Drawn as columns, in order; any other is a ranking, drawn as bars."""

    @property
    def peak(self) -> int:
        return max((value for _label, value in self.rows), default=0)


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int, ...], ...]


@dataclass(frozen=True)
class Review:
    kind: str
    """`knowledge-base` or `agent-chat`, as in the file's name."""
    title: str
    period: Period
    verdict: str
    figures: tuple[Figure, ...]
    charts: tuple[Chart, ...]
    tables: tuple[Table, ...]
    to_do: tuple[str, ...]
    """Only what the figures show to be open."""
    suffix: str = ""
    """Sets its files apart from others of that name which are not ours."""

    @property
    def name(self) -> str:
        return f"{self.kind}-review-{self.period.first}-to-{self.period.last}{self.suffix}"

    @property
    def dates(self) -> str:
        return _("{first} to {last}").format(first=self.period.first, last=self.period.last)


def ranking(title: str, counts: Mapping[str, int]) -> Chart:
    """The largest few; the rest are summed, so that the rows add up to the total."""
    rows = [row for row in Counter(counts).most_common() if row[1]]
    if len(rows) > MOST_ROWS:
        rows[MOST_ROWS - 1 :] = [
            (_("Others"), sum(value for _label, value in rows[MOST_ROWS - 1 :]))
        ]
    return Chart(title, tuple(rows))


def by_day(title: str, period: Period, moments: Iterable[float]) -> Chart:
    counts = Counter(map(date.fromtimestamp, moments))
    return Chart(title, tuple((day_label(day), counts[day]) for day in period.days), True)


def day_label(day: date) -> str:
    return _("{weekday} {day}").format(weekday=_(WEEKDAY_NAMES[day.weekday()]), day=day.day)
