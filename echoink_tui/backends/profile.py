"""All that differs between agents, as data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from echoink_tui.backends.session import SessionSpec
from echoink_tui.backends.settings import AgentSettings, Provider
from echoink_tui.protocol.requests import PERMISSIONS, Permission


@dataclass(frozen=True)
class Hold:
    """What keeps an agent to a `SessionSpec`."""

    launcher: tuple[str, ...] = ()
    """What to run in place of the program."""
    arguments: tuple[str, ...] = ()
    """They come straight after the program."""
    environment: Mapping[str, str] = field(default_factory=dict)
    mode: str = ""
    """The ACP mode to set after every new, load and resume. The agent may not leave it."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """`_meta` of the request that opens the session."""
    opens_in: Path | None = None
    """The folder whose configuration the session loads, if not the working folder."""
    hidden: tuple[str, ...] = ()
    """Paths for the deny rules of the session's sandbox."""
    carries_instructions: bool = False


@dataclass(frozen=True)
class Start:
    """An agent that is about to be started."""

    spec: SessionSpec
    program: str
    settings: AgentSettings
    environment: Mapping[str, str]

    @property
    def home(self) -> Path:
        return Path(self.environment.get("HOME") or Path.home())


@dataclass(frozen=True)
class Profile:
    name: str
    title: str
    command: tuple[str, ...]
    protocol: Literal["acp", "codex"] = "acp"
    settings: type[AgentSettings] | None = None
    hold: Callable[[Start], Hold] | None = None
    """It may block on the disk. Without one, we can only answer what the agent chooses to ask."""
    divert_records: Callable[[Start, Path], Mapping[str, str]] | None = None
    """Prepares a throwaway folder for its records, and gives the variables that lead it there."""
    always_records: bool = False
    """We know no way to keep a session out of its own folders."""
    levels: tuple[Permission, ...] = PERMISSIONS
    asks_at_full: bool = True
    """Whether every command still comes to us at `full`, so that the blocklist holds."""
    has_deny_rules: bool = False
    project_files: tuple[str, ...] = ()
    """Files and folders of a working folder that can make the agent run or allow something."""
    loads_regardless: Callable[[Path], bool] | None = None
    """Whether it would use one of them even so. It then does not start until they are approved."""
    install: str = ""
    login: str = ""
    docs: str = ""
    maker: str = ""
    """Who receives the prompts, for an agent that serves one company's models."""
    base_url_variable: str = ""
    """The environment variable that sends them elsewhere."""
    announces_login: bool = False
    """Soon after its start it sends `auth/status_update`."""
    setup_method: str = ""
    """The only entry of `authMethods` while it has no credentials."""
    provider: Provider | None = None
    takes_images: bool | None = None
    """None: as the agent says."""
    needs_review: bool = False
    """What it writes in a Knowledge run always waits for the user."""
    archives: bool = False
    """It can take a session off its list without deleting it."""
    compact_command: bool = False
    """`/compact` works although the agent doesn't list it."""
    hidden_commands: tuple[str, ...] = ()
    """Its own slash commands that would go behind the harness's back."""
    steer_command: str = ""
    usage_is_cumulative: bool = False
    stop_wedges: bool = False
    """After a stop the process is of no use, but its session can be resumed."""
    loads_any_id: bool = False
    """An unknown session loads too, with an empty result."""
    error_as_text: str = ""
    """A pattern for the answers that are really a failure of the model."""
    chatter: str = ""
    """A pattern for chunks of text that are not meant for the user."""
