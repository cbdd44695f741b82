"""What a turn, an edit or an undo did to the files."""

from dataclasses import dataclass
from typing import Literal

from echoink_tui.changes.contents import Version
from echoink_tui.i18n import _

Owner = Literal["named", "inferred", "meanwhile"]
"""The turn's by its own edit events; the turn's by when it happened; or somebody else's."""
Kind = Literal["turn", "edit", "undo", "redo"]
Status = Literal["added", "modified", "deleted", "renamed"]
Hunks = frozenset[int]
"""Each hunk goes by the line of the old version at which it starts."""

NOTHING: Hunks = frozenset()
WHOLE: Hunks = frozenset({-1})
"""The whole change, with its name and mode."""


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    """From the vault's root, or in full for a file outside it."""
    before: Version | None
    after: Version | None
    owner: Owner = "named"
    origin: str = ""
    """The path before a rename."""
    tangled: bool = False
    """Somebody else's edit is mixed into it, so an undo asks first."""
    implied: bool = False
    """A folder that only came or went with the files in it. Lists leave it out."""
    added: int = 0
    removed: int = 0
    reverted: Hunks = NOTHING
    kept: Hunks = NOTHING
    id: int = 0
    record: int = 0

    @property
    def status(self) -> Status:
        if self.origin:
            return "renamed"
        return "added" if not self.before else "modified" if self.after else "deleted"

    @property
    def is_own(self) -> bool:
        return self.owner != "meanwhile"

    @property
    def is_folder(self) -> bool:
        return all(version.is_folder for version in (self.before, self.after) if version)

    @property
    def is_undoable(self) -> bool:
        """False where a version was too large to keep, or could not be read."""
        return all(version.is_kept for version in (self.before, self.after) if version)


@dataclass(frozen=True, slots=True)
class Record:
    id: int
    turn: str
    """A turn's own id, or one like `e7` for an edit and `u8` for an undo or a redo."""
    kind: Kind
    conversation: str
    label: str
    at: float
    changes: tuple[Change, ...]

    @property
    def title(self) -> str:
        label = self.label or _("Untitled")
        forms = {"undo": _("Undo of: {label}"), "redo": _("Redo of: {label}")}
        return forms.get(self.kind, "{label}").format(label=label)

    @property
    def files(self) -> list[Change]:
        return [change for change in self.changes if change.is_own and not change.implied]

    @property
    def meanwhile(self) -> list[Change]:
        return [change for change in self.changes if not change.is_own and not change.implied]

    @property
    def can_be_reverted(self) -> bool:
        """An undo or a redo is taken back through the turn that it acted on."""
        return self.kind in ("turn", "edit")

    @property
    def is_undone(self) -> bool:
        undoable = [change for change in self.files if change.is_undoable]
        return bool(undoable) and all(change.reverted == WHOLE for change in undoable)
