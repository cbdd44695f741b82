"""What other screens ask of the review, through `app.request`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


@dataclass(frozen=True)
class ShowNoteHistory:
    path: str


@dataclass(frozen=True)
class TurnReviewer:
    """For `registry.offer`: gets a conversation and a turn; says if it has shown its own review."""

    show: Callable[["EchoInkApp", str, str], Awaitable[bool]]
