"""What one screen asks of another through `app.request`, without importing it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OpenNote:
    path: str
    """Relative to the vault."""
    line: int = 0


@dataclass(frozen=True)
class FollowLink:
    """A wikilink's target, a Markdown link, a URL or a file's path, as an answer gave it."""

    target: str


@dataclass(frozen=True)
class NoteShown:
    """The side pane now shows this note, or none. It is offered with the next message."""

    path: str | None


@dataclass(frozen=True)
class ReviewTurn:
    conversation_id: str
    turn_id: str


@dataclass(frozen=True)
class OpenConversation:
    conversation_id: str
    turn_id: str = ""


@dataclass(frozen=True)
class Compose:
    """Add text to the draft of the current chat, or with `send` submit it as a message."""

    text: str
    send: bool = False


@dataclass(frozen=True)
class Attach:
    """Attach a file to the draft of the current chat, or with `text` a selection from it."""

    path: str
    text: str = ""
    first_line: int = 0
    last_line: int = 0
