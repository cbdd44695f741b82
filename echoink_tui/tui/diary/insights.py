"""The mood calendar, the streak and the counts."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from echoink_tui.diary.moods import mood_label
from echoink_tui.diary.statistics import Statistics
from echoink_tui.i18n import _, ngettext
from echoink_tui.plaintext import one_line
from echoink_tui.tui.diary.desk import Desk, mood_sign
from echoink_tui.tui.shell.calendars import month_lines
from echoink_tui.tui.shell.dates import months_after
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.segments import Piece, PieceLine, key_piece, piece

_DAY_CELLS = 5
_MONTH_LINES = 8
_BAR = 12
_ROWS = 7


class Insights(Dialog[date]):
    DEFAULT_CSS = """
    Insights {
        Horizontal, Horizontal > Vertical { height: auto; }
        Horizontal > Vertical { width: 39; margin-top: 1; }
        .counts { width: 1fr; margin: 1 0; text-wrap: nowrap; text-overflow: ellipsis; }
        .day { margin: 1 0; color: $text-muted; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "move(-1)"),
        Binding("right", "move(1)"),
        Binding("up", "move(-7)"),
        Binding("down", "move(7)"),
        Binding("pageup", "turn(-1)"),
        Binding("pagedown", "turn(1)"),
        Binding("enter", "choose"),
    ]

    def __init__(self, counts: Statistics, today: date) -> None:
        super().__init__(_("Calendar and statistics"))
        self._counts, self._today, self._day = counts, today, today
        self._month = [PieceLine() for _line in range(_MONTH_LINES)]
        self._about = Static(classes="day")

    def body(self) -> Iterable[Widget]:
        month = Vertical(*self._month, self._about)
        yield Horizontal(month, Static(_bars(self._counts), classes="counts"))
        yield PieceLine(
            key_piece("←↑↓→", _("day")),
            key_piece("pgup pgdn", _("month")),
            key_piece("⏎", _("its entries"), self.action_choose),
            key_piece("esc", _("close"), self.action_cancel),
        )

    def on_mount(self) -> None:
        self.action_move(0)

    def action_move(self, days: int) -> None:
        day = self._day = self._day + timedelta(days=days)
        drawn = month_lines(day, _DAY_CELLS, self._cell, self.action_turn)
        for line in self._month:
            line.show(next(drawn, []))
        counts, written = self._counts, self._counts.by_day.get(day.isoformat(), 0)
        lines = [
            ngettext("{day}: {count} entry", "{day}: {count} entries", written).format(
                day=day, count=written
            ),
            "",
            _("Entries: {count:,}").format(count=counts.entries),
            _("Days written: {count:,}").format(count=len(counts.by_day)),
            _("Days in a row: {now}, at best {best}").format(
                now=counts.streak, best=counts.longest_streak
            ),
        ]
        self._about.update(Content("\n".join(lines)))

    def action_turn(self, months: int) -> None:
        self._day = months_after(self._day, months) if months else self._today
        self.action_move(0)

    def action_choose(self) -> None:
        self.finish(self._day)

    def _cell(self, day: date) -> Piece:
        sign, style = " ", "$foreground 45%"
        if day.isoformat() in self._counts.by_day:
            sign, style = mood_sign(self._counts.calendar.get(day.isoformat(), ""))
        lit = " bold reverse" if day == self._day else ""
        return piece(f" {day.day:2}{sign} ", style + lit, partial(self.finish, day))


async def show_insights(desk: Desk) -> None:
    service = desk.service
    call = replace(desk.filters, action="statistics", since=None, until=None)
    counts = (await service.run(call)).statistics
    assert counts is not None
    if day := await desk.ask(Insights(counts, service.dispatcher.clock().date())):
        desk.filter_by(since=day, until=day)


def _bars(counts: Statistics) -> Content:
    moods = [
        (f"{mood_sign(mood)[0]} {mood_label(mood)}", times, mood_sign(mood)[1])
        for mood, times in counts.by_mood.items()
    ]
    tags = [(f"#{tag}", times, "$text-secondary") for tag, times in counts.by_tag.items()]
    lines = []
    for rows in filter(None, (moods[:_ROWS], tags[:_ROWS])):
        for label, times, style in rows:
            name = Content(one_line(label)).truncate(13, ellipsis=True, pad=True)
            bar = "■" * -(-times * _BAR // rows[0][1])
            lines.append(Content.assemble(name, f"{times:5} ", (bar, style)))
        lines.append(Content())
    return Content("\n").join(lines[:-1])
