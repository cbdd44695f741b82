"""What a running agent says that it can do."""

from dataclasses import dataclass
from typing import Literal

Ability = Literal["images", "steer", "list_sessions", "compact"]


@dataclass(frozen=True, slots=True)
class Choice:
    value: str
    label: str


@dataclass(frozen=True, slots=True)
class AgentOption:
    id: str
    """`model`, `effort` and `speed` for every agent that has them; else the agent's own id."""
    label: str
    current: str
    choices: tuple[Choice, ...]


@dataclass(frozen=True, slots=True)
class AgentCommand:
    """A slash command of the agent's own; it goes back as prompt text."""

    name: str
    summary: str


@dataclass(frozen=True, slots=True)
class AgentOffer:
    options: tuple[AgentOption, ...] = ()
    commands: tuple[AgentCommand, ...] = ()
    abilities: tuple[Ability, ...] = ()
