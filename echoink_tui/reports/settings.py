"""The journal's section of the settings."""

from dataclasses import dataclass

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting


@dataclass(frozen=True)
class JournalSettings(Section):
    key = "journal"
    title = N_("Journal")

    agent_records: bool = setting(
        False, N_("Let /journal also read what you did that day in the agents' own CLIs.")
    )
