"""Runs that wait for the user's decision. Each is one JSON file, so it outlives the process."""

import json
from dataclasses import dataclass
from pathlib import Path

from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.knowledge.origin import Origin
from echoink_tui.knowledge.parts import Part
from echoink_tui.knowledge.problems import Problem
from echoink_tui.knowledge.remit import Remit
from echoink_tui.knowledge.staging import Edit
from echoink_tui.protocol.codec import decode, encode
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import write_private

_FORMAT = 1


@dataclass(frozen=True)
class HeldRun:
    origin: Origin
    remit: Remit
    edits: tuple[Edit, ...]
    """Only those within the remit. The others are known by their problems alone."""
    parts: tuple[Part, ...] = ()
    problems: tuple[Problem, ...] = ()


class HeldRuns:
    """Its calls block."""

    def __init__(self, home: VaultHome) -> None:
        self._folder = home.data / "held"

    def turns(self) -> list[str]:
        """Newest first."""
        names = (file.stem for file in self._folder.glob("*.json") if file.stem.isdigit())
        return sorted(names, key=int, reverse=True)

    def all(self) -> list[HeldRun]:
        """Without any that is damaged; `get` says what is wrong with it."""
        found = []
        for turn in self.turns():
            try:
                found.append(self.get(turn))
            except EchoInkError:
                continue
        return found

    def choose(self, turn: str = "") -> str:
        """That turn, or by default the latest, if it is held."""
        turns = self.turns()
        if not turns:
            raise EchoInkError(_("No run is waiting for review."))
        if turn and turn not in turns:
            raise EchoInkError(
                _("Turn {turn} is not waiting for review.").format(turn=turn),
                _("These are: {turns}.").format(turns=", ".join(turns)),
            )
        return turn or turns[0]

    def get(self, turn: str = "") -> HeldRun:
        file = self._file(self.choose(turn))
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] != _FORMAT:
                raise ValueError(f"format {stored['format']}")
            edits = [
                Edit(edit["path"], _as_bytes(edit["before"]), _as_bytes(edit["after"]))
                for edit in stored["edits"]
            ]
            return decode(HeldRun, stored | {"edits": tuple(edits)})
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise EchoInkError(
                _("The held run in {path} cannot be read: {error}.").format(
                    path=file, error=reason(error)
                ),
                _("Discard it, and run the command again."),
            ) from error

    def save(self, held: HeldRun) -> None:
        edits = [
            {"path": edit.path, "before": _as_json(edit.before), "after": _as_json(edit.after)}
            for edit in held.edits
        ]
        fields = {
            name: encode(getattr(held, name)) for name in ("origin", "remit", "parts", "problems")
        }
        stored = {"format": _FORMAT, **fields, "edits": edits}
        write_private(self._file(held.origin.turn), json.dumps(stored, indent=1).encode())

    def remove(self, turn: str) -> None:
        self._file(turn).unlink(missing_ok=True)

    def _file(self, turn: str) -> Path:
        return self._folder / f"{turn}.json"


def _as_json(data: bytes | None) -> str | None:
    return None if data is None else data.decode(errors="surrogateescape")


def _as_bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")
