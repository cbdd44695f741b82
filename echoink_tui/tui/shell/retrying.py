"""Asks again when an answer is refused, with the reason and with what was typed."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from echoink_tui.errors import EchoInkError
from echoink_tui.tui.shell.dialog import Dialog

T = TypeVar("T")
R = TypeVar("R")


async def until_accepted(
    ask: Callable[[Dialog[T]], Awaitable[T | None]],
    dialog: Callable[[T], Dialog[T]],
    value: T,
    keep: Callable[[T], Awaitable[R]],
) -> R | None:
    """What `keep` makes of the answer, or None if the user gives up. It refuses by raising."""
    asking = dialog(value)
    while (typed := await ask(asking)) is not None:
        try:
            return await keep(typed)
        except EchoInkError as error:
            asking = dialog(typed)
            asking.refusal = error
    return None
