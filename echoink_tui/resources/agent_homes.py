"""Where the agents keep their own skills and settings. We only ever read there."""

import json
import os
import re
from pathlib import Path
from typing import Any

from echoink_tui.protocol.json_object import Json

_STRING = r'("(?:\\.|[^"\\])*")'


def agent_home(agent: str) -> Path:
    user = Path.home()
    variable, usual = {
        "codex": ("CODEX_HOME", user / ".codex"),
        "claude": ("CLAUDE_CONFIG_DIR", user / ".claude"),
        "opencode": ("", Path(os.environ.get("XDG_CONFIG_HOME") or user / ".config", "opencode")),
        "hermes": ("HERMES_HOME", user / ".hermes"),
    }.get(agent, ("", user / f".{agent}"))
    return Path(os.environ.get(variable) or usual)


def read_settings(path: Path) -> Json:
    """Empty if the file is missing or broken, which is for its agent to report."""
    if not os.path.isfile(path):
        return {}
    import tomllib

    import yaml

    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".toml":
            return tomllib.loads(text)
        if path.suffix == ".yaml":
            return table(yaml.load(text, yaml.CBaseLoader))
        return table(json.loads(_without_comments(text)))
    except (OSError, ValueError, RecursionError, yaml.YAMLError):
        return {}


def table(value: Any, *keys: str) -> Json:
    """The mapping below `keys`, or an empty one."""
    for key in keys:
        value = table(value).get(key)
    return value if isinstance(value, dict) else {}


def _without_comments(text: str) -> str:
    """OpenCode and Gemini allow comments in their JSON, and OpenCode a last comma."""
    text = re.sub(rf"{_STRING}|//.*|/\*(?s:.*?)\*/", r"\1", text)
    return re.sub(rf"{_STRING}|,(?=\s*[}}\]])", r"\1", text)
