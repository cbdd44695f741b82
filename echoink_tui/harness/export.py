"""A conversation as Markdown."""

from collections.abc import Sequence
from datetime import datetime

from echoink_tui.i18n import _
from echoink_tui.protocol.turn import Turn


def as_markdown(title: str, turns: Sequence[Turn]) -> str:
    parts = [f"# {title or _('Conversation')}"]
    for turn in turns:
        request = turn.request
        parts += [f"## {_('You')} · {datetime.fromtimestamp(turn.started_at):%Y-%m-%d %H:%M}"]
        parts += [request.text, *turn.steers]
        if labels := ", ".join(item.label for item in request.attachments):
            parts.append(_("Attached: {names}").format(names=labels))
        parts += [f"## {request.agent}", turn.answer]
        if paths := ", ".join(f"`{file.path}`" for file in turn.files):
            parts.append(_("Changed: {names}").format(names=paths))
        if turn.end and turn.end.outcome != "completed":
            said = {
                "failed": _("Failed."),
                "cancelled": _("Stopped."),
                "held": _("Held for review."),
            }
            parts.append(f"> {said[turn.end.outcome]} {' '.join(turn.end.error.split())}")
    return "\n\n".join(part.strip("\n").rstrip() for part in parts if part.strip()) + "\n"
