"""What the user asks for. A request is frozen when it is queued."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Permission = Literal["read-only", "ask", "edit", "full"]
PERMISSIONS: tuple[Permission, ...] = ("read-only", "ask", "edit", "full")
Mode = Literal["agent", "plan"]


@dataclass(frozen=True, slots=True)
class Attachment:
    """A snapshot of material that goes with a request as quoted reference."""

    kind: Literal["note", "file", "folder", "selection", "output", "reference", "image"]
    label: str
    text: str = ""
    path: str = ""
    """Where the text came from; for an image, the absolute path of our copy."""
    mime: str = ""
    data: str = ""
    """In Base64 and in place of a copy: the image of a conversation that is not saved."""


@dataclass(frozen=True, slots=True)
class TurnRequest:
    text: str
    agent: str
    workspace: str
    """The agent's working folder, as an absolute path."""
    permission: Permission = "ask"
    mode: Mode = "agent"
    options: Mapping[str, str] = field(default_factory=dict)
    """By `AgentOption.id`. An option that is absent keeps the agent's default."""
    attachments: tuple[Attachment, ...] = ()
    extra_folders: tuple[str, ...] = ()
    export_folders: tuple[str, ...] = ()
    """Folders that the agent may write to but not read."""

    @property
    def effective_permission(self) -> Permission:
        """Plan mode is read-only, whatever level the conversation has."""
        return "read-only" if self.mode == "plan" else self.permission
