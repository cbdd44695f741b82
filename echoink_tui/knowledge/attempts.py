"""What this device remembers of sources that are not digested yet: how far it got, and why not."""

from collections.abc import Mapping
from dataclasses import dataclass

from echoink_tui.protocol.codec import decode, encode
from echoink_tui.store.home import VaultHome
from echoink_tui.store.state import StateFile


@dataclass(frozen=True)
class Attempt:
    fingerprint: str = ""
    """The edition that `done` and `pages` are about."""
    done: int = 0
    """How many characters of its text an agent has been through."""
    pages: tuple[str, ...] = ()
    reason: str = ""
    failed: bool = False
    at: float = 0


class Attempts:
    """Losing the file only means that a long source is begun again."""

    def __init__(self, home: VaultHome) -> None:
        self._file = StateFile(home.data / "attempts.json")

    def read(self) -> dict[str, Attempt]:
        stored = self._file.read().get("sources", {})
        return {path: decode(Attempt, attempt) for path, attempt in stored.items()}

    def update(self, changes: Mapping[str, Attempt | None]) -> None:
        """None removes a source."""
        if not changes:
            return
        merged = {**self.read(), **changes}
        self._file.update(sources={path: encode(kept) for path, kept in merged.items() if kept})
