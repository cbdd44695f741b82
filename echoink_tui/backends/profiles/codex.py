"""Codex. Most of its hold is in the parameters of its thread: `backends/codex/thread.py`."""

from echoink_tui.backends.profile import Hold, Profile, Start
from echoink_tui.backends.settings import CodexSettings


def _hold(start: Start) -> Hold:
    from echoink_tui.backends.codex.rules import folder_that_asks_again
    from echoink_tui.backends.codex.unreadable import hidden_paths

    hidden = () if start.spec.permission == "full" else tuple(hidden_paths(start.spec))
    return Hold(opens_in=folder_that_asks_again(start.environment), hidden=hidden)


CODEX = Profile(
    "codex",
    "Codex",
    ("codex", "app-server"),
    protocol="codex",
    settings=CodexSettings,
    hold=_hold,
    has_deny_rules=True,
    archives=True,
    project_files=(".codex",),
    install="npm install -g @openai/codex",
    login="codex login",
    docs="https://developers.openai.com/codex/cli",
)
