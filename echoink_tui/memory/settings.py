"""The settings of memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting

FOLDER = ".echoink/memory"
INDEX = f"{FOLDER}/index.json"


@dataclass(frozen=True)
class MemorySettings(Section):
    key = "memory"
    title = N_("Memory")

    use: Literal["auto", "on", "off"] = setting(
        "auto", N_("Recall and capture memories. With auto, once the vault has a first record.")
    )

    def is_on(self, vault: Path) -> bool:
        return self.use == "on" or (self.use == "auto" and (vault / INDEX).exists())
