"""The files that Codex's sandbox hides. The whole list must fit into one argument of a program."""

import re
from collections import Counter
from itertools import islice
from pathlib import Path

from echoink_tui.backends.session import SessionSpec

MOST_RULES = 300


def hidden_paths(spec: SessionSpec) -> list[str]:
    """It may be longer than `MOST_RULES`. Blocks on the disk."""
    paths = {*spec.unreadable}
    for folder, _count in Counter(path.parent for path in paths).most_common():
        is_needed = len(paths) > MOST_RULES and not spec.cwd.is_relative_to(folder)
        if is_needed and all(note in paths for note in folder.rglob("*.md")):
            paths = {folder, *(path for path in paths if not path.is_relative_to(folder))}
    # Nothing can be written into a hidden folder, so an export folder's files are hidden instead.
    exported = (path for top in spec.export_folders for path in top.rglob("*") if path.is_file())
    room = max(MOST_RULES - len(paths), 0)
    return [*map(_pattern, (*sorted(paths), *islice(exported, room)))]


def _pattern(path: Path) -> str:
    """Codex takes a path with one of these characters for a glob."""
    return re.sub(r"[*\[\]]", "?", str(path))
