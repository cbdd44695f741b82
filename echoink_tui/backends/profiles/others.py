"""The built-in agent, and the agents that we know only from their documentation."""

import sys

from echoink_tui.backends.profile import Hold, Profile, Start
from echoink_tui.backends.settings import CopilotSettings, GrokSettings
from echoink_tui.i18n import N_, language


def _hold_builtin(start: Start) -> Hold:
    mode = "read-only" if start.spec.permission == "read-only" else "ask"
    return Hold(environment={"LANGUAGE": language()}, mode=mode, carries_instructions=True)


BUILTIN = Profile(
    "builtin",
    N_("Built-in"),
    # -P keeps the working folder, which may be anybody's vault, out of the import path.
    (sys.executable, "-P", "-m", "echoink_tui.backends.builtin"),
    hold=_hold_builtin,
    needs_review=True,
)


def _hold_copilot(start: Start) -> Hold:
    """By itself it asks before it writes or runs a command. A denial outranks any allowance."""
    spec = start.spec
    arguments = [f"--allow-tool={server.name}" for server in spec.mcp_servers]
    arguments += [f"--add-dir={folder}" for folder in spec.extra_folders]
    if spec.permission == "read-only":
        arguments += ["--deny-tool=write", "--deny-tool=shell"]
    return Hold(arguments=tuple(arguments), environment={"COPILOT_ALLOW_ALL": "false"})


COPILOT = Profile(
    "copilot",
    "Copilot",
    ("copilot", "--acp"),
    settings=CopilotSettings,
    hold=_hold_copilot,
    always_records=True,
    asks_at_full=False,
    project_files=(
        *(f".github/{name}" for name in ("hooks", "copilot", "agents", "extensions", "mcp.json")),
        *(".mcp.json", ".claude/settings.json", ".claude/settings.local.json"),
    ),
    loads_regardless=lambda _file: True,
    install="npm install -g @github/copilot",
    maker="GitHub",
    login="copilot login",
    docs="https://docs.github.com/copilot/how-tos/set-up/install-copilot-cli",
)

GROK = Profile(
    "grok",
    "Grok",
    ("grok", "agent", "stdio"),
    settings=GrokSettings,
    always_records=True,
    # We know of no sandbox or tool list that would hold it to reading.
    levels=("ask", "edit", "full"),
    asks_at_full=False,
    project_files=(".grok", ".mcp.json", ".cursor/mcp.json"),
    loads_regardless=lambda _file: True,
    maker="xAI",
    login="grok login",
    docs="https://docs.x.ai",
    takes_images=False,
)
