"""How to reach an MCP server, as a file or the user gives it."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.plaintext import folded
from echoink_tui.protocol.json_object import Json
from echoink_tui.resources.agent_homes import table
from echoink_tui.resources.documents import texts


@dataclass(frozen=True)
class Launch:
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
        transport = folded(str(entry.get("transport") or ("http" if url else "stdio"))).strip()
        if transport == "stdio":
            return cls(transport, command, texts(entry.get("args")), cwd, env)
        return cls(transport, url=url, headers=headers)

    @property
    def is_complete(self) -> bool:
        if self.transport in ("http", "sse"):
            return self.url.lower().startswith(("http://", "https://", "${secret:"))
        return bool(self.command)

    @property
    def problem(self) -> str:
        is_known = self.transport in ("stdio", "http", "sse")
        return "" if is_known else _("Its transport must be stdio, http or sse.")

    @property
    def target(self) -> str:
        return self.url or shlex.join(filter(None, [self.command, *self.args]))

    def entry(self) -> Json:
        return {key: value for key, value in asdict(self).items() if value}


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
