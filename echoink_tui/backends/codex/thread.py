"""The parameters that hold a Codex thread to a spec."""

from echoink_tui.backends.codex.unreadable import MOST_RULES
from echoink_tui.backends.profile import Hold
from echoink_tui.backends.session import SessionSpec
from echoink_tui.backends.settings import Provider
from echoink_tui.protocol.json_object import Json

_OURS = "echoink"
_TOOL_SECONDS = 24 * 3600
"""A tool of ours may wait for the user."""
_TOOL_FEATURES = ("shell_tool", "multi_agent", "apps", "plugins", "image_generation", "view_image")


def thread_parameters(
    spec: SessionSpec, provider: Provider | None, own_config: Json, hold: Hold
) -> Json:
    """A thread always opens read-only: a wider one makes Codex record the folder as trusted."""
    trust = "trusted" if spec.trusts_project_files else "untrusted"
    config: Json = {
        "projects": {str(path): {"trust_level": trust} for path in (spec.cwd, *spec.cwd.parents)},
        "mcp_servers": _servers(spec, own_config.get("mcp_servers") or {}),
        "tools.update_plan.enabled": spec.tools,
        # With a goal, Codex starts turns by itself, which no snapshot would cover.
        "features.goals": False,
    }
    if opens_in := hold.opens_in:
        config["projects"] = {str(opens_in): {"trust_level": "trusted"}}
    if not spec.tools:
        config |= {f"features.{name}": False for name in _TOOL_FEATURES} | {
            "web_search": "disabled"
        }
    instructions = [own_config.get("developer_instructions"), spec.instructions]
    params: Json = {
        "cwd": str(opens_in or spec.cwd),
        "sandbox": "read-only",
        "approvalPolicy": "never" if spec.permission == "read-only" else "on-request",
        "approvalsReviewer": "user",
        "developerInstructions": "\n\n".join(filter(None, instructions)) or None,
        "config": config,
    }
    if hold.hidden:
        rules = {
            "extends": ":read-only",
            "filesystem": dict.fromkeys(hold.hidden[:MOST_RULES], "deny"),
        }
        config |= {"permissions": {_OURS: rules}, "default_permissions": _OURS}
        del params["sandbox"]
    if provider:
        config[f"model_providers.{_OURS}"] = _provider(provider)
        params |= {"modelProvider": _OURS, "model": next(iter(provider.models), None)}
    return params


def turn_parameters(spec: SessionSpec) -> Json:
    """Below `full`, a command runs where it cannot write unless we approve it. Patches ask."""
    params: Json = {"cwd": str(spec.cwd)}
    if spec.permission != "full":
        return params
    # `untrusted` asks before every command, which lets the blocklist see it.
    return params | {"sandboxPolicy": {"type": "dangerFullAccess"}, "approvalPolicy": "untrusted"}


def _servers(spec: SessionSpec, theirs: Json) -> Json:
    servers: Json = {}
    for name, server in theirs.items():
        if spec.permission == "read-only":
            servers[name] = {"enabled": False}
        elif spec.permission != "full":
            tools = {tool: {"approval_mode": "prompt"} for tool in server.get("tools") or ()}
            servers[name] = {"default_tools_approval_mode": "prompt", "tools": tools}
    for ours in spec.mcp_servers:
        servers[ours.name] = {
            "command": ours.command[0],
            "args": [*ours.command[1:]],
            "env": dict(ours.env),
            "enabled": True,
            "default_tools_approval_mode": "approve",
            "tool_timeout_sec": _TOOL_SECONDS,
        }
    return servers


def _provider(provider: Provider) -> Json:
    entry: Json = {
        "name": provider.base_url,
        "base_url": provider.base_url,
        "wire_api": "responses",
    }
    if provider.api_key:
        entry["experimental_bearer_token"] = provider.api_key
    elif provider.api_key_variable:
        entry["env_key"] = provider.api_key_variable
    return entry
