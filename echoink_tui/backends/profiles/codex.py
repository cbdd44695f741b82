"""Codex. It is held by the parameters of its thread, in `backends/codex/thread.py`."""

from echoink_tui.backends.profile import Profile
from echoink_tui.backends.settings import CodexSettings

CODEX = Profile(
    "codex",
    "Codex",
    ("codex", "app-server"),
    protocol="codex",
    settings=CodexSettings,
    project_files=(".codex",),
    install="npm install -g @openai/codex",
    login="codex login",
    docs="https://developers.openai.com/codex/cli",
)
