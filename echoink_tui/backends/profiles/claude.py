"""Claude, through its ACP adapter. The options go to the Claude Agent SDK."""

import re
from pathlib import Path
from typing import Any

from echoink_tui.backends.profile import Hold, Profile, Start
from echoink_tui.backends.settings import ClaudeSettings

_READING = ["Read", "Grep", "Glob", "WebSearch", "WebFetch", "AskUserQuestion"]
_WRITING = ["Edit", "Write", "NotebookEdit", "Bash"]
# A list of its own, since Claude has tools that write unasked, such as the one for worktrees.
_OTHERS = ["Agent", "Skill", "TodoWrite", "TaskOutput", "TaskStop"]


def _hold(start: Start) -> Hold:
    spec = start.spec
    denied = [*map(_pattern, spec.unreadable)]
    options: dict[str, Any] = {
        "settings": {
            # `ask` outranks the user's own `allow` rules; the mode alone would not.
            "permissions": {"ask": _WRITING, "deny": [f"Read({path})" for path in denied]},
            "sandbox": {"autoAllowBashIfSandboxed": False},
        },
        "allowedTools": [f"mcp__{server.name}" for server in spec.mcp_servers],
        "disallowedTools": ["EnterPlanMode", "ExitPlanMode"],
        "settingSources": ["user", "project", "local"] if spec.trusts_project_files else ["user"],
        "strictMcpConfig": spec.permission != "full" or not spec.trusts_project_files,
        "persistSession": not spec.ephemeral,
    }
    if not spec.tools:
        options["tools"] = []
    elif spec.permission != "full":
        options["tools"] = _READING + ([] if spec.permission == "read-only" else _WRITING + _OTHERS)
    meta = {"claudeCode": {"options": options}, "systemPrompt": {"append": spec.instructions}}
    return Hold(mode="default", meta=meta, carries_instructions=True)


def _pattern(path: Path) -> str:
    """In gitignore syntax, where a path from the root starts with two slashes."""
    return "/" + re.sub(r"[\\*?\[\]()]", "?", path.as_posix())


CLAUDE = Profile(
    "claude",
    "Claude",
    ("claude-agent-acp",),
    settings=ClaudeSettings,
    hold=_hold,
    has_deny_rules=True,
    project_files=(".claude", ".mcp.json"),
    install="npm install -g @agentclientprotocol/claude-agent-acp",
    maker="Anthropic",
    base_url_variable="ANTHROPIC_BASE_URL",
    announces_login=True,
    login="claude-agent-acp --cli auth login",
    docs="https://github.com/agentclientprotocol/claude-agent-acp",
)
