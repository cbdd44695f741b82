"""What other screens can ask of the search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchNotes:
    """Open the search with this query in it."""

    query: str = ""
