"""`@Skills/name`, `@Agents/name` and `@MCP/name` in a message."""

import re
from collections.abc import Iterator

from echoink_tui.resources.resource import Kind, Resource

PREFIXES: dict[Kind, str] = {"agent": "Agents", "skill": "Skills", "mcp": "MCP"}

_KINDS = {prefix.lower(): kind for kind, prefix in PREFIXES.items()}
_MENTION = re.compile(r"(?<![A-Za-z0-9])@((?ai:agents|skills|mcp))/([\w.-]+)")


def mention_of(resource: Resource) -> str:
    """What a message says to use the resource; empty for one that is not used by name."""
    if resource.kind == "command":
        return f"/{resource.name}"
    return f"@{PREFIXES[resource.kind]}/{resource.name}" if resource.kind in PREFIXES else ""


def mentions(text: str) -> Iterator[tuple[Kind, str]]:
    return ((_KINDS[found[1].lower()], found[2]) for found in _MENTION.finditer(text))


def names(typed: str, resource: Resource) -> bool:
    """A full stop may follow the name, or Chinese text without a space."""
    typed, name = typed.casefold().rstrip("."), resource.name.casefold()
    return typed == name or (typed.startswith(name) and not typed[len(name)].isascii())
