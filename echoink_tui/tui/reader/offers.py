"""What other features can add to the reader."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from echoink_tui.tui.registry import Done

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


@dataclass(frozen=True)
class FileViewer:
    """For `registry.offer`: opens the paths that it applies to in the reader's place."""

    applies: Callable[[str], bool]
    run: Callable[["EchoInkApp", str], Done]


@dataclass(frozen=True)
class LinkFollower:
    """For `registry.offer`: gets a note, a link's line and its file; says if it followed it."""

    follow: Callable[["EchoInkApp", str, int, str], Awaitable[bool]]
