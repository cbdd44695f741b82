"""A review as Markdown and as a self-contained HTML page. In both, all of its text stays text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from echoink_tui.i18n import _, language
from echoink_tui.plaintext import literal, one_line
from echoink_tui.reports.review import Review

GENERATOR = "EchoInk review 1"
"""Marks the files as ours, so that a later run may replace them."""
END = "<!-- Write below this line: it is kept when the review is made again. -->"

_BAR_CELLS = 20


def as_markdown(review: Review) -> str:
    figures = [(figure.label, figure.value, figure.change) for figure in review.figures]
    blocks = [
        f"---\ntype: review\ngenerator: {GENERATOR}\n"
        f"from: {review.period.first}\nto: {review.period.last}\n---",
        f"# {review.title}",
        f"{review.dates} · [" + _("Dashboard") + f"]({review.name}.html)",
        _text(review.verdict),
        _table((_("Figure"), _("This week"), _("Against the week before")), figures),
    ]
    if review.to_do:
        blocks += [f"## {_('To do')}", "\n".join(f"- [ ] {_text(item)}" for item in review.to_do)]
    for chart in (chart for chart in review.charts if chart.peak):
        rows = [(label, n, "▇" * -(-n * _BAR_CELLS // chart.peak)) for label, n in chart.rows]
        blocks += [f"## {chart.title}", _table(("", _("Count"), ""), rows)]
    for table in (table for table in review.tables if table.rows):
        blocks += [f"## {table.title}", _table(table.columns, table.rows)]
    return "\n\n".join([*blocks, END]) + "\n"


def as_answer(review: Review, note: str, page: str) -> str:
    """What the channel shows once the files are written."""
    read, dashboard = _("Read the review"), _("Dashboard")
    links = f"[{read}]({note}) · [{dashboard}]({page})"
    to_do = "\n".join(f"- {_text(item)}" for item in review.to_do)
    blocks = [f"**{review.title}** · {review.dates}", _text(review.verdict), to_do, links]
    return "\n\n".join(filter(None, blocks))


def as_html(review: Review) -> str:
    from jinja2 import Environment, StrictUndefined

    pages = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters["shown"] = _shown
    source = Path(__file__).with_name("dashboard.html").read_text(encoding="utf-8")
    words = {
        "to_do": _("To do"),
        "before": _("against the week before"),
        "footer": _("EchoInk computed every figure from this vault and its conversations."),
    }
    page = pages.from_string(source)
    return page.render(review=review, words=words, language=language(), generator=GENERATOR) + "\n"


def _shown(value: str | int) -> str:
    return f"{value:,}" if isinstance(value, int) else one_line(value)


def _text(value: str | int) -> str:
    return literal(_shown(value))


def _table(columns: Sequence[str], rows: Sequence[Sequence[str | int]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = line("--:" if isinstance(value, int) else "---" for value in rows[0])
    return "\n".join([line(columns), rule, *(line(map(_text, row)) for row in rows)])
