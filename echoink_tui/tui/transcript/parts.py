"""The small parts of a turn, each drawn from its data at a given width."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len

from echoink_tui.i18n import _, ngettext
from echoink_tui.plaintext import one_line, plain
from echoink_tui.protocol import events as ev
from echoink_tui.protocol.requests import Attachment
from echoink_tui.protocol.steps import PlanEntry, Usage
from echoink_tui.tui.markdown.lines import (
    Line,
    Link,
    Span,
    hang,
    indent,
    paragraphs,
    shorten,
    width_of,
    wrap,
)
from echoink_tui.tui.transcript.steps import arrow, fitted, fold
from echoink_tui.tui.transcript.style import TranscriptStyle

REVIEW = Link("review", "action")
MOST_CHIPS = 8

Reverted = Literal["not", "partly", "wholly"]


class FileChip(NamedTuple):
    path: str
    status: str
    added: int
    removed: int
    reverted: Reverted = "not"


_PLAN_LOOKS = {
    "completed": (Span("☑ ", "success"), "muted"),
    "in_progress": (Span("▶ ", "accent"), "strong"),
    "pending": (Span("☐ ", "muted"), ""),
}
_BAR_CELLS = 20


def blank(width: int) -> list[Line]:
    return [Line()]


def said(
    text: str, style: TranscriptStyle, roles: str, link: Link | None, width: int
) -> list[Line]:
    """Lines of the user's own message."""
    lines = paragraphs(plain(text), roles, width - 3, link)
    if style.message_style == "plain":
        return indent(lines, Span("▎ ", "primary"))
    margin = [Span("▎ ", "prompt primary")]
    return [Line(line.spans, margin, line.joiner, fill="prompt") for line in lines]


def attachments_label(attachments: Sequence[Attachment], is_open: bool) -> str:
    count = len(attachments)
    label = ngettext("{count} attachment", "{count} attachments", count).format(count=count)
    names = ", ".join(one_line(attachment.label) for attachment in attachments)
    return arrow(is_open) + (label if is_open else f"{label} · {shorten(names, 50)}")


def attachment_line(attachment: Attachment, key: str, is_open: bool, width: int) -> list[Line]:
    link = fold(key) if attachment.text else None
    spans = [Span((arrow(is_open) if link else "▣ ") + one_line(attachment.label), "", link)]
    if attachment.path and attachment.kind in ("note", "file", "selection", "reference"):
        spans += [Span("  "), Span(_("open"), "link", Link(one_line(attachment.path), "path"))]
    return indent([fitted(spans, width - 2)], Span("  "))


def speaker(agent: str, status: Sequence[Span], style: TranscriptStyle, width: int) -> list[Line]:
    name = one_line(style.agent_titles.get(agent, agent))
    colour = "".join(style.agent_colours.get(agent, "accent").split())
    spans = [Span(name, f"strong {colour}"), Span("  "), *status]
    if style.message_style == "cards":
        monogram = one_line(style.agent_monograms.get(agent, name[:1].upper()))
        spans[:0] = [Span(f" {monogram} ", f"strong on-{colour}"), Span(" ")]
    return [fitted(spans, width)]


def plan(entries: Sequence[PlanEntry], width: int) -> list[Line]:
    done = sum(entry.status == "completed" for entry in entries)
    lines = [Line([Span(_("Plan"), "strong"), Span(f"  {done}/{len(entries)}", "muted")])]
    for entry in entries:
        marker, roles = _PLAN_LOOKS[entry.status]
        lines += hang(marker, wrap([Span(one_line(entry.text), roles)], width - 4))
    return indent(lines, Span("▎ ", "faint"))


def progress(report: ev.ProgressReported, width: int) -> list[Line]:
    spans = [Span(one_line(report.text), "muted")]
    if report.total > 0:
        done = min(max(_BAR_CELLS * report.done // report.total, 0), _BAR_CELLS)
        count = Span(f" {report.done}/{report.total}  ", "strong")
        spans[:0] = [Span("━" * done, "accent"), Span("─" * (_BAR_CELLS - done), "faint"), count]
    return wrap(spans, width)


def notice(raised: ev.NoticeRaised, width: int) -> list[Line]:
    marker, roles = ("! ", "warning") if raised.level == "warning" else ("· ", "muted")
    return hang(Span(marker, f"strong {roles}"), paragraphs(plain(raised.text), roles, width - 2))


def ending(end: ev.TurnEnded, is_decided: bool, width: int) -> list[Line]:
    """How a turn that did not complete ended, why, and what to do next."""
    if end.interrupted:
        tone, label = "warning", "! " + _("Interrupted")
    elif is_decided:
        tone, label = "muted", "◇ " + _("Reviewed")
    elif end.outcome == "held":
        tone, label = "warning", "◆ " + _("Held for review")
    elif end.outcome == "cancelled":
        tone, label = "muted", "■ " + _("Stopped")
    else:
        tone, label = "error", "✗ " + _("Failed")
    lines = wrap([Span(label, f"strong {tone}")], width - 2)
    if end.error:
        lines += paragraphs(plain(end.error).strip(), "", width - 2)
    if end.next_step:
        lines += hang(Span("→ ", tone), paragraphs(plain(end.next_step), "strong", width - 4))
    if end.outcome == "held" and not is_decided:
        lines += wrap([Span(_("Review the changes"), "link", REVIEW)], width - 2)
    return indent(lines, Span("▎ ", tone))


def footer(files: Sequence[FileChip], usage: Usage, width: int) -> list[Line]:
    """A chip a changed file, and the tokens at the right edge."""
    hidden_last = sorted(files, key=lambda change: "/." in f"/{change.path}")
    chips = [_chip(change, width) for change in hidden_last[:MOST_CHIPS]]
    if (more := len(files) - MOST_CHIPS) > 0:
        chips.append([Span(_("and {count} more").format(count=more), "muted")])
    if files:
        chips.append([Span(_("Review"), "link", REVIEW)])
    rows: list[list[Span]] = [[]]
    for chip in chips:
        if rows[-1] and width_of([*rows[-1], *chip]) >= width:
            rows.append([])
        rows[-1] += [*chip, Span(" ")]
    if figures := shorten(usage_text(usage), width):
        if width_of(rows[-1]) + cell_len(figures) > width:
            rows.append([])
        gap = " " * (width - width_of(rows[-1]) - cell_len(figures))
        rows[-1] += [Span(gap), Span(figures, "muted")]
    return [Line(row) for row in rows if row]


def usage_text(usage: Usage) -> str:
    figures = []
    if tokens := usage.input_tokens + usage.output_tokens:
        figures.append(_("{count} tokens").format(count=_rounded(tokens)))
    if usage.context_used and usage.context_size:
        percent = round(100 * usage.context_used / usage.context_size)
        figures.append(_("{share} of context").format(share=f"{percent or '<1'}%"))
    elif usage.context_used:
        figures.append(_("{count} in context").format(count=_rounded(usage.context_used)))
    return " · ".join(figures)


def _rounded(count: int) -> str:
    if count < 1000:
        return str(count)
    return f"{count / 1e3:.1f}k" if count < 999_950 else f"{count / 1e6:.1f}M"


def _chip(change: FileChip, width: int) -> list[Span]:
    path = one_line(change.path)
    is_undone = change.reverted == "wholly"
    is_gone = change.status in ("added", "renamed") if is_undone else change.status == "deleted"
    marks = {"not": "", "partly": _("partly reverted"), "wholly": _("reverted")}
    mark = marks[change.reverted] and f" ↶ {marks[change.reverted]}"
    link = REVIEW if is_gone else Link(path, "path")
    name = shorten(path.rpartition("/")[2], max(width - 18 - cell_len(mark), 4))
    spans = [Span(" ", "chip", link), Span(name, "chip strike" if is_gone else "chip", link)]
    if change.added and not is_undone:
        spans.append(Span(f" +{change.added}", "chip success", link))
    if change.removed and not is_undone:
        spans.append(Span(f" −{change.removed}", "chip error", link))
    if mark:
        spans.append(Span(mark, "chip warning", link))
    return [*spans, Span(" ", "chip", link)]
