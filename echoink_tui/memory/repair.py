"""Rebuilds a damaged memory from all that is left of it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from echoink_tui.changes import writing
from echoink_tui.changes.text import as_text
from echoink_tui.i18n import _, ngettext
from echoink_tui.memory.files import VIEW_PATHS, DamagedMemory, Index, commit, index_of, parsed
from echoink_tui.memory.records import is_valid_confirmation, is_valid_record
from echoink_tui.memory.scraps import json_objects
from echoink_tui.memory.settings import FOLDER, INDEX
from echoink_tui.memory.views import read_back
from echoink_tui.store.home import VaultHome


@dataclass(frozen=True)
class Recovery:
    records: int
    damaged_copy: str = ""
    """Where the index was kept as it had been found, if it was damaged."""

    def message(self) -> str:
        text = ngettext(
            "Memory holds {count} record.", "Memory holds {count} records.", self.records
        )
        kept = _("The damaged index is kept as {path}.").format(path=self.damaged_copy)
        return f"{text.format(count=self.records)} {kept if self.damaged_copy else ''}".strip()


def recover(home: VaultHome) -> Recovery:
    """Also makes the manifest and the views agree with the index."""
    writing.recover(home)
    with writing.write_lock(home):
        seen, kept = writing.read_file(home, INDEX), []
        try:
            index = index_of(home, seen)
            if seen is None:
                return Recovery(0)
        except DamagedMemory:
            index = _salvaged(home, seen or b"")
            if seen:
                kept = [writing.Write(f"{FOLDER}/index.damaged-{index.at}.json", seen, None)]
        index.note("recovered")
        commit(home, index, seen, kept)
    count = sum("deletedAt" not in stored for stored in index.memories)
    return Recovery(count, kept[0].path if kept else "")


def _salvaged(home: VaultHome, data: bytes) -> Index:
    index = Index({})
    with suppress(DamagedMemory):
        index.document = parsed(data, INDEX) | index.document
    pieces = list(json_objects(as_text(data).partition("{")[2]))
    for path in VIEW_PATHS:
        pieces += read_back(as_text(writing.read_file(home, path) or b""), index.at)
    for entries, is_valid in [
        (index.memories, is_valid_record),
        (index.confirmations, is_valid_confirmation),
    ]:
        by_id: dict[str, Any] = {}
        for piece in filter(is_valid, pieces):
            # Of two versions, as after a sync conflict, a deletion wins.
            if piece["id"] not in by_id or "deletedAt" in piece.keys() - by_id[piece["id"]]:
                by_id[piece["id"]] = piece
        entries += by_id.values()
    return index
