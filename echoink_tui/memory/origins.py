"""Where a record came from: the references that we store, and how they read to the user."""

from echoink_tui.i18n import _
from echoink_tui.memory.records import Record

BY_HAND = "user"
CODEX_MEMORY = ".codex-memory"
_TURN = "turn:"


def turn_source(conversation_id: str, turn_id: str) -> str:
    return f"{_TURN}{conversation_id}/{turn_id}"


def turn_of(record: Record) -> tuple[str, str] | None:
    """The ids of the conversation and of the turn, which another device may not have."""
    conversation, slash, turn = record.source.removeprefix(_TURN).partition("/")
    return (conversation, turn) if slash and record.source.startswith(_TURN) else None


def origin(record: Record) -> str:
    if ids := turn_of(record):
        return _("Turn {turn} of conversation {id}").format(id=ids[0], turn=ids[1])
    if record.source == BY_HAND:
        return _("Added by you")
    if record.source == CODEX_MEMORY and record.evidence:
        return _("Imported from {path}").format(path=record.evidence[0].removeprefix("file:"))
    return _("Run {id}").format(id=" · ".join([record.source, *record.evidence]))
