"""Reads and writes the files of `.echoink/memory`. Fields that we don't know are kept."""

import json
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from echoink_tui.changes.writing import Write, read_file, write_files, write_lock
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.memory.records import is_valid_confirmation, is_valid_record, now
from echoink_tui.memory.settings import FOLDER, INDEX
from echoink_tui.memory.views import VIEWS, rendered
from echoink_tui.protocol.json_object import Json
from echoink_tui.store.home import VaultHome

SCHEMA = 2
MANIFEST = f"{FOLDER}/manifest.json"
EVENTS = f"{FOLDER}/events.jsonl"
VIEW_PATHS = [f"{FOLDER}/{name}" for name in VIEWS.values()]

_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class DamagedMemory(EchoInkError):
    def __init__(self, path: str = INDEX, place: str = "") -> None:
        cause = (
            _("{path} is damaged or cut off at {place}.")
            if place
            else _("{path} is damaged or cut off.")
        )
        super().__init__(
            cause.format(path=path, place=place),
            _("Choose Recover on the Memory screen, or run `echoink memory recover`."),
        )


class Index:
    """The content of `index.json`, and the audit lines for what is changed in it."""

    def __init__(self, document: Json) -> None:
        self.document: Json = {"schemaVersion": SCHEMA, "revision": 0} | document
        self.memories: list[Json] = self.document.setdefault("memories", [])
        self.confirmations: list[Json] = self.document.setdefault("confirmations", [])
        self.events: list[Json] = []
        self.at = now()
        self.written = b""
        """The file's new content, once it is committed."""

    def note(self, kind: str, **details: str) -> None:
        event = {"eventId": f"memory-event-{uuid.uuid4()}", "type": kind, "at": self.at}
        self.events.append(event | details)


def parsed(data: bytes, path: str) -> Json:
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise DamagedMemory(path, _("line {number}").format(number=error.lineno)) from error
    except (ValueError, RecursionError) as error:
        raise DamagedMemory(path) from error
    if not isinstance(document, dict):
        raise DamagedMemory(path)
    if isinstance(schema := document.get("schemaVersion"), int) and schema > SCHEMA:
        raise EchoInkError(
            _("{path} is in a newer format, number {schema}.").format(path=path, schema=schema),
            _("Upgrade EchoInk to use this memory."),
        )
    return document


def index_of(home: VaultHome, data: bytes | None) -> Index:
    if data is None:
        if b"\n## " in b"".join(read_file(home, path) or b"" for path in VIEW_PATHS):
            raise DamagedMemory  # a new index would write over the last copy of the records
        return Index({})
    document = parsed(data, INDEX)
    if document.get("schemaVersion") != SCHEMA and document.pop("version", None) != 1:
        raise DamagedMemory
    index = Index(document)
    if type(index.document["revision"]) is not int:
        raise DamagedMemory(INDEX, "revision")
    _check("memories", index.memories, is_valid_record)
    _check("confirmations", index.confirmations, is_valid_confirmation)
    return index


@contextmanager
def changing(home: VaultHome) -> Iterator[Index]:
    """Whatever is noted on the index is written as one revision, all files or none."""
    with write_lock(home):
        seen = read_file(home, INDEX)
        index = index_of(home, seen)
        yield index
        if index.events:
            commit(home, index, seen)


def commit(home: VaultHome, index: Index, seen: bytes | None, also: Sequence[Write] = ()) -> None:
    old = {path: read_file(home, path) for path in (MANIFEST, EVENTS, *VIEW_PATHS)}
    manifest = _manifest(old[MANIFEST])
    revision = max(index.document["revision"], manifest["revision"]) + 1
    index.document |= {"revision": revision, "commitId": f"commit-{os.urandom(8).hex()}"}
    manifest |= {"revision": revision, "lastSyncAt": index.at}
    manifest |= {"lastOutcome": "write", "lastError": ""}
    texts = {f"{FOLDER}/{name}": text for name, text in rendered(index.memories, index.at).items()}
    texts[MANIFEST] = json.dumps(manifest, indent=2) + "\n"
    new = {path: _encoded(text) for path, text in texts.items()}
    lines = "".join(f"{_as_json(event)}\n" for event in index.events)
    new[EVENTS] = _whole_lines(old[EVENTS] or b"") + _encoded(lines)
    writes = [Write(path, data, old[path]) for path, data in new.items()]
    data = _encoded(_index_text(index.document))
    write_files(home, [*also, Write(INDEX, data, seen), *writes])
    index.written = data


def _check(field: str, entries: object, is_valid: Callable[[Any], bool]) -> None:
    if not isinstance(entries, list):
        raise DamagedMemory(INDEX, field)
    ids = set()
    for number, entry in enumerate(entries):
        if not is_valid(entry) or entry["id"] in ids:
            raise DamagedMemory(INDEX, f"{field}[{number}]")
        ids.add(entry["id"])


def _manifest(data: bytes | None) -> Json:
    """It holds nothing that the index lacks, so a damaged one is simply made anew."""
    try:
        manifest = parsed(data or b"", MANIFEST)
    except DamagedMemory:
        manifest = {}
    if type(manifest.get("revision")) is not int:
        manifest["revision"] = 0
    project = manifest.get("projectId") or uuid.uuid4()
    return manifest | {"schemaVersion": SCHEMA, "projectId": str(project)}


def _whole_lines(log: bytes) -> bytes:
    """Without a last line that was cut off."""
    whole, newline, last = log.rpartition(b"\n")
    return whole + newline + (last + b"\n" if last.endswith(b"}") else b"")


def _index_text(document: Json) -> str:
    """A record a line: good for diffs, and many times faster to write than indented JSON."""

    def value_text(value: Any) -> str:
        if value and isinstance(value, list):
            return "[\n    " + ",\n    ".join(map(_as_json, value)) + "\n  ]"
        return _as_json(value)

    fields = sorted(document.items(), key=lambda field: isinstance(field[1], list))
    return "{\n" + ",\n".join(f"  {_as_json(k)}: {value_text(v)}" for k, v in fields) + "\n}\n"


def _encoded(text: str) -> bytes:
    # Half a surrogate pair, which JavaScript can leave in a string, goes back as its JSON escape.
    return text.encode(errors="backslashreplace")
