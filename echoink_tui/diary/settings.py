"""The diary's section of the settings."""

from dataclasses import dataclass

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting

KIND = "diary"
"""Of the conversation with the writing partner."""
REMINDERS_FILE = "reminders.sqlite"


@dataclass(frozen=True)
class DiarySettings(Section):
    key = "diary"
    title = N_("Diary")

    lock_after_minutes: float = setting(
        10, N_("Lock the diary when you have not used it for this long; 0 for never.")
    )
    outside_clients: bool = setting(
        False,
        N_("Let other programs use the unlocked diary, through the JSON API or `diary mcp`."),
    )
    api_port: int = setting(0, N_("The API's port on 127.0.0.1; 0 takes any free one."))
