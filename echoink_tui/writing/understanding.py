"""What a model makes of a whole note, kept so that small edits need not ask again."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from typing import Literal

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import private_dir
from echoink_tui.store.state import StateFile
from echoink_tui.writing.replies import tagged

FIELDS = {
    "theme": N_("Theme"),
    "audience": N_("Audience"),
    "purpose": N_("Purpose"),
    "structure": N_("Structure"),
    "facts": N_("Key facts"),
    "style": N_("Style"),
    "never_invent": N_("Must not be invented"),
    "advice": N_("Advice"),
}
Freshness = Literal["fresh", "reusable", "stale"]

_CHARACTERS_READ = 12_000
_NOTES_KEPT = 200
_REUSED_FOR_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Understanding:
    fields: dict[str, str]
    at: float
    digest: str
    lines: dict[str, int]
    """The length of each line that was read, by its digest."""

    def freshness(self, note: str) -> Freshness:
        if _digest(note) == self.digest:
            return "fresh"
        now = _lines(note)
        added = sum(size for line, size in now.items() if line not in self.lines)
        removed = sum(size for line, size in self.lines.items() if line not in now)
        length = sum(self.lines.values())
        # Lines are paragraphs, so one changed word counts as much as its whole paragraph.
        is_small = abs(added - removed) <= max(0.12 * length, 600) and 2 * removed <= length
        return "reusable" if is_small and time.time() - self.at < _REUSED_FOR_SECONDS else "stale"


def excerpt(note: str) -> str:
    """The start and the end of a long note."""
    if len(note) <= _CHARACTERS_READ:
        return note
    head = _CHARACTERS_READ * 65 // 100
    return f"{note[:head]}\n[…]\n{note[head - _CHARACTERS_READ :]}"


def read_understanding(reply: str, note: str) -> Understanding:
    fields = {name: "\n".join(tagged(reply, name)).strip() for name in FIELDS}
    if not any(fields.values()):
        raise EchoInkError(
            _("The model did not describe the note as it was asked to."),
            _("Try again, use the Fast mode, or choose another model in Settings."),
        )
    return Understanding(fields, time.time(), _digest(note), _lines(note))


class Understandings:
    """A file for each note and model, in the cache. Every call blocks."""

    def __init__(self, home: VaultHome) -> None:
        self._folder = private_dir(home.cache, "understanding-1")

    def get(self, path: str, model: str) -> Understanding | None:
        stored = self._file(path, model).read()
        return Understanding(**stored) if stored else None

    def keep(self, path: str, model: str, understanding: Understanding) -> None:
        self._file(path, model).update(**asdict(understanding))
        newest_first = sorted(self._folder.iterdir(), key=lambda file: -file.stat().st_mtime)
        for file in newest_first[_NOTES_KEPT:]:
            file.unlink(missing_ok=True)

    def _file(self, path: str, model: str) -> StateFile:
        return StateFile(self._folder / f"{_digest(json.dumps([path, model]))}.json")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _lines(note: str) -> dict[str, int]:
    return {_digest(line): len(line) for line in excerpt(note).split("\n")}
