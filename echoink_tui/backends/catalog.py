"""The agents that the user can choose from: the known ones, and those of the settings."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

from echoink_tui.backends.profile import Profile
from echoink_tui.backends.profiles.claude import CLAUDE
from echoink_tui.backends.profiles.codex import CODEX
from echoink_tui.backends.profiles.gemini import GEMINI
from echoink_tui.backends.profiles.hermes import HERMES
from echoink_tui.backends.profiles.opencode import OPENCODE
from echoink_tui.backends.profiles.others import BUILTIN, COPILOT, GROK
from echoink_tui.backends.programs import find_program
from echoink_tui.backends.session import AgentError
from echoink_tui.backends.settings import AgentSettings, AgentsSettings
from echoink_tui.i18n import _
from echoink_tui.protocol.offers import AgentOffer
from echoink_tui.store.settings import Section, Settings

CUSTOM = "custom"
"""The name of the agent that `--agent-command` gives."""
KNOWN = {
    profile.name: profile for profile in (CODEX, OPENCODE, HERMES, CLAUDE, GEMINI, COPILOT, GROK)
}
SECTIONS: list[type[Section]] = [
    AgentsSettings,
    *(profile.settings for profile in KNOWN.values() if profile.settings),
]

# Agents report no speeds, so the makers' names for their small models stand in, fastest first.
_FAST_MODELS = ("nano", "flash-lite", "spark", "haiku", "mini", "flash", "fast", "small")


class AgentCatalog:
    def __init__(self, settings: Settings, custom_command: str | None = None) -> None:
        self._settings = settings
        self._custom_command = custom_command

    @property
    def general(self) -> AgentsSettings:
        return self._settings.get(AgentsSettings)

    def names(self) -> list[str]:
        known = [name for name, profile in KNOWN.items() if self.settings(profile).enabled]
        one_off = [CUSTOM] if self._custom_command else []
        return [*dict.fromkeys([*one_off, *known, *self._own_names(), BUILTIN.name])]

    def profile(self, name: str) -> Profile:
        if name == CUSTOM and self._custom_command:
            profile = _custom(name, self._custom_command)
            return replace(profile, title=os.path.basename(profile.command[0]))
        if name == BUILTIN.name:
            return replace(BUILTIN, title=_(BUILTIN.title))
        if name in KNOWN:
            return KNOWN[name]
        if provider := self.general.providers.get(name):
            return replace(CODEX, name=name, title=f"{CODEX.title} ({name})", provider=provider)
        if name in self.general.custom:
            return _custom(name, self.general.custom[name])
        raise AgentError(
            _("There is no agent {name}.").format(name=name),
            _("Give its --agent-command again, or choose another agent.")
            if name == CUSTOM
            else _("Choose one of: {names}.").format(names=", ".join(self.names())),
            "missing",
        )

    def settings(self, profile: Profile) -> AgentSettings:
        return self._settings.get(profile.settings) if profile.settings else AgentSettings()

    def program(self, profile: Profile, *, ask_shell: bool = True) -> str | None:
        return find_program(self.settings(profile).path or profile.command[0], ask_shell=ask_shell)

    def installed(self) -> list[str]:
        """Those whose program is found without asking the login shell, the built-in one aside."""
        names = (name for name in self.names() if name != BUILTIN.name)
        return [name for name in names if self.program(self.profile(name), ask_shell=False)]

    def environment(self, profile: Profile) -> dict[str, str]:
        general, own = self.general, self.settings(profile)
        if own.environment_set and own.environment_set not in general.environment_sets:
            raise AgentError(
                _("There is no environment set {name}.").format(name=own.environment_set),
                _("Add it, or choose another, in Settings."),
            )
        names = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy") if general.proxy else ()
        return {
            **os.environ,
            **dict.fromkeys(names, general.proxy),
            **general.environment_sets.get(own.environment_set, {}),
            **own.environment,
        }

    def first_options(self, name: str) -> Mapping[str, str]:
        return self.settings(KNOWN[name]).options if name in KNOWN else {}

    def utility_options(self, name: str, offer: AgentOffer) -> dict[str, str] | None:
        """The options for small jobs, or None for an agent whose tools we cannot take away."""
        profile = self.profile(name)
        if not profile.settings or "read-only" not in profile.levels:
            return None
        listed = {option.id: option for option in offer.options}
        options = {}
        if "model" in listed:
            # Never another provider's model: the user has not chosen to send notes there.
            provider = re.match(r"(?:[^/:]+[/:])?", listed["model"].current)
            prefix = provider[0] if provider else ""
            models = [c.value for c in listed["model"].choices if c.value.startswith(prefix)]
            fast = (m for word in _FAST_MODELS for m in models if re.search(rf"\b{word}\b", m))
            options["model"] = next(fast, "")
        options["model"] = self.settings(profile).utility_model or options.get("model", "")
        if "effort" in listed and any(c.value == "low" for c in listed["effort"].choices):
            options["effort"] = "low"
        return {option: value for option, value in options.items() if value}

    def _own_names(self) -> list[str]:
        return [name for name in (*self.general.providers, *self.general.custom) if name != CUSTOM]


def _custom(name: str, command_line: str) -> Profile:
    try:
        program, *arguments = shlex.split(command_line)
    except ValueError as error:
        raise AgentError(
            _("The agent command {command!r} is empty or has an open quote.").format(
                command=command_line
            ),
            _("Write it as you would in a shell."),
        ) from error
    return Profile(name, name, (program, *arguments), asks_at_full=False)
