"""The review of a week's conversations with agents."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.protocol.steps import ToolCall
from echoink_tui.reports.activity import Activity, Exchange, ended_as, excerpt, failures
from echoink_tui.reports.days import Period
from echoink_tui.reports.review import MOST_ROWS, Chart, Figure, Review, Table, by_day, ranking

_LONG_TURNS = 10
_LONG_TOKENS = 500_000
_SHORTEST_REUSABLE = 12
_TOOL_KINDS = {
    "read": N_("Reading"),
    "search": N_("Searching"),
    "edit": N_("Editing"),
    "delete": N_("Editing"),
    "move": N_("Editing"),
    "execute": N_("Commands"),
    "fetch": N_("The web"),
    "mcp": N_("MCP tools"),
}
_MEASURES: dict[str, Callable[[Sequence[Exchange]], int]] = {
    N_("Conversations"): lambda week: len({item.conversation for item in week}),
    N_("Turns"): len,
    N_("Tokens"): lambda week: sum(item.tokens for item in week),
    N_("Tool calls"): lambda week: len(_calls(week)),
    N_("Files changed"): lambda week: len({f.path for item in week for f in item.turn.files}),
    N_("Failed"): lambda week: ended_as(week, "failed"),
    N_("Stopped"): lambda week: ended_as(week, "cancelled"),
    N_("Compacted by hand"): lambda week: sum(item.command == "compact" for item in week),
}


def chat_review(activity: Activity, period: Period) -> Review:
    week, before = (
        [item for item in activity.exchanges(span) if item.kind == "chat"]
        for span in (period, period.week_before)
    )
    hours = Counter(datetime.fromtimestamp(item.turn.started_at).hour // 3 for item in week)
    kinds = Counter(_(_TOOL_KINDS.get(call.kind, N_("Others"))) for call in _calls(week))
    files = Counter(
        change.path
        for item in week
        for change in item.turn.files
        if change.path not in activity.excluded
    )
    long, repeated = _long_conversations(week), _repeated_prompts(week)
    return Review(
        "agent-chat",
        _("Chat review"),
        period,
        _verdict(week),
        tuple(Figure(_(label), count(week), count(before)) for label, count in _MEASURES.items()),
        (
            by_day(_("Turns by day"), period, (item.turn.started_at for item in week)),
            Chart(
                _("Turns by time of day"),
                tuple((f"{3 * n}–{3 * n + 3}", hours[n]) for n in range(8)),
                True,
            ),
            ranking(_("Turns by agent"), Counter(item.turn.request.agent for item in week)),
            ranking(_("Tool calls by kind"), kinds),
        ),
        (
            long,
            Table(
                _("Most changed files"),
                (_("File"), _("Turns")),
                tuple(files.most_common(MOST_ROWS)),
            ),
            failures(week),
            repeated,
            _sample_prompts(week),
        ),
        tuple(_to_do(week, long, repeated)),
    )


def _calls(week: Sequence[Exchange]) -> list[ToolCall]:
    return [step for item in week for step in item.turn.steps if isinstance(step, ToolCall)]


def _verdict(week: Sequence[Exchange]) -> str:
    if not week:
        return _("There were no conversations in this week.")
    text = ngettext(
        "{done} of {count} turn ran to its end. The busiest day was {day}.",
        "{done} of {count} turns ran to their end. The busiest day was {day}.",
        len(week),
    )
    [(day, _turns)] = Counter(item.day for item in week).most_common(1)
    return text.format(done=ended_as(week, "completed"), count=len(week), day=day)


def _long_conversations(week: Sequence[Exchange]) -> Table:
    grouped = defaultdict(list)
    for item in week:
        grouped[item.conversation].append(item)
    rows = [
        (excerpt(items[0].title, 80), len(items), tokens)
        for items in grouped.values()
        if (tokens := sum(item.tokens for item in items)) >= _LONG_TOKENS
        or len(items) >= _LONG_TURNS
    ]
    rows.sort(key=lambda row: row[:0:-1], reverse=True)
    columns = (_("Conversation"), _("Turns"), _("Tokens"))
    return Table(_("Long conversations"), columns, tuple(rows[:MOST_ROWS]))


def _repeated_prompts(week: Sequence[Exchange]) -> Table:
    counts = Counter(item.turn.request.text.strip() for item in week if not item.command)
    rows = [
        (excerpt(text, 160), times)
        for text, times in counts.most_common()
        if times > 1 and len(text) >= _SHORTEST_REUSABLE
    ]
    return Table(_("Asked more than once"), (_("Prompt"), _("Times")), tuple(rows[:MOST_ROWS]))


def _sample_prompts(week: Sequence[Exchange]) -> Table:
    """The first of each conversation, spread over the week."""
    first = {item.conversation: item for item in reversed(week)}
    openings = sorted(first.values(), key=lambda item: item.turn.started_at)
    size = min(len(openings), MOST_ROWS)
    sample = (openings[n * len(openings) // size] for n in range(size))
    rows = tuple((item.day, excerpt(item.turn.request.text, 160)) for item in sample)
    return Table(_("How conversations began"), (_("Day"), _("Prompt")), rows)


def _to_do(week: Sequence[Exchange], long: Table, repeated: Table) -> Iterator[str]:
    if failed := ended_as(week, "failed"):
        yield ngettext(
            "Look into the turn that failed; “echoink doctor” checks your agents.",
            "Look into the {count} turns that failed; “echoink doctor” checks your agents.",
            failed,
        ).format(count=failed)
    if long.rows:
        text = _("Save what “{title}” settled as a note, and go on in a new conversation.")
        yield text.format(title=long.rows[0][0])
    if repeated.rows:
        text = _("Make a custom command of “{prompt}”.")
        yield text.format(prompt=excerpt(str(repeated.rows[0][0]), 60))
