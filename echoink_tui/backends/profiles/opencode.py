"""OpenCode edits and runs commands unasked, so it works as an agent of ours with its own rules."""

import json
from pathlib import Path
from typing import Any

from echoink_tui.backends.profile import Hold, Profile, Start
from echoink_tui.backends.session import SessionSpec
from echoink_tui.backends.settings import OpenCodeSettings
from echoink_tui.backends.stand_in import stand_in

_OURS = "echoink"
_READING = ("grep", "glob", "list", "todowrite", "skill", "external_directory")
# The rules travel in one environment variable, which Linux limits to 128 KiB.
_RULE_CHARACTERS = 25_000


def _hold(start: Start) -> Hold:
    assert isinstance(start.settings, OpenCodeSettings)
    spec, chosen = start.spec, start.settings.agent or _OURS
    config = json.loads(start.environment.get("OPENCODE_CONFIG_CONTENT") or "{}")
    agents = config.setdefault("agent", {})
    # A slash command may run as one of OpenCode's own agents, so they are held too.
    for name in ("build", "plan", chosen):
        agents.setdefault(name, {}).update(mode="primary", permission=_rules(spec))
    for name in ("general", "explore"):
        agents.setdefault(name, {}).update(disable=True)
    environment = {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}
    if not spec.trusts_project_files:
        environment["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
    return Hold(environment=environment, mode=chosen)


def _rules(spec: SessionSpec) -> dict[str, Any]:
    """The last rule that matches wins."""
    if not spec.tools:
        return {"*": "deny"}
    otherwise = "deny" if spec.permission == "read-only" else "ask"
    return {
        **dict.fromkeys(("*", "edit", "bash"), otherwise),
        **dict.fromkeys(_READING, "allow"),
        "read": _read_rules(spec),
        # A subagent inherits no rules, and what it asks never reaches us.
        "task": "deny",
        **{f"{server.name}_*": "allow" for server in spec.mcp_servers},
    }


def _read_rules(spec: SessionSpec) -> dict[str, str] | str:
    # OpenCode matches a path relative to the Git root, or to / where there is none.
    def ending(path: Path) -> str:
        return f"*{path.relative_to(spec.cwd) if path.is_relative_to(spec.cwd) else path.name}"

    patterns = [*map(ending, spec.unreadable), *(f"{ending(f)}/*" for f in spec.export_folders)]
    if len(json.dumps(patterns)) > _RULE_CHARACTERS:
        return "ask"  # and the harness answers from the same list
    return {"*": "allow", **dict.fromkeys(["*.env", *patterns], "deny")}


def _divert_records(start: Start, scratch: Path) -> dict[str, str]:
    data = Path(start.environment.get("XDG_DATA_HOME") or start.home / ".local/share")
    stand_in(data, scratch, ["opencode/auth.json"])
    return {"XDG_DATA_HOME": str(scratch), "OPENCODE_DB": ":memory:"}


def _may_bring_a_plugin(file: Path) -> bool:
    """A second loader in OpenCode runs plugins whether or not project settings are disabled."""
    if file.name.lower() not in ("opencode.json", "opencode.jsonc"):
        return file.suffix.lower() != ".md"
    try:
        return any("plugin" in key or "{" in key for key in dict(json.loads(file.read_bytes())))
    except (ValueError, TypeError, RecursionError):
        return True


OPENCODE = Profile(
    "opencode",
    "OpenCode",
    ("opencode", "acp"),
    settings=OpenCodeSettings,
    hold=_hold,
    divert_records=_divert_records,
    has_deny_rules=True,
    project_files=("opencode.json", "opencode.jsonc", ".opencode"),
    loads_regardless=_may_bring_a_plugin,
    install="npm install -g opencode-ai",
    login="opencode auth login",
    docs="https://opencode.ai/docs",
    compact_command=True,
    hidden_commands=("review",),
)
