"""Gemini is held by a policy file of ours, which outranks the user's own allowances."""

import hashlib
import json
import re
from pathlib import Path

from echoink_tui.backends.profile import Hold, Profile, Start
from echoink_tui.backends.session import SessionSpec
from echoink_tui.backends.settings import GeminiSettings
from echoink_tui.backends.stand_in import stand_in
from echoink_tui.store.paths import cache_dir, private_dir, write_private

_READING = ["read_file", "glob", "grep_search", "list_directory", "google_web_search"]
_WAYS_OUT = ["invoke_agent", "enter_plan_mode", "exit_plan_mode"]
_SETTINGS_AND_LOGIN = (
    ".env",
    "settings.json",
    "GEMINI.md",
    "installation_id",
    "trustedFolders.json",
    "google_accounts.json",
    "oauth_creds.json",
    "gemini-credentials.json",
)


def _hold(start: Start) -> Hold:
    spec = start.spec
    arguments = ["--admin-policy", str(_policy_file(_policy(spec)))]
    for folder in (*spec.extra_folders, *spec.export_folders):
        arguments += ["--include-directories", str(folder)]
    if spec.permission != "full":
        # A server that the user's settings trust is never asked about, whatever the policy says.
        for name in [server.name for server in spec.mcp_servers] or ["none"]:
            arguments += ["--allowed-mcp-server-names", name]
    trust = {"GEMINI_CLI_TRUST_WORKSPACE": json.dumps(spec.trusts_project_files)}
    return Hold(arguments=tuple(arguments), environment=trust, mode="default")


def _policy(spec: SessionSpec) -> str:
    asks = spec.tools and spec.permission != "read-only"
    rules = [_rule("ask_user" if asks else "deny", 900, toolName="*")]
    # With no tool at all, Gemini would send an empty declaration. Listing stays in the folder.
    allowed = [*_READING, "update_topic"] if spec.tools else ["list_directory"]
    rules.append(_rule("allow", 910, toolName=allowed))
    # Over ACP, a rule for one server matches none of its calls. Below full, only ours are on.
    rules.append(_rule("allow", 910, toolName="*", mcpName="*"))
    rules.append(_rule("deny", 920, toolName=_WAYS_OUT))
    for path in (*spec.unreadable, *spec.export_folders):
        named = path.relative_to(spec.cwd) if path.is_relative_to(spec.cwd) else path
        as_argument = json.dumps(named.as_posix(), ensure_ascii=False)[1:-1]
        pattern = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", as_argument)
        rules.append(_rule("deny", 920, toolName=_READING, argsPattern=f'["/]{pattern}["/]'))
    return "\n".join(rules)


def _rule(decision: str, priority: int, **match: object) -> str:
    """JSON's strings and lists are TOML's too."""
    fields = match | {"decision": decision, "priority": priority}
    lines = (
        f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items()
    )
    return "".join(["[[rule]]\n", *lines])


def _policy_file(policy: str) -> Path:
    data = policy.encode(errors="replace")
    path = private_dir(cache_dir(), "policies") / f"{hashlib.sha256(data).hexdigest()[:16]}.toml"
    write_private(path, data)
    return path


def _divert_records(start: Start, scratch: Path) -> dict[str, str]:
    home = Path(start.environment.get("GEMINI_CLI_HOME") or start.home)
    stand_in(home, scratch, [".env", *(f".gemini/{name}" for name in _SETTINGS_AND_LOGIN)])
    return {"GEMINI_CLI_HOME": str(scratch)}


def _sets_the_account(file: Path) -> bool:
    """Gemini takes its API key and its project from `.env` even in a folder that it distrusts."""
    return file.name == ".env" and bool(
        re.search(rb"(GEMINI|GOOGLE)_(API|CLOUD)_", file.read_bytes())
    )


GEMINI = Profile(
    "gemini",
    "Gemini",
    ("gemini", "--acp"),
    settings=GeminiSettings,
    hold=_hold,
    divert_records=_divert_records,
    has_deny_rules=True,
    project_files=(".gemini", ".env"),
    loads_regardless=_sets_the_account,
    install="npm install -g @google/gemini-cli",
    maker="Google",
    base_url_variable="GOOGLE_GEMINI_BASE_URL",
    login="gemini",
    docs="https://geminicli.com/docs",
    chatter=r"\[MODE_UPDATE\] \w+$",
)
