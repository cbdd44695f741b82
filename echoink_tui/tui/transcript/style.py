"""What the user's settings change in the transcript."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class TranscriptStyle:
    user_name: str = ""
    agent_titles: Mapping[str, str] = field(default_factory=dict)
    """By the agent's name, as are the colours and monograms."""
    agent_colours: Mapping[str, str] = field(default_factory=dict)
    """A theme's colour, such as `accent`, or a CSS colour, such as `#10a37f`."""
    agent_monograms: Mapping[str, str] = field(default_factory=dict)
    asks_agent: Callable[[str], bool] = lambda _message: True
    """EchoInk answers some commands itself, and signs those answers."""
    show_reasoning: bool = True
    show_usage: bool = True
    auto_scroll: bool = True
    message_style: Literal["cards", "plain"] = "cards"
    compact: bool = False
