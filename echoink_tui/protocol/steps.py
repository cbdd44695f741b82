"""What an agent does and asks on its way to an answer."""

from dataclasses import dataclass
from typing import Literal

ToolKind = Literal[
    "read", "search", "edit", "delete", "move", "execute", "fetch", "think", "mcp", "other"
]
ToolStatus = Literal["running", "completed", "failed", "denied", "stopped"]
Decision = Literal["once", "always", "deny"]


@dataclass(frozen=True, slots=True)
class Thought:
    text: str
    id = None
    """Not a field. It lets a search for a call pass over thoughts without a test of type."""


@dataclass(frozen=True, slots=True)
class FileDiff:
    """An edit as the agent reports it: the whole file or only a fragment of it."""

    path: str
    old: str | None
    """None for a new file."""
    new: str | None
    """None for a deleted file."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """All that is known of a call so far. Paths are absolute."""

    id: str
    kind: ToolKind
    title: str
    status: ToolStatus = "running"
    paths: tuple[str, ...] = ()
    command: str = ""
    cwd: str = ""
    diffs: tuple[FileDiff, ...] = ()
    output: str = ""
    sandboxed: bool = False
    """The call runs where it cannot write."""


@dataclass(frozen=True, slots=True)
class PlanEntry:
    text: str
    status: Literal["pending", "in_progress", "completed"] = "pending"


@dataclass(frozen=True, slots=True)
class Approval:
    id: str
    call: ToolCall
    reason: str = ""
    offers_always: bool = False


@dataclass(frozen=True, slots=True)
class Field:
    """One part of a question. With no `choices` it takes free text."""

    id: str
    label: str
    choices: tuple[str, ...] = ()
    multiple: bool = False
    allows_other: bool = False
    secret: bool = False
    required: bool = True


@dataclass(frozen=True, slots=True)
class Question:
    """The agent, or one of its MCP servers, wants a form filled in or a URL visited."""

    id: str
    message: str
    fields: tuple[Field, ...] = ()
    url: str = ""


Answers = dict[str, list[str]]
"""By `Field.id`."""


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens of this turn alone, and how full the context is. Zero means not reported."""

    input_tokens: int = 0
    output_tokens: int = 0
    context_used: int = 0
    context_size: int = 0


@dataclass(frozen=True, slots=True)
class FileChange:
    """What the disk says that a turn did to a file. Paths are relative to the workspace."""

    path: str
    status: Literal["added", "modified", "deleted", "renamed"]
    added: int = 0
    removed: int = 0
