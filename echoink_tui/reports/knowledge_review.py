"""The review of a week in the vault and its Knowledge channel."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.reports.activity import Activity, Exchange, ended_as, failures
from echoink_tui.reports.days import Period
from echoink_tui.reports.review import (
    MOST_ROWS,
    Chart,
    Figure,
    Review,
    Table,
    by_day,
    day_label,
    ranking,
)
from echoink_tui.vault.health import Health
from echoink_tui.vault.history import past_checks
from echoink_tui.vault.layout import REPORT

_MOST_REPORTS = 5
_MEASURES: dict[str, Callable[[Sequence[Exchange]], int]] = {
    N_("Requests"): len,
    N_("Failed"): lambda week: ended_as(week, "failed"),
    N_("Held for review"): lambda week: ended_as(week, "held"),
}


def knowledge_review(
    activity: Activity, period: Period, health: Health, command_name: Callable[[str], str]
) -> Review:
    """`command_name` gives the command of a request by its own name, or nothing for a message."""
    week, before = (
        [item for item in activity.exchanges(span) if item.kind == "knowledge"]
        for span in (period, period.week_before)
    )
    notes = activity.changed_notes(period)
    names = (command_name(item.turn.request.text) for item in week)
    commands = Counter(f"/{name}" if name else _("Messages") for name in names)
    folders = Counter(_top_folder(path) for path in activity.vault.notes())
    scores = {
        check.day: check.score for check in past_checks(activity.vault) if check.score is not None
    }
    changed = tuple(
        (day_label(date.fromtimestamp(note.modified)), note.title, note.path.rpartition("/")[0])
        for note in notes[:MOST_ROWS]
    )
    return Review(
        "knowledge-base",
        _("Knowledge review"),
        period,
        ngettext(
            "{health}. {count} note was last changed in this week.",
            "{health}. {count} notes were last changed in this week.",
            len(notes),
        ).format(health=health.headline, count=len(notes)),
        (
            Figure(_("Health now"), health.score),
            Figure(_("Notes now"), health.notes),
            Figure(_("Wiki pages now"), health.wiki_pages),
            Figure(_("Sources waiting"), len(health.raw_pending)),
            Figure(_("Notes changed"), len(notes)),
            *(Figure(_(label), count(week), count(before)) for label, count in _MEASURES.items()),
        ),
        (
            by_day(_("Notes by day of last change"), period, (note.modified for note in notes)),
            Chart(
                _("Health on days with a check"),
                tuple((day_label(day), scores[day]) for day in period.days if day in scores),
                True,
            ),
            ranking(_("Requests by command"), commands),
            ranking(_("Notes by folder"), folders),
            ranking(_("Health points lost"), {part.label: part.points for part in health.parts}),
        ),
        (
            Table(_("Latest changes"), (_("Day"), _("Note"), _("Folder")), changed),
            _reports(activity, period),
            failures(week),
        ),
        tuple(_to_do(health)),
    )


def _top_folder(path: str) -> str:
    return f"{path.partition('/')[0]}/" if "/" in path else _("Top level")


def _reports(activity: Activity, period: Period) -> Table:
    days = {str(day): day_label(day) for day in period.days}
    found = filter(None, map(REPORT.fullmatch, activity.vault.notes("outputs")))
    dated = sorted((report[2], report[0]) for report in found if report[2] in days)
    rows = tuple((days[day], path) for day, path in dated[-_MOST_REPORTS:])
    return Table(_("Maintenance reports"), (_("Day"), _("Report")), rows)


def _to_do(health: Health) -> Iterator[str]:
    if waiting := len(health.raw_pending):
        yield ngettext(
            "Digest the waiting source with /maintain.",
            "Digest the {count} waiting sources with /maintain.",
            waiting,
        ).format(count=waiting)
    if health.inbox:
        yield ngettext(
            "Sort the file in the inbox with /inbox.",
            "Sort the {count} files in the inbox with /inbox.",
            health.inbox,
        ).format(count=health.inbox)
    if costly := next((part for part in health.parts if part.points), None):
        text = _("Start with what costs most health: {reason} ({count}). /check lists them.")
        yield text.format(reason=costly.label, count=len(costly.findings))
