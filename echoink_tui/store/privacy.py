"""Which notes EchoInk itself never hands to an agent."""

from collections.abc import Iterable
from dataclasses import dataclass

from echoink_tui.i18n import N_
from echoink_tui.plaintext import folded
from echoink_tui.store.settings import Section, setting


@dataclass(frozen=True)
class PrivacySettings(Section):
    key = "privacy"
    title = N_("Privacy")

    excluded_tags: tuple[str, ...] = setting(
        ("private", "sensitive"),
        N_("Notes with one of these tags, or a tag nested below it, are never given to an agent."),
    )

    def excludes(self, tags: Iterable[str]) -> bool:
        excluded = tuple(map(_as_prefix, self.excluded_tags))
        return any(_as_prefix(tag).startswith(excluded) for tag in tags)


def _as_prefix(tag: str) -> str:
    return folded(tag).strip().lstrip("#").rstrip("/") + "/"
