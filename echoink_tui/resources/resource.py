"""One thing that agents can be given, and where it is switched on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from echoink_tui.i18n import N_

Kind = Literal["skill", "command", "agent", "mcp", "plugin", "bundle"]

KINDS: dict[Kind, str] = {
    "skill": N_("skill"),
    "command": N_("command"),
    "agent": N_("agent"),
    "mcp": N_("server"),
    "plugin": N_("plugin"),
    "bundle": N_("tools"),
}
WRITING = "editor-actions"
SCOPES = {"chat": N_("Chat"), "knowledge": N_("Knowledge"), WRITING: N_("Writing")}
TURN_SCOPES = ("chat", "knowledge")
VAULT = "vault"
BUILT_IN = "echoink"


@dataclass(frozen=True)
class Resource:
    kind: Kind
    name: str
    origin: str
    """`vault`, `echoink`, or the agent in whose folders it was found."""
    description: str = ""
    path: Path | None = None
    scopes: tuple[str, ...] = TURN_SCOPES
    """Where it is on until the user switches it."""
    plugin: "Resource | None" = None
    problem: str = ""

    @property
    def ref(self) -> str:
        if (self.origin, self.kind) == (VAULT, "skill"):
            return f"echoink://vault/{self.name}"
        return f"echoink://{self.origin}/{self.kind}/{self.name}"

    @property
    def switchable(self) -> tuple[str, ...]:
        """Writing actions have no tools and no message, so only a skill's text can reach them."""
        return tuple(SCOPES) if self.kind in ("skill", "plugin") else TURN_SCOPES

    def matches(self, query: str) -> bool:
        text = f"{self.name} {self.ref} {self.kind} {self.path or ''} {self.description}".casefold()
        return all(word in text for word in query.casefold().split())


def scope_of(purpose: str) -> str:
    return "knowledge" if purpose == "knowledge" else "chat"


def as_name(title: str) -> str:
    """A name that can follow `/` or `@Agents/`."""
    return "-".join("".join(c if c.isalnum() or c in "._-" else " " for c in title).split())
