"""Writes the digest registry and the tracker, in the formats of the Obsidian plugin."""

import json
import re
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, Literal

from echoink_tui.changes.text import as_bytes, as_text
from echoink_tui.changes.writing import Write, read_file
from echoink_tui.i18n import _
from echoink_tui.knowledge.library import Edition
from echoink_tui.vault.names import fold
from echoink_tui.vault.sources import REGISTRY, TRACKER, read_registry
from echoink_tui.vault.vault import Vault

_START, _END = "<!-- codex-echoink-kb:start -->", "<!-- codex-echoink-kb:end -->"
_OURS = re.compile(f"{_START}.*?{_END}", re.DOTALL)


class Registry:
    """Read when it is made; raises `BrokenRegistry` rather than ever replace a broken one."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self.entries = read_registry(vault)
        self._seen = read_file(vault.home, REGISTRY)
        self._as_read = dict(self.entries)
        self._spellings = {fold(path): path for path in self.entries}

    def register(
        self,
        edition: Edition,
        pages: Iterable[str],
        run: str,
        report: str,
        confidence: Literal["verified", "repaired"] = "verified",
    ) -> None:
        earlier = self.remove(edition.path)
        kept = [p for p in self.pages_in(earlier) if (self._vault.root / p).is_file()]
        self.entries[edition.path] = earlier | {
            "rawPath": edition.path,
            "fingerprint": edition.fingerprint,
            "size": edition.size,
            "mtime": edition.mtime,
            "digestedAt": round(time.time() * 1000),
            "runId": run,
            "reportPath": report,
            "evidencePaths": sorted({*kept, *pages}),
            "confidence": confidence,
        }

    def register_copy(self, edition: Edition, original: str) -> None:
        """The same content under another name. The entry of a name that is gone goes."""
        if entry := self.entries.get(original):
            place = {"rawPath": edition.path, "size": edition.size, "mtime": edition.mtime}
            self.entries[edition.path] = entry | place
            if not (self._vault.root / original).exists():
                del self.entries[original]

    def remove(self, path: str) -> dict[str, Any]:
        """Also an entry that another system spelled in another case or Unicode form."""
        alike = self._spellings.get(fold(path), path)
        if path not in self.entries and not (self._vault.root / alike).exists():
            path = alike
        return self.entries.pop(path, {})

    @staticmethod
    def pages_in(entry: dict[str, Any]) -> list[str]:
        pages = entry.get("evidencePaths")
        return [page for page in pages if isinstance(page, str)] if isinstance(pages, list) else []

    def writes(self) -> list[Write]:
        if self.entries == self._as_read:
            return []
        entries = dict(sorted(self.entries.items()))
        stored = json.loads(self._seen) if self._seen and self._seen.strip() else {}
        document = {"schemaVersion": 1} | stored
        document |= {"updatedAt": _iso(time.time() * 1000), "entries": entries}
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        tracker = read_file(self._vault.home, TRACKER)
        tracked = as_bytes(tracker_text(as_text(tracker or b""), entries), like=tracker)
        # Without a BOM, whatever it had: the plugin would read it as empty.
        registry = text.encode(errors="backslashreplace")
        return [Write(REGISTRY, registry, self._seen), Write(TRACKER, tracked, tracker)]


def tracker_text(before: str, entries: dict[str, dict[str, Any]]) -> str:
    """Only the part between the marks is ours."""
    lines = [
        f"- `{path}` | size={entry.get('size')} | mtime={entry.get('mtime')} | "
        f"fingerprint={entry['fingerprint']} | digested={_iso(entry.get('digestedAt'))}"
        for path, entry in entries.items()
    ]
    ours = "\n".join([_START, *lines, _END])
    if _OURS.search(before):
        return _OURS.sub(lambda _found: ours, before, count=1)
    head = before.rstrip() or "# " + _("Digested sources")
    return f"{head}\n\n{ours}\n"


def _iso(milliseconds: Any) -> str:
    try:
        moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
