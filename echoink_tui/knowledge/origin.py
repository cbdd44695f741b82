"""The turn to which a Knowledge command's writes belong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from echoink_tui.changes.history import History
    from echoink_tui.changes.merge import Side
    from echoink_tui.changes.writing import Write


@dataclass(frozen=True)
class Origin:
    turn: str
    conversation: str
    label: str
    command: str
    agent: str
    at: float
    language: str = ""
    """That of the rules file."""

    def apply(
        self, history: "History", writes: Sequence["Write"], prefer: "Side | None" = None
    ) -> None:
        history.apply(
            writes, label=self.label, turn=self.turn, conversation=self.conversation, prefer=prefer
        )
