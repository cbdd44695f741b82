"""The timeline of a turn: a line for all its steps, then a line a step, then its detail."""

import os
from collections import Counter
from collections.abc import Sequence

from echoink_tui.i18n import _, ngettext
from echoink_tui.plaintext import one_line, plain
from echoink_tui.protocol.steps import FileDiff, Thought, ToolCall
from echoink_tui.protocol.turn import Step
from echoink_tui.tui.markdown.code import code_lines
from echoink_tui.tui.markdown.lines import Line, Link, Span, indent, shorten, width_of, wrap

RAIL = Span("│ ", "faint")
_STATUS = {
    "running": Span("◌ ", "accent"),
    "completed": Span("✓ ", "success"),
    "failed": Span("✗ ", "error"),
    "denied": Span("⊘ ", "warning"),
    "stopped": Span("■ ", "muted"),
}
# Comparing takes quadratic time at worst; a larger edit is shown as all removed and all added.
_MOST_COMPARED = 500
_CONTEXT = 2


def fold(key: str) -> Link:
    return Link(key, "action")


def arrow(is_open: bool) -> str:
    return "▾ " if is_open else "▸ "


def fitted(spans: Sequence[Span], width: int) -> Line:
    """One line, cut short where it runs out of room."""
    kept: list[Span] = []
    for text, roles, link in spans:
        if (room := width - width_of(kept)) > 0:
            kept.append(Span(shorten(text, room), roles, link))
    return Line(kept)


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(round(seconds), 1), 60)
    if not minutes:
        return _("{seconds} s").format(seconds=rest)
    return _("{minutes} min {seconds} s").format(minutes=minutes, seconds=rest)


def tally(steps: Sequence[Step]) -> list[Span]:
    calls = [step for step in steps if isinstance(step, ToolCall)]
    kinds, states = Counter(c.kind for c in calls), Counter(c.status for c in calls)
    commands, reads = kinds["execute"], kinds["read"]
    edits = kinds["edit"] + kinds["delete"] + kinds["move"]
    others = len(calls) - commands - reads - edits
    failed, denied = states["failed"], states["denied"]
    counts = [
        (reads, ngettext("{count} read", "{count} reads", reads), "muted"),
        (commands, ngettext("{count} command", "{count} commands", commands), "muted"),
        (edits, ngettext("{count} edit", "{count} edits", edits), "muted"),
        (others, ngettext("{count} tool call", "{count} tool calls", others), "muted"),
        (failed, _("{count} failed"), "error"),
        (denied, _("{count} denied"), "warning"),
    ]
    return [Span(" · " + text.format(count=count), roles) for count, text, roles in counts if count]


def title(step: Step) -> str:
    if isinstance(step, Thought):
        return one_line(step.text[:400].strip().partition("\n")[0]).strip("*# ")
    return one_line((step.title or step.command or step.kind)[:400])


def has_detail(step: Step) -> bool:
    return isinstance(step, Thought) or bool(
        step.command or step.output or step.diffs or step.paths
    )


def step_line(step: Step, key: str, is_open: bool, width: int) -> list[Line]:
    link = fold(key) if has_detail(step) else None
    opener = Span(arrow(is_open) if link else "  ", "muted", link)
    if isinstance(step, Thought):
        spans = [opener, Span("✻ ", "accent", link), Span(title(step), "muted em", link)]
    else:
        spans = [opener, _STATUS[step.status]._replace(link=link), Span(title(step), "", link)]
        if step.status == "denied":
            spans.append(Span(" · " + _("denied"), "warning"))
    return indent([fitted(spans, width - 2)], RAIL)


def call_lines(call: ToolCall, workspace: str, width: int) -> list[Line]:
    """The command, folder and files of a call."""
    lines = code_lines(plain(f"$ {call.command}"), "bash", width) if call.command else []
    if call.cwd and call.cwd != workspace:
        lines += wrap([Span(_("in {folder}").format(folder=one_line(call.cwd)), "muted")], width)
    for path in call.paths:
        if all(diff.path != path for diff in call.diffs):
            lines += path_lines(path, workspace, width)
    return lines


def path_lines(path: str, workspace: str, width: int) -> list[Line]:
    shown = one_line(path.removeprefix(workspace + os.sep))
    return wrap([Span(shown, "link", Link(shown, "path"))], width)


def diff_rows(diff: FileDiff) -> list[str]:
    """The edit in unified form, with `@@` between its parts."""
    from difflib import unified_diff

    old, new = (plain(text or "").splitlines() for text in (diff.old, diff.new))
    same_start = _shared_start(old, new)
    old, new = (rows[max(same_start - _CONTEXT, 0) :] for rows in (old, new))
    same_end = _shared_start(old[::-1], new[::-1])
    old, new = (rows[: len(rows) - max(same_end - _CONTEXT, 0)] for rows in (old, new))
    if min(len(old), len(new)) > _MOST_COMPARED:
        return [f"-{row}" for row in old] + [f"+{row}" for row in new]
    return list(unified_diff(old, new, n=_CONTEXT, lineterm=""))[3:]


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def diff_lines(rows: Sequence[str], width: int) -> list[Line]:
    lines = []
    for row in rows:
        tone, fill = {"+": ("success", "added"), "-": ("error", "removed")}.get(
            row[0], ("", "panel")
        )
        if row[0] == "@":
            lines.append(Line([Span(" ⋯", "muted")], fill="panel"))
        else:
            spans = [Span(row[0] + " ", tone), Span(row[1:].expandtabs(4))]
            lines += wrap(spans, width, fill=fill)
    return lines
