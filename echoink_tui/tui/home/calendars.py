"""The month's calendar and the year's heatmap of checks, as lines for a board."""

import calendar
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from itertools import groupby

from rich.cells import cell_len

from echoink_tui.i18n import _
from echoink_tui.tui.home.arranging import RULE, heading
from echoink_tui.tui.home.wording import month_name, weekday_names
from echoink_tui.tui.registry import Done
from echoink_tui.tui.shell.segments import Piece, piece

MONTH_WIDTH = 28

_SHADES = ((6, "bold on $success 50%"), (3, "bold on $success 32%"), (1, "on $success 16%"))
_TODAY = "bold $background on $primary"
_MARKS = {True: ("■", "$text-success"), False: ("✗", "$text-error"), None: ("·", "$text-muted")}
_LABEL = 3


def month_lines(
    month: date,
    today: date,
    busy: Counter[date],
    chosen: date | None,
    turn: Callable[[int], Done],
    choose: Callable[[date], Done],
) -> Iterator[list[Piece]]:
    title = _("{month} {year}").format(month=month_name(month.month), year=month.year)
    turns = [("‹ ", -1), (_("today"), 0), (" ›", 1)]
    buttons = (piece(text, "$text-primary", partial(turn, by)) for text, by in turns)
    yield heading(title, MONTH_WIDTH, *buttons)
    yield [piece("".join(f" {name} " for name in weekday_names()), "$text-muted")]
    for week in calendar.Calendar().monthdatescalendar(month.year, month.month):
        line = []
        for day in week:
            shade = next((style for least, style in _SHADES if busy[day] >= least), "$text-muted")
            style = _TODAY if day == today else shade
            text = f"[{day.day:2}]" if day == chosen else f" {day.day:2} "
            shown = day.month == month.month
            line.append(piece(text, style, partial(choose, day)) if shown else piece("    "))
        yield line


def year_lines(
    year: int, today: date, outcomes: dict[date, bool], width: int, choose: Callable[[date], Done]
) -> Iterator[list[Piece]]:
    """A column a week. Where the year does not fit, it is drawn in two halves."""

    def look(day: date) -> tuple[str, str, date | None]:
        if day.year != year:
            return " ", "", None
        mark, style = _MARKS[outcomes.get(day)]
        return mark, RULE if day > today else style, day if day in outcomes else None

    first = date(year, 1, 1)
    mondays = [first + timedelta(7 * week - first.weekday()) for week in range(54)]
    mondays = [monday for monday in mondays if monday.year <= year]
    size = len(mondays) if width >= len(mondays) + _LABEL else -(-len(mondays) // 2)
    for start in range(0, len(mondays), size):
        weeks = mondays[start : start + size]
        yield [piece(_month_labels(weeks), "$text-muted")]
        for weekday, name in enumerate(weekday_names()):
            line = [piece(" " * _LABEL if weekday % 2 else f"{name} ", "$text-muted")]
            days = (monday + timedelta(weekday) for monday in weeks)
            for (mark, style, checked), run in groupby(days, look):
                stop = partial(choose, checked) if checked else None
                line.append(piece(mark * len(list(run)), style, stop))
            yield line


def _month_labels(mondays: list[date]) -> str:
    text = ""
    for column, monday in enumerate(mondays[:-1], _LABEL):
        sunday = monday + timedelta(6)
        gap = 1 if text.isascii() else 0  # "10月11月" needs none, and has no room for one
        if (sunday.day <= 7 or not text) and cell_len(text) + gap <= column:
            text += " " * (column - cell_len(text)) + month_name(sunday.month)
    return text
