"""The built-in agent, and the agents for which we know only how to start them."""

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

COPILOT = Profile(
    "copilot",
    "Copilot",
    ("copilot", "--acp"),
    settings=CopilotSettings,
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
    maker="xAI",
    login="grok login",
    docs="https://docs.x.ai",
    takes_images=False,
)
