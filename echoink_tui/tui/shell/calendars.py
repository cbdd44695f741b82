"""A month's calendar and a year's heatmap of checks, as lines of pieces."""

import calendar
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from itertools import groupby

from rich.cells import cell_len, set_cell_size

from echoink_tui.i18n import _
from echoink_tui.tui.registry import Done
from echoink_tui.tui.shell.arranging import RULE, heading
from echoink_tui.tui.shell.dates import month_name, weekday_names
from echoink_tui.tui.shell.segments import Piece, piece

_MARKS = {True: ("■", "$text-success"), False: ("✗", "$text-error"), None: ("·", "$text-muted")}
_LABEL = 3


def month_lines(
    month: date, day_cells: int, draw_day: Callable[[date], Piece], turn: Callable[[int], Done]
) -> Iterator[list[Piece]]:
    """`turn` gets -1 or 1 for the month before or after, and 0 for today's."""
    title = _("{month} {year}").format(month=month_name(month.month), year=month.year)
    turns = [("‹ ", -1), (_("today"), 0), (" ›", 1)]
    buttons = (piece(text, "$text-primary", partial(turn, by)) for text, by in turns)
    yield heading(title, 7 * day_cells, *buttons)
    names = (set_cell_size(f" {name}", day_cells) for name in weekday_names())
    yield [piece("".join(names), "$text-muted")]
    blank = piece(" " * day_cells)
    for week in calendar.Calendar().monthdatescalendar(month.year, month.month):
        yield [draw_day(day) if day.month == month.month else blank for day in week]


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
        if sunday.day <= 7 and cell_len(text) + gap <= column:
            text += " " * (column - cell_len(text)) + month_name(sunday.month)
    return text
