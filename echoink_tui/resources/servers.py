"""The vault's MCP servers: their settings, their secrets and the tools that they last listed."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.resources.agent_homes import table
from echoink_tui.resources.documents import POLICIES, SERVERS, texts
from echoink_tui.resources.resource import VAULT, Resource
from echoink_tui.resources.supplies import Supply, supply_of
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import config_dir
from echoink_tui.store.redaction import redacted
from echoink_tui.store.state import StateFile
from echoink_tui.store.trust import Trust

SECRET = re.compile(r"\$\{secret:([\w.-]+)\}")
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
_CALL_MILLISECONDS = 60_000


@dataclass(frozen=True)
class Launch:
    """How to reach a server."""

    transport: str = "stdio"
    command: str = ""
    args: tuple[str, ...] = ()
    cwd: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, entry: Json) -> "Launch":
        command, cwd, url = (str(entry.get(key) or "") for key in ("command", "cwd", "url"))
        env, headers = (
            {k: str(v) for k, v in table(entry, key).items() if v is not None}
            for key in ("env", "headers")
        )
        transport = str(entry.get("transport") or ("http" if url else "stdio")).lower()
        if transport == "stdio":
            return cls(transport, command, texts(entry.get("args")), cwd, env)
        return cls(transport, url=url, headers=headers)

    @property
    def is_complete(self) -> bool:
        if self.transport in ("http", "sse"):
            return self.url.lower().startswith(("http://", "https://", "${secret:"))
        return bool(self.command)

    @property
    def target(self) -> str:
        return self.url or shlex.join(filter(None, [self.command, *self.args]))

    def entry(self) -> Json:
        return {key: value for key, value in asdict(self).items() if value}


@dataclass(frozen=True)
class Server:
    name: str
    launch: Launch
    policy: Json = field(default_factory=dict)

    @property
    def resource(self) -> Resource:
        return Resource("mcp", self.name, VAULT, self.launch.target)

    @property
    def approval(self) -> str:
        """`ask`, `deny` or `never`."""
        return str(self.policy.get("approval", "ask"))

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
        self._secrets = StateFile(config_dir() / "secrets" / f"{home.data.name}.json")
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
            launch = self._without_secrets(name, launch)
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
        own = [secret for secret in self._secrets.read() if secret.startswith(f"{name}.")]
        self._secrets.update(**dict.fromkeys(set(own) & set(SECRET.findall(repr(server.launch)))))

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

    def secrets_of(self, server: Server) -> dict[str, str]:
        """From this device's store, or else from the environment variable of that name."""
        known = os.environ | {name: v for name, v in self._secrets.read().items() if v is not None}
        names = SECRET.findall(repr(server.launch))
        for name in set(names) - known.keys():
            cause = _("The MCP server {server} needs the secret {name}, which this device lacks.")
            raise EchoInkError(
                cause.format(server=server.name, name=name),
                _("Edit the server in /mcp and type the value in place of the reference."),
            )
        return {name: known[name] for name in names}

    def _without_secrets(self, name: str, launch: Launch) -> Launch:
        def hidden(label: str, value: str, is_secret: bool = True) -> str:
            if not value or not is_secret or SECRET.search(value):
                return value
            # A new value never replaces an old one, which another server may be using.
            taken = self._secrets.read()
            secret = base = re.sub(r"[^\w.-]", "-", f"{name}.{label}")
            for number in range(2, len(taken) + 3):
                if taken.get(secret) in (None, value):
                    break
                secret = f"{base}.{number}"
            self._secrets.update(**{secret: value})
            return f"${{secret:{secret}}}"

        def looks_secret(value: str, flag: str = "") -> bool:
            text = f"{flag}={value}" if flag.startswith("-") and value[:1] != "-" else value
            return not redacted(text).endswith(value) or bool(re.search(r"(?i)[?&]\w*key=", value))

        flags = zip(("", *launch.args), launch.args, strict=False)
        return replace(
            launch,
            args=tuple(hidden("argument", arg, looks_secret(arg, flag)) for flag, arg in flags),
            url=hidden("url", launch.url, looks_secret(launch.url)),
            env={key: hidden(key, value) for key, value in launch.env.items()},
            headers={key: hidden(key, value) for key, value in launch.headers.items()},
        )


def typed_launch(target: str, transport: str = "", pairs: str = "", cwd: str = "") -> Launch:
    """From a command line or a URL, and lines of `NAME=value` or `Header: value`."""
    values = {}
    for line in filter(str.strip, pairs.splitlines()):
        if not (pair := re.fullmatch(r"\s*([\w.-]+)\s*[=:]\s*(.*?)\s*", line)):
            raise EchoInkError(
                _("A line of the variables or headers has no name."), _("Write NAME=value.")
            )
        values[pair[1]] = pair[2]
    target = target.strip()
    if transport in ("http", "sse") or re.match(r"(?i)https?://", target):
        guess = "sse" if re.search(r"/sse/?(\?|$)", target) else "http"
        return Launch(
            transport if transport in ("http", "sse") else guess, url=target, headers=values
        )
    try:
        command, *args = shlex.split(target) or [""]
    except ValueError as error:
        raise EchoInkError(
            _("A quotation mark is not closed."), _("Correct the command.")
        ) from error
    return Launch("stdio", command, tuple(args), cwd.strip(), values)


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
