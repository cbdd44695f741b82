"""The settings of conversations."""

from dataclasses import dataclass

from echoink_tui.i18n import N_, _
from echoink_tui.protocol.requests import Permission
from echoink_tui.store.settings import Section, setting


@dataclass(frozen=True)
class ChatSettings(Section):
    key = "chat"
    title = N_("Conversations")

    agent: str = setting("", N_("The agent of a new conversation. Empty: the last one used."))
    permission: Permission = setting("ask", N_("The permission level of a new conversation."))
    name: str = setting("", N_("What agents and the transcript call you."))
    system_prompt: str = setting("", N_("Instructions for every agent, in every conversation."))
    working_folder: str = setting("", N_("Where agents work by default. Empty: the vault."))
    blocked_commands: tuple[str, ...] = setting(
        ("rm -r -f", "chmod 777", "mkfs*", "dd of=/dev/*"),
        N_("Commands that are denied at every level: a program and arguments, with * as wildcard."),
    )
    attachment_characters: int = setting(60_000, N_("How much text may be attached to one turn."))
    agents_at_once: int = setting(0, N_("How many agents may work at the same time. 0: any."))
    idle_minutes: float = setting(15, N_("An idle agent is closed after this many minutes."))
    titles: bool = setting(True, N_("Let the utility model name conversations."))
    keep_history: bool = setting(True, N_("Save new conversations."))
    history_days: int = setting(0, N_("Delete conversations idle for this many days. 0: never."))

    def __post_init__(self) -> None:
        counts = (self.attachment_characters, self.agents_at_once, self.history_days)
        if min(counts) < 0 or not self.idle_minutes > 0:
            raise ValueError(_("Numbers cannot be negative, and idle_minutes must be above 0"))
