"""What Home calls statuses, groups, orders and checks."""

from echoink_tui.i18n import N_, _
from echoink_tui.vault.cards import Group, Level, Order
from echoink_tui.vault.history import Check

STATUSES = {
    "pending": (N_("to digest"), "$text-warning"),
    "changed": (N_("changed"), "$text-warning"),
    "failed": (N_("failed"), "$text-error"),
    "calibration": (N_("to calibrate"), "$text-warning"),
    "digested": (N_("digested"), "$text-success"),
    "wiki": (N_("wiki"), "$text-secondary"),
    "project": (N_("project"), "$text-secondary"),
    "inbox": (N_("inbox"), "$text-accent"),
    "output": (N_("output"), "$text-muted"),
    "note": (N_("note"), "$foreground 25%"),
}
GROUPS: dict[Group, str] = {
    "all": N_("Everything"),
    "notes": N_("Markdown notes"),
    "suggested": N_("Suggested"),
    "to_digest": N_("To digest"),
    "wiki_today": N_("Wiki updated today"),
    "recent": N_("Most recent"),
    "stale": N_("Longest untouched"),
}
ORDERS: dict[Order, str] = {
    "relevance": N_("by relevance"),
    "updated": N_("by update time"),
    "folder": N_("by folder"),
    "status": N_("by status"),
    "tag": N_("by tag"),
    "name": N_("by name"),
}
LEVELS: dict[Level, str] = {
    "high": N_("high relevance"),
    "medium": N_("medium relevance"),
    "low": N_("low relevance"),
}


def check_text(check: Check) -> str:
    if not check.succeeded:
        return _("Check failed") if check.kind == "check" else _("Maintenance failed")
    if check.score is None:
        return _("Check") if check.kind == "check" else _("Maintenance")
    text = _("Check, score {score}") if check.kind == "check" else _("Maintenance, score {score}")
    return text.format(score=check.score)
