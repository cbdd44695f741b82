"""The ACP handshake, and the requests that make, resume and list sessions."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime

from echoink_tui import __version__
from echoink_tui.backends.profile import Hold, Profile
from echoink_tui.backends.rpc import RemoteError
from echoink_tui.backends.session import AgentError, NativeSummary, SessionSpec
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json

Request = Callable[[str, Json], Awaitable[Json]]

_VERSION = 1
_LISTED_SESSIONS = 500


async def initialize(request: Request, profile: Profile) -> Json:
    """The agent's reply. We offer no `fs` or `terminal`: agents use the disk, and we watch it."""
    capabilities = {
        "fs": {"readTextFile": False, "writeTextFile": False},
        "terminal": False,
        "elicitation": {"form": {}, "url": {}},
    }
    reply = await request(
        "initialize",
        {
            "protocolVersion": _VERSION,
            "clientCapabilities": capabilities,
            "clientInfo": {"name": "echoink", "title": "EchoInk", "version": __version__},
        },
    )
    if reply.get("protocolVersion") != _VERSION:
        raise AgentError(
            _("{agent} speaks ACP version {version}, and EchoInk speaks version 1.").format(
                agent=profile.title, version=reply.get("protocolVersion")
            ),
            _("Use a release of the agent that speaks version 1."),
        )
    return reply


def can(capabilities: Json, name: str) -> bool:
    """Session capabilities are empty objects, so only their presence counts."""
    return (capabilities.get("sessionCapabilities") or {}).get(name) not in (None, False)


def session_parameters(spec: SessionSpec, hold: Hold, capabilities: Json) -> Json:
    servers = [
        {
            "name": server.name,
            "command": server.command[0],
            "args": [*server.command[1:]],
            "env": [{"name": name, "value": value} for name, value in server.env.items()],
        }
        for server in spec.mcp_servers
    ]
    params: Json = {"cwd": str(spec.cwd), "mcpServers": servers}
    if spec.extra_folders and can(capabilities, "additionalDirectories"):
        params["additionalDirectories"] = [*map(str, spec.extra_folders)]
    return params | ({"_meta": hold.meta} if hold.meta else {})


async def resume_session(
    request: Request, profile: Profile, capabilities: Json, params: Json, *, replayed: bool
) -> Json | None:
    """None if the agent no longer has the session."""
    # Hermes's resume makes a new session of an unknown id; only its load tells them apart.
    loads = capabilities.get("loadSession")
    resumes = can(capabilities, "resume") and not (profile.loads_any_id or (replayed and loads))
    if resumes or loads:
        with suppress(RemoteError):
            result = await request("session/resume" if resumes else "session/load", params)
            return result if result or not profile.loads_any_id else None
    return None


async def list_sessions(request: Request, cwd: str) -> list[NativeSummary]:
    found: dict[str, NativeSummary] = {}
    page: Json = {}
    while len(found) < _LISTED_SESSIONS:
        reply, known = await request("session/list", {"cwd": cwd, **page}), len(found)
        for info in reply.get("sessions") or ():
            at = (
                datetime.fromisoformat(info["updatedAt"]).timestamp()
                if info.get("updatedAt")
                else 0
            )
            found[info["sessionId"]] = NativeSummary(info["sessionId"], info.get("title") or "", at)
        if not reply.get("nextCursor") or len(found) == known:
            break
        page = {"cursor": reply["nextCursor"]}
    return [*found.values()]
