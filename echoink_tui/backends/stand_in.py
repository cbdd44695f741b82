"""A throwaway stand-in for an agent's own folder, for an agent that records every session."""

from collections.abc import Iterable
from pathlib import Path


def stand_in(folder: Path, scratch: Path, shared: Iterable[str]) -> None:
    """Link what the `shared` patterns match in `folder`: its settings and its login.

    Links, since a login that the agent renews must stay good for the user's other sessions.
    """
    for pattern in shared:
        for original in folder.absolute().glob(pattern):
            link = scratch / original.relative_to(folder.absolute())
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(original)
