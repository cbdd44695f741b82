"""The secrets of a vault's MCP servers. The vault holds `${secret:NAME}`, this device the value."""

import os
import re
from dataclasses import replace

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.resources.launch import Launch
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import config_dir
from echoink_tui.store.redaction import redacted
from echoink_tui.store.state import StateFile

SECRET = re.compile(r"\$\{secret:([\w.-]+)\}")


class Secrets:
    """Everything blocks."""

    def __init__(self, home: VaultHome) -> None:
        self._file = StateFile(config_dir() / "secrets" / f"{home.data.name}.json")

    def values(self, server: str, launch: Launch) -> dict[str, str]:
        """From this device's store, or else from the environment variable of that name."""
        known = os.environ | {name: v for name, v in self._file.read().items() if v is not None}
        names = _named_in(launch)
        for name in names - known.keys():
            cause = _("The MCP server {server} needs the secret {name}, which this device lacks.")
            raise EchoInkError(
                cause.format(server=server, name=name),
                _("Edit the server in /mcp and type the value in place of the reference."),
            )
        return {name: known[name] for name in names}

    def take_from(self, server: str, launch: Launch) -> Launch:
        """Store whatever may be secret, and give the launch with references in its place."""

        def hidden(label: str, value: str, is_secret: bool = True) -> str:
            if not value or not is_secret or SECRET.search(value):
                return value
            return reference_to(self._store(f"{server}.{label}", value))

        flags = zip(("", *launch.args), launch.args, strict=False)
        return replace(
            launch,
            args=tuple(hidden("argument", arg, _looks_secret(arg, flag)) for flag, arg in flags),
            url=hidden("url", launch.url, _looks_secret(launch.url)),
            env={key: hidden(key, value) for key, value in launch.env.items()},
            headers={key: hidden(key, value) for key, value in launch.headers.items()},
        )

    def forget(self, server: str, launch: Launch) -> None:
        own = {name for name in self._file.read() if name.startswith(f"{server}.")}
        self._file.update(**dict.fromkeys(own & _named_in(launch)))

    def _store(self, label: str, value: str) -> str:
        """A new value never replaces an old one, which another server may be using."""
        taken, base = self._file.read(), re.sub(r"[^\w.-]", "-", label)
        names = [base, *(f"{base}.{number}" for number in range(2, len(taken) + 2))]
        name = next(name for name in names if taken.get(name) in (None, value))
        self._file.update(**{name: value})
        return name


def reference_to(name: str) -> str:
    return f"${{secret:{name}}}"


def _named_in(launch: Launch) -> set[str]:
    return set(SECRET.findall(repr(launch)))


def _looks_secret(value: str, flag: str = "") -> bool:
    text = f"{flag}={value}" if flag.startswith("-") and value[:1] != "-" else value
    return not redacted(text).endswith(value) or bool(re.search(r"(?i)[?&]\w*key=", value))
