"""The settings of agents. They reach an agent as arguments and environment, never as its files."""

from dataclasses import dataclass

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting


@dataclass(frozen=True)
class Provider:
    """A service with the Responses API, which Codex uses in place of its own."""

    base_url: str
    models: tuple[str, ...]
    api_key: str = ""
    api_key_variable: str = ""


@dataclass(frozen=True)
class AgentsSettings(Section):
    key = "agents"
    title = N_("Agents")

    custom: dict[str, str] = setting({}, N_("More ACP agents, each as name: command line."))
    providers: dict[str, Provider] = setting(
        {},
        N_(
            "Responses-compatible providers for Codex, by name, each with base_url, models, and"
            " api_key or api_key_variable. Each is listed as an agent."
        ),
    )
    environment_sets: dict[str, dict[str, str]] = setting(
        {}, N_("Saved sets of environment variables, by name.")
    )
    proxy: str = setting("", N_("The URL of a proxy for every agent."))
    start_seconds: float = setting(45, N_("How long an agent may take to start."))
    silence_seconds: float = setting(
        300, N_("How long an agent may say nothing. While a tool runs, six times as long.")
    )


@dataclass(frozen=True)
class AgentSettings(Section):
    """One agent's. Each known agent has a section of this shape, under its name."""

    enabled: bool = setting(True, N_("Offer this agent."))
    path: str = setting("", N_("The agent's program. Empty: look for it."))
    arguments: tuple[str, ...] = setting((), N_("More arguments for the program."))
    environment_set: str = setting("", N_("The saved set of environment variables to use."))
    environment: dict[str, str] = setting({}, N_("More environment variables."))
    options: dict[str, str] = setting({}, N_("First options, such as model and effort."))
    utility_model: str = setting("", N_("The model for small jobs. Empty: the fastest listed."))


class CodexSettings(AgentSettings):
    key = "codex"
    title = "Codex"


@dataclass(frozen=True)
class OpenCodeSettings(AgentSettings):
    key = "opencode"
    title = "OpenCode"

    agent: str = setting("", N_("The OpenCode agent to work as. Empty: EchoInk's own."))


@dataclass(frozen=True)
class HermesSettings(AgentSettings):
    key = "hermes"
    title = "Hermes"

    profile: str = setting("", N_("The Hermes profile to use. Empty: the active one."))


class ClaudeSettings(AgentSettings):
    key = "claude"
    title = "Claude"


class GeminiSettings(AgentSettings):
    key = "gemini"
    title = "Gemini"


class CopilotSettings(AgentSettings):
    key = "copilot"
    title = "Copilot"


class GrokSettings(AgentSettings):
    key = "grok"
    title = "Grok"
