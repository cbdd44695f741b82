"""Which files a command may write. An edit beyond that can never be accepted."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from echoink_tui.knowledge.problems import Problem
from echoink_tui.knowledge.rules import Rules
from echoink_tui.knowledge.staging import Edit
from echoink_tui.vault.layout import PAGE_FOLDERS, REPORT
from echoink_tui.vault.names import fold, is_hidden, is_note
from echoink_tui.vault.sources import REGISTRY

_WATCHED_HIDDEN = (".obsidian/", ".echoink/", "raw/", REGISTRY)
"""Other hidden files are an agent's own scratch, which is dropped without remark."""


@dataclass(frozen=True)
class Remit:
    writable: tuple[str, ...] = PAGE_FOLDERS
    """Folders, which end in `/`, and single notes."""
    origins: tuple[str, ...] = ("raw/",)
    """A new page needs a quote from one of these folders."""
    movable: tuple[str, ...] = ()
    """Folders within which a note may be moved unchanged."""
    required: str = ""
    """A note that the run must write."""


def is_within(path: str, places: Iterable[str]) -> bool:
    return any(f"{fold(path)}/".startswith(fold(place).rstrip("/") + "/") for place in places)


def sift(
    edits: Iterable[Edit], remit: Remit, rules: Rules, taken: Container[str]
) -> tuple[list[Edit], list[Problem]]:
    """The edits that are within the remit, and a problem for each that is not.

    `taken` holds the folded path of every file in the vault.
    """
    allowed, refused = [], []
    for edit in edits:
        if is_hidden(edit.path) and not edit.path.startswith(_WATCHED_HIDDEN):
            continue
        if kind := _objection(edit, remit, rules, taken):
            path = edit.path.encode(errors="replace").decode()
            refused.append(Problem(kind, path, detail=", ".join(remit.writable)))
        else:
            allowed.append(edit)
    return allowed, refused


def _objection(edit: Edit, remit: Remit, rules: Rules, taken: Container[str]) -> str:
    path = edit.path
    if is_within(path, ["raw"]):
        return "source_touched"
    if REPORT.fullmatch(path) or is_within(
        path, (rules.path, REGISTRY, *rules.protected, *rules.ignored)
    ):
        return "protected"
    if not any(path == p or (p.endswith("/") and path.startswith(p)) for p in remit.writable):
        return "outside"
    if not (edit.is_plain and is_note(path) and _is_text(edit) and path.isprintable()):
        return "not_a_note"
    return "name_taken" if edit.before is None and fold(path) in taken else ""


def _is_text(edit: Edit) -> bool:
    """Or no worse than it was: some real notes hold a stray byte."""
    return _flaws(edit.after or b"") <= _flaws(edit.before or b"")


def _flaws(data: bytes) -> int:
    return data.count(0) + len(data) - len(data.decode(errors="ignore").encode())
