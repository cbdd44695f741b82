"""What the user has approved, on this device, of the things that a vault's files supply."""

import hashlib

from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import config_dir
from echoink_tui.store.state import StateFile


class Trust:
    """An approval is of exact content, so any change to the content asks again."""

    def __init__(self, home: VaultHome) -> None:
        self._file = StateFile(config_dir() / "approvals" / f"{home.data.name}.json")

    def is_approved(self, subject: str, content: bytes) -> bool:
        return bool(self._file.read().get(subject) == hashlib.sha256(content).hexdigest())

    def approve(self, subject: str, content: bytes) -> None:
        self._file.update(**{subject: hashlib.sha256(content).hexdigest()})

    def revoke(self, subject: str) -> None:
        self._file.update(**{subject: None})

    def subjects(self) -> list[str]:
        return [subject for subject, digest in self._file.read().items() if digest]
