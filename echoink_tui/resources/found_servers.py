"""MCP servers in the agents' own settings. They can't be called until added to the vault."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from echoink_tui.protocol.json_object import Json
from echoink_tui.resources import discovery
from echoink_tui.resources.agent_homes import agent_home, read_settings, table
from echoink_tui.resources.documents import texts
from echoink_tui.resources.launch import Launch
from echoink_tui.resources.resource import Resource, as_name
from echoink_tui.resources.secrets import reference_to

# `${NAME}` in Claude, Hermes and Gemini, `{env:NAME}` in OpenCode.
_VARIABLE = re.compile(r"\$\{(\w+)\}|\{env:(\w+)\}")


@dataclass(frozen=True)
class FoundServer:
    resource: Resource
    launch: Launch


def found_servers(root: Path) -> list[FoundServer]:
    found = []
    for origin, path, entries, folder in _settings(root):
        for name, entry in entries.items():
            launch = _launch(table(entry), origin, folder)
            # Arguments and addresses may hold keys, so only the program or the host is shown.
            about = launch.command or re.sub(r".*?//(?:.*@)?([^/?]*).*", r"\1", launch.url)
            found.append(
                FoundServer(Resource("mcp", as_name(name), origin, about, path, ()), launch)
            )
    return found


def _settings(root: Path) -> Iterator[tuple[str, Path, Json, str]]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    for origin, path, key in [
        ("codex", agent_home("codex") / "config.toml", "mcp_servers"),
        ("claude", claude, "mcpServers"),
        ("opencode", agent_home("opencode") / "opencode.json", "mcp"),
        ("opencode", agent_home("opencode") / "opencode.jsonc", "mcp"),
        ("hermes", agent_home("hermes") / "config.yaml", "mcp_servers"),
        ("gemini", agent_home("gemini") / "settings.json", "mcpServers"),
        ("copilot", agent_home("copilot") / "mcp-config.json", "mcpServers"),
    ]:
        settings = read_settings(path)
        yield origin, path, table(settings, key) | table(settings, "projects", str(root), key), ""
    for plugin in discovery.plugins():
        for path in discovery.plugin_paths(plugin, "mcpServers", ".mcp.json", "mcp.json"):
            settings = read_settings(path)
            entries = settings.get("mcpServers", settings.get("mcp_servers", settings))
            yield plugin.origin, path, table(entries), str(plugin.path)


def _launch(entry: Json, origin: str, plugin_folder: str) -> Launch:
    def text(value: Any) -> str:
        value = re.sub(r"\$\{\w*PLUGIN_ROOT\}", lambda _root: plugin_folder, str(value or ""))
        return _VARIABLE.sub(lambda found: reference_to(found[1] or found[2]), value)

    def pairs(*keys: str) -> dict[str, str]:
        return {name: text(value) for key in keys for name, value in table(entry, key).items()}

    if url := text(entry.get("httpUrl") or entry.get("url")):
        headers = pairs("headers", "http_headers")
        headers |= {
            name: reference_to(variable) for name, variable in pairs("env_http_headers").items()
        }
        if variable := entry.get("bearer_token_env_var"):
            headers["Authorization"] = f"Bearer {reference_to(variable)}"
        # For Gemini a plain `url` has long meant SSE.
        usual = "sse" if origin == "gemini" and "httpUrl" not in entry else "http"
        is_sse = (entry.get("type") or entry.get("transport") or usual) == "sse"
        return Launch("sse" if is_sse else "http", url=url, headers=headers)
    words = (*(texts(entry.get("command")) or [""]), *texts(entry.get("args")))
    env = {name: reference_to(name) for name in texts(entry.get("env_vars")) if name in os.environ}
    cwd = os.path.join(plugin_folder, text(entry.get("cwd")))
    args = tuple(map(text, words[1:]))
    return Launch("stdio", text(words[0]), args, cwd, env | pairs("env", "environment"))
