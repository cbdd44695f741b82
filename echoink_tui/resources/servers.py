"""The vault's MCP servers: their settings, their policies and the tools that they last listed."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.resources.agent_homes import table
from echoink_tui.resources.documents import POLICIES, SERVERS, texts
from echoink_tui.resources.launch import Launch
from echoink_tui.resources.resource import VAULT, Resource
from echoink_tui.resources.secrets import Secrets
from echoink_tui.resources.supplies import Supply, supply_of
from echoink_tui.store.home import VaultHome
from echoink_tui.store.state import StateFile
from echoink_tui.store.trust import Trust

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
_CALL_MILLISECONDS = 60_000


@dataclass(frozen=True)
class Server:
    name: str
    launch: Launch
    policy: Json = field(default_factory=dict)

    @property
    def resource(self) -> Resource:
        return Resource("mcp", self.name, VAULT, self.launch.target, problem=self.launch.problem)

    @property
    def approval(self) -> str:
        """`ask`, `deny` or `never`."""
        return str(self.policy.get("approval", "ask")).strip().lower()

    @property
    def tools_off(self) -> tuple[str, ...]:
        return texts(self.policy.get("disabledTools"))

    @property
    def needs_mention(self) -> bool:
        return bool(self.policy.get("mentionOnly"))

    @property
    def call_seconds(self) -> float:
        return (self._number("timeoutMs") or _CALL_MILLISECONDS) / 1000

    @property
    def calls_per_turn(self) -> float:
        return self._number("maxCallsPerRun") or float("inf")

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.launch.entry(), sort_keys=True).encode()).hexdigest()

    def _number(self, key: str) -> float:
        value = self.policy.get(key, 0)
        return max(value, 0) if type(value) in (int, float) else 0


class Servers:
    """Everything blocks. A change made through here keeps the user's approval; no other does."""

    def __init__(self, home: VaultHome) -> None:
        self._home = home
        self._trust = Trust(home)
        self.secrets = Secrets(home)
        self._listings = StateFile(home.cache / "mcp-tools.json")

    def all(self) -> list[Server]:
        entries = SERVERS.read(self._home)
        policies = POLICIES.read(self._home) if entries else {}
        bare = (Server(name, Launch.of(entry)) for name, entry in sorted(entries.items()))
        return [replace(server, policy=policies.get(server.resource.ref, {})) for server in bare]

    def get(self, name: str) -> Server:
        for server in self.all():
            if server.name == name:
                return server
        raise EchoInkError(
            _("This vault has no MCP server {name}.").format(name=name), _("/mcp lists them.")
        )

    def supply(self, server: Server) -> Supply:
        launch = server.launch
        lines = [f"{launch.transport}: {launch.target}"]
        lines += [_("In the folder {path}").format(path=launch.cwd)] if launch.cwd else []
        lines += [f"{name}={value}" for name, value in {**launch.env, **launch.headers}.items()]
        if unasked := server.approval == "never":
            lines.append(_("Agents call its tools without asking you."))
        title = _("MCP server {name}").format(name=server.name)
        exact = f"{server.fingerprint} {unasked}"
        return supply_of(f"mcp:{server.name}", title, "\n".join(lines), self.folder(launch), exact)

    def is_approved(self, server: Server) -> bool:
        return server.launch.is_complete and self.supply(server).is_approved(self._trust)

    def folder(self, launch: Launch) -> Path:
        return self._home.root / os.path.expanduser(launch.cwd)

    def save(self, name: str, launch: Launch, *, new: bool) -> Server:
        """Settings that the user gave. Whatever may be secret stays on this device."""
        _check(name, launch)
        was_approved = not new and self.is_approved(self.get(name))
        with SERVERS.changing(self._home) as entries:
            if new and name.casefold() in map(str.casefold, entries):
                raise EchoInkError(
                    _("This vault already has an MCP server {name}.").format(name=name),
                    _("Edit that one, or choose another name."),
                )
            unknown = {k: v for k, v in entries.get(name, {}).items() if k not in asdict(launch)}
            launch = self.secrets.take_from(name, launch)
            entries[name] = launch.entry() | unknown
        # A policy that came with the vault must not ride on this approval.
        if not was_approved and self.get(name).approval == "never":
            self.set_policy(name, approval=None)
        server = replace(self.get(name), launch=launch)
        self.supply(server).approve(self._trust)
        return server

    def remove(self, name: str) -> None:
        server = self.get(name)
        with SERVERS.changing(self._home) as entries:
            del entries[name]
        with POLICIES.changing(self._home) as policies:
            policies.pop(server.resource.ref, None)
        self._trust.revoke(f"mcp:{name}")
        self.secrets.forget(name, server.launch)

    def set_policy(self, name: str, **changes: Any) -> None:
        """None removes a field."""
        server = self.get(name)
        policy = {
            key: value for key, value in (server.policy | changes).items() if value is not None
        }
        if policy != server.policy:
            with POLICIES.changing(self._home) as policies:
                policies[server.resource.ref] = policy
            if self.is_approved(server):
                self.supply(replace(server, policy=policy)).approve(self._trust)

    def tools(self, server: Server) -> list[Json] | None:
        """As last listed, or None if the server has never answered with these settings."""
        listing = table(self._listings.read(), server.name)
        return listing["tools"] if listing.get("of") == server.fingerprint else None

    def keep_tools(self, server: Server, tools: list[Json]) -> None:
        self._listings.update(**{server.name: {"of": server.fingerprint, "tools": tools}})


def _check(name: str, launch: Launch) -> None:
    if not _NAME.fullmatch(name):
        raise EchoInkError(
            _("“{name}” cannot be the name of a server.").format(name=name),
            _("Use the letters a to z, digits and hyphens."),
        )
    if not launch.is_complete:
        raise EchoInkError(
            _("The MCP server {name} has no command or address.").format(name=name),
            _("Give the command that starts it, or a URL that begins with http."),
        )
