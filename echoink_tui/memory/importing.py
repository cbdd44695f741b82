"""Takes the Markdown files of `.codex-memory/` into memory, and leaves them as they are."""

import os
import re

from echoink_tui.changes.writing import read_file
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.memory import statements
from echoink_tui.memory.files import changing
from echoink_tui.memory.origins import CODEX_MEMORY
from echoink_tui.memory.records import LONGEST_STATEMENT, Proposal, Record, utf16_length
from echoink_tui.memory.store import deleted_digests, new_record
from echoink_tui.plaintext import one_line, plain
from echoink_tui.store.home import VaultHome
from echoink_tui.store.redaction import redacted
from echoink_tui.vault.walk import walk

_MOST_FILES = 1_000
_MOST_MEBIBYTES = 4
_KINDS = {
    "current.md": "current-state",
    "spec": "workflow-rule",
    "tasks": "task-state",
    "archive": "lesson",
}


def import_codex_memory(home: VaultHome) -> list[Record]:
    """The records that are new. A file too long for one record becomes several."""
    paths = _listed(home)
    with changing(home) as index:
        before = len(index.memories)
        known = deleted_digests(index) | {statements.digest(m["statement"]) for m in index.memories}
        for path in paths:
            place = path.split("/")[1].lower()
            text = redacted(plain(_text_of(home, path)) if place in _KINDS else "")
            for statement in _pieces(text):
                if (digest := statements.digest(statement)) in known:
                    continue
                known.add(digest)
                evidence = (f"file:{one_line(path)[:150]}",)
                stored = new_record(Proposal(_KINDS[place], statement, CODEX_MEMORY, evidence, 0.8))
                stored |= {"createdAt": index.at, "updatedAt": index.at}
                if place == "archive":
                    stored |= {"supersededAt": index.at, "supersededReason": "Imported as archived"}
                index.memories.append(stored)
                index.note("imported", memoryId=stored["id"])
        return [Record.of(stored) for stored in index.memories[before:]]


def _listed(home: VaultHome) -> list[str]:
    if not (home.root / CODEX_MEMORY).is_dir():
        raise EchoInkError(
            _("This vault has no {folder} folder.").format(folder=CODEX_MEMORY),
            _("Copy it into the vault, then import again."),
        )
    paths, size = [], 0
    for path, entry in walk(home.root, CODEX_MEMORY):
        if path.lower().endswith(".md") and entry.is_file(follow_symlinks=False):
            paths.append(path)
            size += os.lstat(entry).st_size
        if len(paths) > _MOST_FILES or size > _MOST_MEBIBYTES << 20:
            cause = _("{folder} holds more than {files:,} files or {size} MiB.")
            raise EchoInkError(
                cause.format(folder=CODEX_MEMORY, files=_MOST_FILES, size=_MOST_MEBIBYTES),
                _("Move some of them away, then import again."),
            )
    return sorted(paths)


def _text_of(home: VaultHome, path: str) -> str:
    try:
        return re.sub(r"\r\n?", "\n", (read_file(home, path) or b"").decode("utf-8-sig"))
    except UnicodeError as error:
        raise EchoInkError(
            _("{source} is not UTF-8 text.").format(source=path), _("Save it as UTF-8.")
        ) from error


def _pieces(text: str) -> list[str]:
    pieces, start = [], 0
    while start < len(text):
        piece = text[start : start + LONGEST_STATEMENT]
        if utf16_length(piece) > LONGEST_STATEMENT:
            piece = piece[: LONGEST_STATEMENT // 2]
        if start + len(piece) < len(text):
            piece = piece[: piece.rfind("\n") + 1] or piece
        pieces.append(piece.strip())
        start += len(piece)
    return list(filter(None, pieces))
