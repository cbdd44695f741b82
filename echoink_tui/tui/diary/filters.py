"""Choosing which entries the list shows."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any

from echoink_tui.diary.calls import Call
from echoink_tui.diary.moods import mood_label
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.diary.desk import Desk
from echoink_tui.tui.shell.dates import month_of
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.segments import Piece, PieceLine, key_piece, piece

Choice = Item[dict[str, Any]]


class FilterLine(PieceLine):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk

    def lay_out(self, width: int) -> Sequence[Piece]:
        filters = self._desk.filters
        span = dict.fromkeys(str(day) for day in (filters.since, filters.until) if day)
        parts = [
            ("w", "time", _("when"), " – ".join(span)),
            ("m", "mood", _("mood"), mood_label(filters.mood or "")),
            ("t", "tag", _("tag"), " ".join(f"#{tag}" for tag in filters.tags or ())),
            ("f", "template", _("template"), filters.template or ""),
            ("b", "trash", _("trash"), _("trash") if filters.trashed else ""),
        ]
        pieces = []
        for key, name, label, value in parts:
            choose = partial(choose_filter, self._desk, name)
            if value:
                lit = piece(f"{key} {one_line(value)}", "bold $text-accent underline", choose)
                pieces += [lit, piece("  ")]
            else:
                pieces.append(key_piece(key, label, choose))
        return pieces


async def choose_filter(desk: Desk, name: str) -> None:
    if name == "trash":
        return desk.filter_by(trashed=None if desk.filters.trashed else True)
    counts = (await desk.service.run(Call("statistics"))).statistics
    assert counts is not None
    choices: list[Choice]
    if name == "time":
        heading, today = _("When"), desk.service.dispatcher.clock().date()
        choices = [
            Item({"since": None, "until": None}, _("Any time")),
            *_spans(today, counts.by_day),
        ]
    elif name == "mood":
        heading, choices = _("Mood"), [Item({"mood": None}, _("Any mood"))]
        choices += [
            Item({"mood": m}, mood_label(m), aside=str(n)) for m, n in counts.by_mood.items()
        ]
    elif name == "tag":
        heading, choices = _("Tag"), [Item({"tags": None}, _("Any tag"))]
        choices += [Item({"tags": (t,)}, f"#{t}", aside=str(n)) for t, n in counts.by_tag.items()]
    else:
        heading, choices = _("Template"), [Item({"template": None}, _("Any template"))]
        templates = (await desk.service.run(Call("templates"))).templates or ()
        choices += [Item({"template": t.name}, t.title, t.name) for t in templates]
    if chosen := await desk.ask(Picker(heading, choices)):
        desk.filter_by(**chosen)
    return None


def _spans(today: date, by_day: dict[str, int]) -> list[Choice]:
    spans = {
        _("Today"): (today, today),
        _("The last 7 days"): (today - timedelta(days=6), today),
        _("The last 30 days"): (today - timedelta(days=29), today),
    }
    for day in map(date.fromisoformat, reversed(by_day)):
        if str(day.year) not in spans:
            spans[str(day.year)] = (date(day.year, 1, 1), date(day.year, 12, 31))
        spans.setdefault(day.isoformat()[:7], month_of(day))
    return [
        Item({"since": since, "until": until}, label) for label, (since, until) in spans.items()
    ]
