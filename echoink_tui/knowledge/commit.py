"""Puts verified edits into the vault, with the index, registry, tracker and report, all or none."""

import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace

from echoink_tui.changes.history import History
from echoink_tui.changes.merge import Side
from echoink_tui.changes.text import as_bytes, as_text
from echoink_tui.changes.writing import Write, read_file, write_lock
from echoink_tui.i18n import _, in_language
from echoink_tui.knowledge.attempts import Attempt, Attempts
from echoink_tui.knowledge.claims import holds_evidence
from echoink_tui.knowledge.contents import INDEX, with_pages
from echoink_tui.knowledge.library import Edition
from echoink_tui.knowledge.origin import Origin
from echoink_tui.knowledge.parts import Part
from echoink_tui.knowledge.registry import Registry
from echoink_tui.knowledge.report import Report, Result, free_report_path
from echoink_tui.knowledge.staging import Edit
from echoink_tui.knowledge.verification import Verdict
from echoink_tui.vault.layout import is_index_page
from echoink_tui.vault.resolve import Resolver
from echoink_tui.vault.vault import Vault


@dataclass
class Delivery:
    origin: Origin
    verdict: Verdict
    parts: Sequence[Part] = ()
    """What the agent has been through to make the edits."""
    report: Report | None = None
    """The account so far, for a command that keeps one."""
    copies: Sequence[tuple[Edition, str]] = ()
    """Sources with the content of another, which is named."""
    chores: list[Write] = field(default_factory=list)


def commit(
    history: History, vault: Vault, delivery: Delivery, prefer: Side | None = None
) -> Report | None:
    """Returns the account with this delivery in it. Raises `ChangedMeanwhile` at a conflict."""
    origin, verdict, report = delivery.origin, delivery.verdict, deepcopy(delivery.report)
    attempts: dict[str, Attempt | None] = {}
    with write_lock(vault.home), in_language(origin.language):
        writes = {edit.path: _as_write(edit) for edit in verdict.edits}
        if report:
            attempts = _account(report, delivery, Attempts(vault.home).read())
            _list_in_index(vault, writes)
            path = report.path or free_report_path(vault, "maintenance")
            books = [*_registered(vault, delivery, report, path), *delivery.chores]
            writes |= {write.path: write for write in books}
            if writes or report.path:
                report.path, seen = path, read_file(vault.home, path)
                writes[path] = Write(path, report.as_note().encode(errors="replace"), seen)
        origin.apply(history, [*writes.values()], prefer)
        Attempts(vault.home).update(attempts)
    return report


def _as_write(edit: Edit) -> Write:
    """With the line ends and BOM that the file had, whatever the agent's tools made of them."""
    if edit.after is None or edit.before is None:
        return Write(edit.path, edit.after, edit.before)
    return Write(edit.path, as_bytes(as_text(edit.after), like=edit.before), edit.before)


def _account(
    report: Report, delivery: Delivery, known: dict[str, Attempt]
) -> dict[str, Attempt | None]:
    verdict = delivery.verdict
    report.pages |= {edit.path for edit in verdict.edits if holds_evidence(edit.path)}
    report.quotes += verdict.quotes
    report.uncited += verdict.uncited
    attempts: dict[str, Attempt | None] = {}
    for part in {part.path: part for part in delivery.parts}.values():
        path, mark = part.path, part.edition.fingerprint
        earlier = known[path].pages if path in known and part.number > 1 else ()
        found = verdict.evidence.get(path) or verdict.pictured.get(path, set())
        pages = tuple(sorted({*earlier, *found}))
        if part.total > 1 and not found:
            remark = _("Part {number} of {total} of `{path}` gave no quote.")
            report.remarks.append(remark.format(number=part.number, total=part.total, path=path))
        if not part.is_last:
            reason = _("{number} of {total} parts are done.")
            result = Result("begun", pages, reason.format(number=part.number, total=part.total))
        elif pages:
            result = Result("digested", pages)
        elif path.startswith("raw/"):
            result = Result("pending", (), _("The agent left no quote from it."))
        else:
            result = Result("pending", (), _("The agent found nothing lasting in it."))
        report.results[path] = result
        attempt = Attempt(mark, part.end, pages, result.reason, at=time.time())
        if part.is_last and path.startswith("raw/"):
            attempt = replace(attempt, done=0)
        attempts[path] = None if result.state == "digested" else attempt
    return attempts


def _registered(vault: Vault, delivery: Delivery, report: Report, report_path: str) -> list[Write]:
    registry = Registry(vault)
    for part in delivery.parts:
        result = report.results[part.path]
        if result.state == "digested" and part.path.startswith("raw/"):
            registry.register(part.edition, result.pages, delivery.origin.turn, report_path)
    for edition, original in delivery.copies:
        entry = registry.entries.get(original, {})
        if entry.get("fingerprint") == edition.fingerprint and edition.path not in report.results:
            registry.register_copy(edition, original)
            reason = _("It has the same content as {path}.").format(path=original)
            report.results[edition.path] = Result("digested", (), reason)
    return registry.writes()


def _list_in_index(vault: Vault, writes: dict[str, Write]) -> None:
    pages = {
        path: as_text(write.new)
        for path, write in writes.items()
        if holds_evidence(path)
        and isinstance(write.new, bytes)
        and not any(is_index_page(link.path) for link in vault.backlinks(path))
    }
    if not pages:
        return
    now = read_file(vault.home, INDEX)
    index = writes.get(INDEX, Write(INDEX, now, now))
    data = index.new if isinstance(index.new, bytes) else None
    text = with_pages(as_text(data or b""), pages, Resolver({*vault.files(), *writes}))
    writes[INDEX] = replace(index, new=as_bytes(text, like=data))
