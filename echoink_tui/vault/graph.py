"""Keeps each link in the catalogue pointing at its file."""

import json
from functools import lru_cache
from sqlite3 import Connection
from typing import Any

from echoink_tui.vault.index import LinkState
from echoink_tui.vault.links import split_target
from echoink_tui.vault.names import is_note
from echoink_tui.vault.resolve import choose, find_heading

NAMESAKES = "SELECT path, id FROM files WHERE name = ? AND kind != 'skipped'"

_BATCH = 5000
_UNRESOLVED = f"""
    SELECT links.rowid, path, file, target, links.name, checks_anchor
    FROM links JOIN files ON files.id = file WHERE state != 1 AND state = 0 LIMIT {_BATCH}
"""


def resolve_links(connection: Connection) -> None:
    """Resolve the links that are new, or whose possible destinations have changed."""

    @lru_cache(_BATCH)
    def namesakes(name: str) -> dict[str, int]:
        return dict(connection.execute(NAMESAKES, (name,)))

    @lru_cache(64)
    def anchors(file: int) -> Any:
        row = connection.execute("SELECT anchors FROM details WHERE file = ?", (file,)).fetchone()
        return row and json.loads(row[0])

    def follow(
        source: str, file: int, target: str, name: str, check: bool
    ) -> tuple[int, int | None]:
        path, anchor = split_target(target)
        if path:
            files = namesakes(name)
            only_one = len(files) == 1 and "/" not in path and not is_note(path)
            found = next(iter(files)) if only_one else choose(path, source, files)
            if found is None:
                return LinkState.NO_FILE, None
            source, file = found, files[found]
        if check and is_note(source) and anchors(file) and not _has(anchor, *anchors(file)):
            return LinkState.NO_ANCHOR, file
        return LinkState.GOOD, file

    while rows := connection.execute(_UNRESOLVED).fetchall():
        resolved = [(*follow(*link), rowid) for rowid, *link in rows]
        connection.executemany("UPDATE links SET state=?, destination=? WHERE rowid=?", resolved)


def _has(anchor: str, headings: list[list[str | int]], blocks: list[str]) -> bool:
    if anchor.startswith("^"):
        return anchor[1:].lower() in blocks
    return find_heading(headings, anchor) is not None
