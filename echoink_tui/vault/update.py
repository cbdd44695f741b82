"""Brings the index level with the disk. When nothing differs, nothing more is imported."""

from collections.abc import Callable, Collection

from echoink_tui.vault.index import DamagedIndex, Index, write_lock
from echoink_tui.vault.scan import Scan, scan

Progress = Callable[[int, int], None]
"""Told how many of the changed files are done, and how many there are."""


def update(index: Index, only: Collection[str] | None, progress: Progress | None) -> None:
    found = scan(index.home, only)
    version, known = index.version(), _known(index, only)
    if known == found.stamps and (index.has_passages() or not known):
        return
    from echoink_tui.vault.indexer import Indexer

    with write_lock(index.home):
        if not index.is_current():
            raise DamagedIndex("another process has replaced the index")
        if index.version() != version:  # another process was at work: our scan may be older
            found = scan(index.home, only)
        known = _known(index, only)
        if any(known.values()) and not index.has_passages():
            raise DamagedIndex("the passages are gone")
        changed, removed = _differences(known, found)
        if changed or removed:
            Indexer(index, found, known).apply(changed, removed, progress)


def _known(index: Index, only: Collection[str] | None) -> dict[str, int]:
    if only is None:
        return dict(index.rows("SELECT path, stamp FROM files"))
    below = "SELECT path, stamp FROM files WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'"
    return {path: stamp for top in only for path, stamp in index.rows(below, top)}


def _differences(known: dict[str, int], found: Scan) -> tuple[list[str], list[str]]:
    changed = [path for path, stamp in found.stamps.items() if known.get(path) != stamp]
    return sorted(changed), [path for path in known if path not in found.stamps]
