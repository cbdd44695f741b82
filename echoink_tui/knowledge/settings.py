"""The settings of Knowledge runs."""

from dataclasses import dataclass, fields

from echoink_tui.i18n import N_, _
from echoink_tui.store.settings import Section, setting

CHANNEL = "knowledge"
"""The kind, and the id, of the channel's conversation."""
_SMALLEST_BATCH = 2_000


@dataclass(frozen=True)
class KnowledgeSettings(Section):
    key = "knowledge"
    title = N_("Knowledge runs")

    batch_sources: int = setting(5, N_("How many sources an agent digests at a time."))
    batch_characters: int = setting(
        48_000, N_("How much text an agent digests at a time. A longer source goes in parts.")
    )
    always_review: bool = setting(False, N_("Hold every run for review, even a clean one."))
    max_sources: int = setting(200, N_("An unattended run takes this many sources. 0: any."))
    max_minutes: float = setting(60, N_("An unattended run ends after this time. 0: never."))
    max_tokens: int = setting(
        5_000_000, N_("An unattended run ends after this many tokens. 0: never.")
    )
    fallback_agent: str = setting("", N_("The agent that takes over at a usage limit."))

    def __post_init__(self) -> None:
        least = {"batch_sources": 1, "batch_characters": _SMALLEST_BATCH}
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if isinstance(value, int | float) and value < least.get(name, 0):
                problem = _("{name} must be at least {least}")
                raise ValueError(problem.format(name=name, least=least.get(name, 0)))
