"""What other screens ask of the review, through `app.request`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ShowNoteHistory:
    path: str
