"""The left side of Home: counts, health, calendar, heatmap and activity."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.plaintext import one_line
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home import lists
from echoink_tui.tui.home.offers import HomeLine
from echoink_tui.tui.home.wording import check_text
from echoink_tui.tui.intents import OpenNote
from echoink_tui.tui.registry import Done
from echoink_tui.tui.shell import calendars
from echoink_tui.tui.shell.arranging import RULE, Line, beside, heading, spread
from echoink_tui.tui.shell.dates import age
from echoink_tui.tui.shell.segments import Piece, piece, width_of
from echoink_tui.vault.activity import Activity, Edit
from echoink_tui.vault.cards import CardQuery, Group
from echoink_tui.vault.health import Health, Part
from echoink_tui.vault.history import heatmap, streak
from echoink_tui.vault.names import name_of

_GRADES = {
    "healthy": (N_("healthy"), "$text-success"),
    "at_risk": (N_("at risk"), "$text-warning"),
    "bad": (N_("bad"), "$text-error"),
}
_WIDE = 56
_DAY_CELLS = 4
_SHADES = ((6, "bold on $success 50%"), (3, "bold on $success 32%"), (1, "on $success 16%"))
_TODAY = "bold $background on $primary"


def verdict_piece(app: EchoInkApp, health: Health) -> Piece:
    grade, colour = _GRADES[health.grade]
    everything = partial(lists.show_findings, app, health.headline, health.findings)
    return piece(f"{health.score} · {_(grade)}", f"bold {colour}", everything)


def reason_line(app: EchoInkApp, part: Part, width: int) -> Line:
    show = partial(lists.show_findings, app, part.label, part.findings)
    points = f"−{part.points}" if part.points else ""
    figures = [
        piece(f"{len(part.findings):,}", "bold", show),
        piece(f"{points:>5}", "$text-error" if part.critical else "$text-muted"),
    ]
    return spread(piece(part.label, "", show), figures, width, "·")


class _Tile(NamedTuple):
    number: int
    label: str
    colour: str
    show: Callable[[], Done]


@dataclass(frozen=True)
class Dashboard:
    app: EchoInkApp
    width: int
    now: float
    month: date
    query: CardQuery
    health: Health | None
    """None until it has been worked out."""
    activity: Activity
    extra: Sequence[HomeLine]
    list_cards: Callable[[CardQuery], Done]
    turn_month: Callable[[int], Done]

    def lines(self) -> list[Line]:
        sections = [self._counts(), self._waiting(), self._health()]
        if self.width >= _WIDE:
            column = 7 * _DAY_CELLS + 3
            latest = self._latest(self.width - column)
            sections += [beside(self._calendar(), latest, column), self._checks()]
        else:
            sections += [self._calendar(), self._latest(self.width), self._checks()]
        lines: list[Line] = []
        for section in (*sections, self._folders()):
            if shown := list(section):
                lines += [*shown, []]
        return lines[:-1]

    def _tiles(self, health: Health) -> Iterator[_Tile]:
        def cards(group: Group = "all", status: str = "") -> Callable[[], Done]:
            return partial(self.list_cards, CardQuery(group, status))

        yield _Tile(health.notes, _("notes"), "$text-primary", cards("notes"))
        if health.wiki_pages or health.keeps_wiki:
            yield _Tile(health.wiki_pages, _("wiki"), "$text-secondary", cards(status="wiki"))
            fresh = self.activity.wiki_today
            yield _Tile(fresh, _("wiki today"), "$text-secondary", cards("wiki_today"))
        else:
            today = date.fromtimestamp(self.now)
            for days, label in ((1, _("today")), (7, _("in 7 days"))):
                span = today - timedelta(days - 1), today
                show = partial(self.list_cards, CardQuery("notes", days=span))
                yield _Tile(sum(self.activity.last_week[:days]), label, "$text-secondary", show)
        if health.sources or health.keeps_wiki:
            pending = len(health.raw_pending)
            yield _Tile(pending, _("to digest"), "$text-warning", cards("to_digest"))
        if health.inbox or health.keeps_wiki:
            yield _Tile(health.inbox, _("inbox"), "$text-accent", cards(status="inbox"))

    def _counts(self) -> Iterator[Line]:
        if not self.health:
            yield from ([piece(_("Counting…"), "$text-muted")], [])
            return
        tiles = list(self._tiles(self.health))
        across, least = (5, 12) if self.width >= _WIDE else (3, 10)
        widths = [
            max([least, *(cell_len(f"▎{tile.label}  ") for tile in tiles[column::across])])
            for column in range(across)
        ]
        for start in range(0, len(tiles), across):
            numbers: Line = []
            labels: Line = []
            for column, (number, label, colour, show) in enumerate(tiles[start : start + across]):
                colour = colour if number else "$foreground 40%"
                texts = (
                    piece(f"{number:,}", f"bold {colour}", show),
                    piece(label, "$text-muted", show),
                )
                for line, text in zip((numbers, labels), texts, strict=True):
                    gap = " " * (sum(widths[:column]) - width_of(line))
                    line += [piece(gap), piece("▎", colour), text]
            yield from (numbers, labels)

    def _waiting(self) -> Iterator[Line]:
        for line in self.extra:
            run = partial(line.run, self.app) if line.run else None
            text = Content(one_line(line.text)).truncate(self.width - 2, ellipsis=True)
            yield [piece("● ", "$text-accent"), Piece(text, run)]

    def _health(self) -> Iterator[Line]:
        if not (health := self.health):
            return
        verdict, colour = verdict_piece(self.app, health), _GRADES[health.grade][1]
        yield spread(piece(_("Health"), "bold", verdict.on_click), [verdict], self.width)
        full = self.width * health.score // 100
        yield [piece("━" * full, colour), piece("─" * (self.width - full), RULE)]
        yield from (reason_line(self.app, part, self.width) for part in health.parts)

    def _calendar(self) -> Iterator[Line]:
        days = self.query.days
        chosen = days[0] if days and days[0] == days[1] else None

        def draw(day: date) -> Piece:
            edits = self.activity.by_day[day]
            shade = next((style for least, style in _SHADES if edits >= least), "$text-muted")
            style = _TODAY if day == date.fromtimestamp(self.now) else shade
            if day == chosen:
                return piece(f"[{day.day:2}]", style, partial(self.list_cards, CardQuery()))
            show = partial(self.list_cards, CardQuery(days=(day, day)))
            return piece(f" {day.day:2} ", style, show)

        return calendars.month_lines(self.month, _DAY_CELLS, draw, self.turn_month)

    def _checks(self) -> Iterator[Line]:
        app, year, checks = self.app, self.month.year, self.activity.checks
        yield heading(
            _("Checks in {year}").format(year=year),
            self.width,
            piece(_("check now"), "$text-primary", partial(lists.run_check, app)),
            run=partial(lists.show_checks, app),
        )
        yield from calendars.year_lines(
            year,
            date.fromtimestamp(self.now),
            heatmap(checks),
            self.width,
            lambda day: lists.show_checks(app, (day, day)),
        )
        if checks:
            days = streak(checks)
            text = ngettext("{count} day in a row", "{count} days in a row", days)
            run = piece(text.format(count=days) if days else check_text(checks[-1]), "$text-muted")
            report = partial(app.request, OpenNote(self.activity.report))
            link = [piece(_("latest report"), "$text-primary", report)]
            yield spread(run, link if self.activity.report else [], self.width)

    def _folders(self) -> Iterator[Line]:
        folders = self.activity.folders
        if len(folders) < 2:
            return
        yield heading(_("Largest folders"), self.width)
        most = folders[0][1]
        names = min(max(cell_len(name) for name, _count in folders) + 1, self.width // 2)
        room = self.width - names - len(f"{most:,}") - 2
        for name, count in folders:
            show = partial(self.list_cards, CardQuery("notes", folder=name))
            label = Content(one_line(name)).truncate(names, ellipsis=True, pad=True)
            bar = piece(" " + "━" * max(room * count // most, 1), "$primary 55%")
            yield [Piece(label, show), bar, piece(f" {count:,}", "$text-muted", show)]

    def _latest(self, width: int) -> Iterator[Line]:
        if self.activity.latest:
            newest_first = partial(self.list_cards, CardQuery(order="updated"))
            yield heading(_("Recent activity"), width, run=newest_first)
        for event in self.activity.latest:
            if isinstance(event, Edit):
                show = partial(self.app.request, OpenNote(event.path))
                what = piece(one_line(name_of(event.path)), "", show)
            else:
                colour = "$text-success" if event.succeeded else "$text-error"
                what = piece(check_text(event), colour, partial(lists.show_checks, self.app))
            yield spread(what, [piece(age(event.at, self.now), "$text-muted")], width)
