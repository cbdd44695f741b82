"""Choosing one of a conversation's turns by its message."""

from collections.abc import Sequence

from echoink_tui.tui.shell.dates import age
from echoink_tui.tui.shell.picker import Item, Picker


def turn_picker(heading: str, prompts: Sequence[tuple[str, str, float]]) -> Picker[int]:
    """Latest first. `prompts` are as the store gives them, and the result is a place in them."""
    items = [
        Item(place, f"{place + 1}  {prompt[:200]}", aside=age(at))
        for place, (_turn, prompt, at) in enumerate(prompts)
    ]
    return Picker(heading, items[::-1])
