"""The JSON files under `.echoink/resources`. Fields that we don't know are kept."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from echoink_tui.changes.text import as_bytes
from echoink_tui.changes.writing import Write, read_file, write_files, write_lock
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.store.home import VaultHome

_MANIFEST = ".echoink/manifest.json"
_VERSIONS = b'{\n  "version": 1,\n  "resourceStoreVersion": 1\n}\n'


@dataclass(frozen=True)
class Document:
    """A file with one list, or one object, of entries. Each entry is an object."""

    path: str
    key: str
    container: type

    def read(self, home: VaultHome) -> Any:
        exists = (home.root / self.path).exists()
        return self._parsed(read_file(home, self.path) if exists else None)[self.key]

    @contextmanager
    def changing(self, home: VaultHome) -> Iterator[Any]:
        with write_lock(home):
            seen = read_file(home, self.path)
            document = self._parsed(seen)
            yield document[self.key]
            if document != self._parsed(seen):
                text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
                writes = [Write(self.path, as_bytes(text, like=seen), seen)]
                if read_file(home, _MANIFEST) is None:
                    writes.append(Write(_MANIFEST, _VERSIONS, None))
                write_files(home, writes)

    def _parsed(self, data: bytes | None) -> Json:
        try:
            document = json.loads(data if data and data.strip() else b"{}")
        except (ValueError, RecursionError) as error:
            raise self._error(str(error)) from error
        entries = isinstance(document, dict) and document.setdefault(self.key, self.container())
        values: Any = entries.values() if isinstance(entries, dict) else entries
        if type(entries) is not self.container or any(type(v) is not dict for v in values):
            raise self._error(_("“{key}” does not hold objects").format(key=self.key))
        return dict(document)

    def _error(self, problem: str) -> EchoInkError:
        return EchoInkError(
            _("{path} cannot be used: {error}.").format(path=self.path, error=problem),
            _("Correct the file, or move it away."),
        )


BINDINGS = Document(".echoink/resources/bindings.json", "bindings", list)
POLICIES = Document(".echoink/resources/policies.json", "policies", dict)
SERVERS = Document(".echoink/resources/mcp/servers.json", "servers", dict)


def texts(value: Any) -> tuple[str, ...]:
    """A field that should be a list of strings. One string stands for a list of it."""
    if isinstance(value, str):
        return (value,) if value else ()
    return tuple(map(str, value)) if isinstance(value, list) else ()
