"""What other screens ask of the editor, through `app.request`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EditNote:
    path: str
    line: int = 0


@dataclass(frozen=True)
class RenameNote:
    path: str
