"""Reads a file into the plain values that the index stores. It touches no index."""

import json
import os
import time
from dataclasses import asdict, dataclass, field

from echoink_tui.vault.canvas import canvas_as_markdown
from echoink_tui.vault.fingerprints import fingerprint, is_source, read_stamp
from echoink_tui.vault.names import fold, is_canvas, is_note, lineage, name_of
from echoink_tui.vault.note import Note, parse_note
from echoink_tui.vault.passages import searchable
from echoink_tui.vault.resolve import name_key
from echoink_tui.vault.scan import is_utf16, read_bytes, stamp_of

Problem = tuple[str, int, str]
"""The kind of finding, its line and its detail."""

# File times tick coarsely: a second write this soon after the first may leave no trace.
_CLOCK_TICK_NS = 10_000_000


@dataclass(slots=True)
class Extract:
    """The tuples are rows of the catalogue's tables, less the file's id."""

    path: str
    kind: str
    stamp: int | None = None
    """None where the file could not be read, so that the scan's stamp stands."""
    modified: float = 0.0
    size: int = 0
    problem: Problem | None = None
    aliases: str = ""
    status: str = ""
    details: tuple[str, str, str] | None = None
    source: tuple[str, str | None] | None = None
    tags: list[tuple[str, str, bool]] = field(default_factory=list)
    links: list[tuple[int, str, str, bool]] = field(default_factory=list)
    tag_filters: set[str] = field(default_factory=set)
    passages: list[tuple[list[str], bytes]] = field(default_factory=list)


def extract(root: str, path: str) -> Extract:
    kind = "note" if is_note(path) else "canvas" if is_canvas(path) else "other"
    file, now = os.path.join(root, path), time.time_ns()
    try:
        data, status = (None, os.stat(file)) if kind == "other" else read_bytes(file)
    except FileNotFoundError:
        return Extract(path, "skipped", 0)
    except OSError as error:
        return Extract(path, kind, problem=("unreadable", 0, error.strerror or ""))
    settled = abs(now - status.st_ctime_ns) > _CLOCK_TICK_NS
    found = Extract(path, kind, stamp_of(status) * settled, status.st_mtime, status.st_size)
    if data is None:
        found.problem = ("too_large", 0, "") if kind != "other" else None
        return found
    note, found.problem = _parse(data, kind)
    if note:
        _describe(found, note)
        if is_source(path):
            stamp = read_stamp(note.text)
            found.source = fingerprint(path, data), json.dumps(asdict(stamp)) if stamp else None
    return found


def _parse(data: bytes, kind: str) -> tuple[Note | None, Problem | None]:
    if is_utf16(data):
        return None, ("bad_encoding", 0, "")
    text = data.decode(errors="replace")
    if kind == "canvas":
        try:
            text = canvas_as_markdown(text)
        except ValueError as error:
            return None, ("bad_canvas", getattr(error, "lineno", 0), str(error))
    note = parse_note(text)
    if text.count("\ufffd") > data.count("\ufffd".encode()):
        return note, ("bad_encoding", text.count("\n", 0, text.index("\ufffd")) + 1, "")
    if note.frontmatter.error:
        return note, ("bad_frontmatter", note.frontmatter.error_line, note.frontmatter.error)
    return note, None


def _describe(found: Extract, note: Note) -> None:
    path = found.path
    title = note.title(path) if found.kind == "note" else name_of(path)
    headings = [(heading.text, heading.level) for heading in note.headings]
    anchors = json.dumps([headings, [block.id.lower() for block in note.blocks]])
    found.details = title, note.summary(), anchors
    found.aliases = "\n".join(" ".join(alias.split()) for alias in note.aliases)
    found.status = fold(next(iter(note.frontmatter.strings("status")), ""))
    certain = set(note.tags)
    found.tags = [(tag, fold(tag), tag in certain) for tag in note.possible_tags]
    found.tag_filters = {part for tag in certain for part in lineage(fold(tag))}
    found.links = [
        (
            link.line,
            link.target,
            name_key(link.path or path),
            "#" in link.target and bool(link.anchor) and not link.in_comment,
        )
        for link in note.links
    ]
    found.passages = list(searchable(path, title, note))
