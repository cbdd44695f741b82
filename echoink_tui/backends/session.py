"""What the harness and a backend promise each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from echoink_tui.errors import EchoInkError
from echoink_tui.protocol.events import Event, Outcome
from echoink_tui.protocol.offers import AgentOffer
from echoink_tui.protocol.requests import Attachment, Mode, Permission
from echoink_tui.protocol.steps import Answers, Approval, Decision, Question
from echoink_tui.store.paths import cache_dir, private_dir

Trouble = Literal["missing", "login", "limit", "network", "timeout", "exit", "refused", "other"]


class AgentError(EchoInkError):
    """The agent could not start, or could not finish its turn."""

    def __init__(self, cause: str, next_step: str, trouble: Trouble = "other") -> None:
        super().__init__(cause, next_step)
        self.trouble = trouble


@dataclass(frozen=True)
class McpServer:
    """A stdio server of ours for the agent to start. The agent calls it unasked at every level,
    so it either only reads or asks the user by itself."""

    name: str
    command: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SessionSpec:
    """All that is fixed for the life of an agent process. When any of it changes, the harness
    closes the process and resumes the session in a new one."""

    agent: str
    cwd: Path
    permission: Permission
    """At `read-only` the agent is held by its own sandbox or tool list. At every other level it
    asks the host before each edit and command, and the host answers by the level."""
    mode: Mode = "agent"
    instructions: str = ""
    """Added to the system prompt, or to the first prompt where the agent has no such thing."""
    mcp_servers: tuple[McpServer, ...] = ()
    extra_folders: tuple[Path, ...] = ()
    export_folders: tuple[Path, ...] = ()
    """The agent may write there, but not read."""
    unreadable: tuple[Path, ...] = ()
    """Files for the agent's deny rules, where it has any."""
    trusts_project_files: bool = False
    """Whether the agent may load the hooks, servers and settings that `cwd` supplies."""
    conversation: str = ""
    """The id of the conversation that the agent works for, if any."""
    tools: bool = True
    ephemeral: bool = False
    """Ask the agent to keep no record, where it can."""
    confidential: bool = False
    """Whatever it records all the same goes to a folder that is removed when its process ends."""
    reads_past_turns: bool = field(default=False, compare=False)
    """Fill `Session.past_turns` on resuming. It is no reason to replace a process."""


def toolless_spec(agent: str) -> SessionSpec:
    """For jobs that need only the model: no tools, no record, and an empty folder of ours."""
    folder = private_dir(cache_dir(), "empty")
    # Trusted, or Gemini would not read the key in the user's own `.env`.
    return SessionSpec(
        agent, folder, "read-only", trusts_project_files=True, tools=False, ephemeral=True
    )


@dataclass(frozen=True)
class Prompt:
    text: str
    references: str = ""
    """Quoted material, sent as a block of its own ahead of `text`."""
    images: tuple[Attachment, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class NativeSummary:
    """A session in the agent's own store."""

    id: str
    title: str
    updated_at: float


@dataclass
class PastTurn:
    """A turn as the agent's own store tells it. A time of zero is unknown."""

    text: str = ""
    events: list[Event] = field(default_factory=list)
    outcome: Outcome = "completed"
    error: str = ""
    started_at: float = 0
    ended_at: float = 0


class Host(Protocol):
    """The harness, as a backend sees it."""

    def emit(self, event: Event) -> None:
        """Text, thoughts, tool calls, plans, usage and notices of the running prompt."""

    def offered(self, offer: AgentOffer) -> None:
        """The whole offer, at the start and whenever it changes."""

    async def approve(self, approval: Approval) -> Decision: ...

    async def ask(self, question: Question) -> Answers | None:
        """None when the user declines."""


class Session(Protocol):
    """One agent process with one native session in it."""

    @property
    def id(self) -> str: ...

    @property
    def resumed(self) -> bool:
        """Whether the agent really has the history of the session that it was asked to resume."""

    @property
    def past_turns(self) -> Sequence[PastTurn]:
        """Oldest first, if the spec asked for them and the agent can tell."""

    @property
    def usable(self) -> bool:
        """False once the process has died or must be replaced before the next prompt."""

    @property
    def provider(self) -> str:
        """Who receives the prompts, if the agent tells."""

    async def is_logged_in(self) -> bool | None:
        """None if the agent doesn't tell."""

    async def prompt(self, prompt: Prompt) -> Literal["completed", "cancelled"]:
        """Run one turn. Raises `AgentError` for every failure, silence included."""

    async def cancel(self) -> None:
        """Make `prompt` return soon, with no command of the agent's left running."""

    async def steer(self, text: str) -> None:
        """Add to the running turn. Only for an agent with the `steer` ability."""

    async def list_sessions(self) -> Sequence[NativeSummary]:
        """Those of the working folder. Only for an agent with the `list_sessions` ability."""

    async def account(self) -> Sequence[str]:
        """Lines about the account and its usage limits, as far as the agent tells."""

    async def archive(self, session_id: str) -> None:
        """Take a session off the agent's own list. Only for a profile that `archives`."""
