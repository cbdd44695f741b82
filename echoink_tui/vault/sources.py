"""The raw sources of a vault, and how far each has been digested. Nothing here writes."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.vault.fingerprints import (
    MAX_SOURCE_BYTES,
    Stamp,
    fingerprint_file,
    is_markdown,
    is_source,
)
from echoink_tui.vault.names import fold, without_md
from echoink_tui.vault.scan import UnreadableNote, read_bytes
from echoink_tui.vault.vault import Vault

REGISTRY = "outputs/.raw-digest-registry.json"
TRACKER = "outputs/.ingest-tracker.md"

State = Literal["failed", "digested", "changed", "calibration", "pending"]
TO_DIGEST: tuple[State, ...] = ("pending", "changed", "failed")

_NOT_A_HINT = re.compile("未处理|待处理|未消化|待消化|跳过|风险")
_MENTION = re.compile(r"`(raw/[^`]+)`|\[\[(raw/[^\]|#]+)|(raw/[^\s`|\])，。]+)")


class BrokenRegistry(EchoInkError):
    """The registry exists but cannot be used. It must not be overwritten."""


@dataclass(frozen=True)
class Source:
    path: str
    state: State
    size: int
    modified: float
    fingerprint: str = ""
    """Empty where the state was clear without reading the file."""
    stamp: Stamp | None = None
    same_as: str = ""
    """The registered path with the same content, if that is why this counts as digested."""


def read_registry(vault: Vault) -> dict[str, dict[str, Any]]:
    """The entries by path, with all their fields. Raises `BrokenRegistry`."""
    try:
        data = _read_own_file(vault, REGISTRY)
        entries = json.loads(data)["entries"] if data.strip() else {}
        return {
            str(entry.get("rawPath") or path): entry
            for path, entry in entries.items()
            if isinstance(entry, dict) and isinstance(entry.get("fingerprint"), str)
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise BrokenRegistry(
            _("{path} cannot be read: {error}.").format(path=REGISTRY, error=reason(error)),
            _("Restore it from a backup, or move it away and run /calibrate raw."),
        ) from error


def sources(vault: Vault) -> list[Source]:
    """Every source, as the index has it. A broken registry counts as empty here."""
    try:
        registry = read_registry(vault)
    except BrokenRegistry:
        registry = {}
    entries = {fold(path): entry for path, entry in registry.items()}
    registered = {entry["fingerprint"]: path for path, entry in registry.items()}
    sizes = {mark.split(":")[1] for mark in registered if mark.count(":") == 2} - {"0"}
    hints = _tracker_hints(vault)
    found = []
    for path, size, modified, version, mark, stamped in vault.rows(
        "SELECT path, size, modified, files.stamp, fingerprint, sources.stamp "
        "FROM files LEFT JOIN sources ON file = id "
        "WHERE path > 'raw/' AND path < 'raw0' AND kind != 'skipped' ORDER BY path"
    ):
        if not is_source(path):
            continue
        key = fold(path)
        entry = registry.get(path) or entries.get(key)
        if not mark and entry and _is_untouched(entry, size, modified):
            mark = entry["fingerprint"]
        elif not mark and (entry or str(size) in sizes or is_markdown(path)):
            mark = _fingerprint(vault, path, size, version)
        stamp = Stamp(**json.loads(stamped)) if stamped else None
        twin = registered.get(mark, "") if mark and not mark.startswith("sha256:0:") else ""
        hinted = key in hints or without_md(key) in hints
        # Stamps are never removed, so one that is older than our digest says nothing any more.
        outdated = (
            entry and _is_untouched(entry, size, modified) and entry.get("confidence") == "verified"
        )
        state = _state(mark or "", None if outdated else stamp, entry, hinted)
        same_as = twin if state in ("pending", "calibration") else ""
        state = "digested" if same_as else state
        found.append(Source(path, state, size, modified, mark or "", stamp, same_as))
    return found


def _state(mark: str, stamp: Stamp | None, entry: dict[str, Any] | None, hinted: bool) -> State:
    recorded = {stamp.fingerprint if stamp else "", entry["fingerprint"] if entry else ""} - {""}
    if stamp and stamp.status == "提炼失败":
        return "failed"
    if mark and ((stamp and stamp.is_trusted(mark)) or (entry and entry["fingerprint"] == mark)):
        return "digested"
    if recorded - {mark}:
        return "changed"
    if hinted or (stamp and (stamp.processed or stamp.status in ("待重新提炼", "待校准"))):
        return "calibration"
    return "pending"


def _is_untouched(entry: dict[str, Any], size: int, modified: float) -> bool:
    then = entry.get("mtime")
    same_time = isinstance(then, int | float) and abs(then - modified * 1000) <= 1
    return same_time and entry.get("size") == size


def _fingerprint(vault: Vault, path: str, size: int, version: int) -> str:
    read = _remembered_fingerprint if version else _remembered_fingerprint.__wrapped__
    try:
        return read(vault.locate(path), version) if size <= MAX_SOURCE_BYTES else ""
    except (OSError, UnreadableNote):
        return ""


@lru_cache(4096)
def _remembered_fingerprint(file: Path, _version: int) -> str:
    return fingerprint_file(file)


def _tracker_hints(vault: Vault) -> set[str]:
    try:
        text = _read_own_file(vault, TRACKER).decode(errors="replace")
    except OSError:
        return set()
    hints: set[str] = set()
    skipping = False
    for line in text.splitlines():
        if line.startswith("#"):
            skipping = bool(_NOT_A_HINT.search(line))
        if not skipping and not _NOT_A_HINT.search(line):
            hints.update(fold("".join(groups)) for groups in _MENTION.findall(line))
    return hints


def _read_own_file(vault: Vault, path: str) -> bytes:
    file = vault.root / path
    if not file.exists():
        return b""
    if not file.resolve().is_relative_to(vault.root):
        raise OSError(_("it is a link that leads out of the vault"))
    data, _status = read_bytes(file)
    return file.read_bytes() if data is None else data
