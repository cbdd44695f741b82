"""The latest raw lines to and from agents, for the debug panel. They stay in memory."""

import time
from collections import deque
from typing import Literal, NamedTuple

Direction = Literal["sent", "received", "noise", "stderr"]

_LINE_BYTES = 2_000


class Line(NamedTuple):
    at: float
    agent: str
    direction: Direction
    data: bytes
    """Cut short, and neither redacted nor cleaned of escapes."""


recent: deque[Line] = deque(maxlen=1_000)


def record(agent: str, direction: Direction, data: bytes) -> None:
    recent.append(Line(time.time(), agent, direction, data[:_LINE_BYTES]))
