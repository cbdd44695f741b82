"""What other features can add to Home, and ask of it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from echoink_tui.tui.registry import Done

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp
    from echoink_tui.vault.cards import Group


@dataclass(frozen=True)
class HomeLine:
    text: str
    """Translated, and short: a narrow Home has 33 cells for it."""
    run: Callable[["EchoInkApp"], Done] | None = None


@dataclass(frozen=True)
class HomeLines:
    """For `registry.offer`. Asked whenever Home is drawn; no lines take no room."""

    lines: Callable[["EchoInkApp"], Awaitable[Sequence[HomeLine]]]


@dataclass(frozen=True)
class CardAction:
    """For `registry.offer`: an entry in the menu of each card whose path it applies to."""

    title: str
    """Marked with `N_`."""
    applies: Callable[[str], bool]
    run: Callable[["EchoInkApp", str], Done]


@dataclass(frozen=True)
class RefreshHome:
    """Something that a `HomeLines` reports has changed."""


@dataclass(frozen=True)
class ShowNotes:
    """Open Home with its cards filtered."""

    group: "Group" = "all"
    status: str = ""
    folder: str = ""
