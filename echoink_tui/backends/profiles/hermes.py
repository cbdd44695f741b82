"""Hermes runs its shell unasked in every mode, and no setting takes the tool from it over ACP.

So below `full` it is started through `hermes_launcher.py`, in its own Python.
"""

import re
import shutil
from pathlib import Path

from echoink_tui.backends.profile import Hold, Profile, Start
from echoink_tui.backends.session import AgentError, SessionSpec
from echoink_tui.backends.settings import HermesSettings
from echoink_tui.backends.stand_in import stand_in
from echoink_tui.i18n import _

_READING = ["read_file", "search_files", "web_search", "web_extract", "vision_analyze", "todo"]
_RECALLING = ["skills_list", "skill_view", "session_search"]
_ASKING = ["write_file", "patch"]
_SETTINGS_AND_LOGIN = (
    *("config.yaml", ".env", "SOUL.md", "active_profile", "bin", "plugins/model-providers"),
    *("auth.json", "auth.lock", "auth", ".anthropic_oauth.json", "shared"),
    *("*_cache.json", "*_cache.yaml", "cache/*model*.json"),
)
_LAUNCHER = Path(__file__).with_name("hermes_launcher.py")
# What a script hands over to: its interpreter, or the program of a wrapper's `exec`.
_NEXT_PROGRAM = re.compile(
    r"""\A#!\s*(?:/usr/bin/env\s+)?(\S*python[\d.]*)\s|^(?:'''exec'|exec)\s+("[^"]+"|'[^']+'|\S+)""",
    re.MULTILINE,
)


def _hold(start: Start) -> Hold:
    assert isinstance(start.settings, HermesSettings)
    profile = ("--profile", start.settings.profile) if start.settings.profile else ()
    plugins = {} if start.spec.trusts_project_files else {"HERMES_ENABLE_PROJECT_PLUGINS": "0"}
    if start.spec.permission == "full":
        return Hold(arguments=profile, environment=plugins, mode="default")
    launcher = (_interpreter(start.program), "-I", str(_LAUNCHER), ",".join(_tools(start.spec)))
    return Hold(launcher=launcher, arguments=profile, environment=plugins, mode="default")


def _tools(spec: SessionSpec) -> list[str]:
    if not spec.tools:
        return []
    if spec.permission == "read-only":
        return _READING + _RECALLING
    return _READING + _RECALLING + _ASKING + ([] if spec.ephemeral else ["memory"])


def _divert_records(start: Start, scratch: Path) -> dict[str, str]:
    """With all its profiles, so that it chooses among them as it always does."""
    home = Path(start.environment.get("HERMES_HOME") or start.home / ".hermes")
    root = home.parent.parent if home.parent.name == "profiles" else home
    for folder in (root, *root.glob("profiles/*")):
        stand_in(folder, scratch / folder.relative_to(root), _SETTINGS_AND_LOGIN)
    return {"HERMES_HOME": str(scratch / home.relative_to(root))}


def _interpreter(program: str) -> str:
    """The Python that Hermes is installed in, through the wrappers that installers write."""
    step: str | None = program
    for _wrapper in range(4):
        if step is None:
            break
        if Path(step).name.startswith("python"):
            return step
        with open(step, errors="replace") as script:
            found = _NEXT_PROGRAM.search(script.read(4096))
        step = shutil.which((found[1] or found[2]).strip("\"'")) if found else None
    raise AgentError(
        _("EchoInk cannot take the shell from Hermes, as {program} leads to no Python.").format(
            program=program
        ),
        _("In Settings, set its path to the `hermes` in its virtual environment, or choose full."),
    )


HERMES = Profile(
    "hermes",
    "Hermes",
    ("hermes", "acp"),
    settings=HermesSettings,
    hold=_hold,
    divert_records=_divert_records,
    asks_at_full=False,
    project_files=(".hermes/plugins",),
    install="pipx install 'hermes-agent[acp,mcp]'",
    setup_method="hermes-setup",
    login="hermes setup",
    docs="https://hermes-agent.nousresearch.com/docs",
    takes_images=True,
    hidden_commands=("steer", "queue", "model"),
    steer_command="/steer",
    usage_is_cumulative=True,
    stop_wedges=True,
    loads_any_id=True,
    error_as_text=r"(Error: |API call failed.*)?HTTP \d{3}: |API call failed after",
)
