"""`/calibrate raw`: brings the registry into line with the evidence, with no agent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from echoink_tui.changes.history import History
from echoink_tui.changes.writing import Write, write_lock
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _, in_language
from echoink_tui.knowledge.claims import holds_evidence
from echoink_tui.knowledge.evidence import cited_sources
from echoink_tui.knowledge.library import Edition
from echoink_tui.knowledge.origin import Origin
from echoink_tui.knowledge.registry import Registry
from echoink_tui.knowledge.report import free_report_path
from echoink_tui.knowledge.rules import language_of
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.spelling import LISTED, as_code, as_link, link_to, listing
from echoink_tui.knowledge.staged import origin_of, refuse_if_read_only
from echoink_tui.protocol.events import AnswerReplaced
from echoink_tui.vault.fingerprints import MAX_SOURCE_BYTES, fingerprint, fingerprint_file
from echoink_tui.vault.sources import Source, sources
from echoink_tui.vault.vault import Vault


@dataclass
class _Outcome:
    registered: list[str] = field(default_factory=list)
    to_review: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def lines(self, spell: Callable[[str], str], most: int | None) -> list[str]:
        sections = (
            (_("Registered, since the wiki holds their evidence"), self.registered),
            (_("To review: linked or noted as digested, but not quoted"), self.to_review),
            (_("Changed since they were digested"), self.changed),
            (_("Unregistered, since no page cites them any more"), self.removed),
        )
        return [
            line
            for title, paths in sections
            for line in listing(f"{title} ({len(paths):,})", [*map(spell, paths)], most)
        ]


async def calibrate(knowledge: Knowledge, run: TurnRun, _instruction: str) -> None:
    refuse_if_read_only(run)
    vault, rules_file, origin = knowledge.vault, knowledge.rules_file, origin_of(run, "calibrate")
    async with knowledge.serial(run):
        await knowledge.catch_up()
        answer = await knowledge.changes.change(lambda h: _calibrate(h, vault, rules_file, origin))
    run.emit(AnswerReplaced(answer))


def _calibrate(history: History, vault: Vault, rules_file: str, origin: Origin) -> str:
    registry, cited, outcome = Registry(vault), cited_sources(vault), _Outcome()
    report = free_report_path(vault, "raw-calibration")
    for source in sorted(sources(vault), key=lambda source: not source.same_as):
        if source.size <= MAX_SOURCE_BYTES:
            _reconcile(source, vault, cited, registry, outcome, (origin.turn, report))
    with write_lock(vault.home), in_language(language_of(vault, rules_file)):
        if writes := registry.writes():
            title = _("Calibration of sources, {day}").format(day=date.today())
            text = "\n".join([f"# {title}", "", *outcome.lines(as_code, None)])
            writes.append(Write(report, text.encode(), None))
            origin.apply(history, writes)
    closing = _("Report: {link}").format(link=as_link(report))
    return "\n".join(
        [
            *outcome.lines(link_to, LISTED),
            closing if writes else _("The registry needed no change."),
        ]
    )


def _reconcile(
    source: Source,
    vault: Vault,
    cited: Mapping[str, set[str]],
    registry: Registry,
    outcome: _Outcome,
    run_and_report: tuple[str, str],
) -> None:
    path, entry = source.path, registry.entries.get(source.path)
    linked = path in cited or any(holds_evidence(link.path) for link in vault.backlinks(path))
    if not (entry or linked or source.state != "pending"):
        return
    file = vault.locate(path)
    edition = Edition(path, fingerprint_file(file), source.size, file.stat().st_mtime_ns / 1e6)
    pages = set(cited.get(path, ()))
    if source.stamp and source.stamp.is_trusted(edition.fingerprint):
        pages |= {page for page in source.stamp.evidence if vault.resolve(page)}
    if source.same_as:
        registry.register_copy(edition, source.same_as)
        outcome.registered.append(path)
    elif entry and entry["fingerprint"] == edition.fingerprint:
        named = any(vault.resolve(page) for page in Registry.pages_in(entry))
        if not (linked or named):
            registry.remove(path)
            outcome.removed.append(path)
    elif source.state == "changed" and not (pages and entry and _hashes_all(entry, file)):
        outcome.changed.append(path)
    elif pages:
        registry.register(edition, pages, *run_and_report, confidence="repaired")
        outcome.registered.append(path)
    else:
        outcome.to_review.append(path)


def _hashes_all(entry: dict[str, object], file: Path) -> bool:
    """Early versions of the plugin hashed a note with its properties."""
    return entry["fingerprint"] == fingerprint("", file.read_bytes())
