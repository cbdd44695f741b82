"""How long the record of changes is kept."""

from dataclasses import dataclass

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting


@dataclass(frozen=True)
class UndoSettings(Section):
    key = "undo"
    title = N_("Undo")

    keep_days: int = setting(90, N_("For how many days a turn can be undone; 0 for ever."))
    keep_megabytes: int = setting(
        2048, N_("The most room for earlier versions; the oldest turns go first. 0 for no limit.")
    )
