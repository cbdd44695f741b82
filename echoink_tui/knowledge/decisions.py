"""Accepts or discards a held run, whole or by file."""

from collections.abc import Collection
from dataclasses import replace

from anyio.to_thread import run_sync

from echoink_tui.changes.history import History
from echoink_tui.changes.merge import Side
from echoink_tui.changes.records import WHOLE
from echoink_tui.changes.writing import ChangedMeanwhile, write_lock
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.knowledge.commit import Delivery, commit
from echoink_tui.knowledge.held import HeldRun, HeldRuns
from echoink_tui.knowledge.library import Library
from echoink_tui.knowledge.report import Report
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.staging import Edit
from echoink_tui.knowledge.verification import Outlook, verify
from echoink_tui.vault.vault import Vault


class Overlap(EchoInkError):
    """The user has edited the same lines since. Nothing was written."""


async def accept(
    knowledge: Knowledge, turn: str = "", paths: Collection[str] = (), prefer: Side | None = None
) -> list[str]:
    """The files written. A source counts as digested only by the quotes that verify now."""
    vault = knowledge.vault
    turn = await run_sync(knowledge.held.choose, turn)
    await knowledge.catch_up()
    try:
        files = await knowledge.changes.change(lambda h: _accept(h, vault, turn, paths, prefer))
    except ChangedMeanwhile as conflict:
        raise Overlap(
            conflict.cause, _("Choose with --on-conflict overwrite, keep or both.")
        ) from conflict
    knowledge.changed()
    knowledge.accepted(turn)
    return files


async def discard(knowledge: Knowledge, turn: str = "", paths: Collection[str] = ()) -> list[str]:
    """The files dropped."""
    files = await run_sync(_discard, knowledge.vault, turn, paths)
    knowledge.changed()
    return files


def _accept(
    history: History, vault: Vault, turn: str, paths: Collection[str], prefer: Side | None
) -> list[str]:
    with write_lock(vault.home):
        held = HeldRuns(vault.home).get(turn)
        chosen, rest = _divide(vault, held, paths)
        verdict = verify(vault, Library(vault), chosen, held.remit)
        # A page that is known to misquote proves nothing, though the user may want it.
        false = {p.path for p in verdict.problems if p.kind in ("not_found", "no_source")}
        verdict.evidence = {
            s: kept for s, pages in verdict.evidence.items() if (kept := pages - false)
        }
        found = verdict.evidence | verdict.pictured
        parts = [part for part in held.parts if part.path in found]
        report = None if held.remit.required else Report(held.origin.command)
        earlier = set(history.ledger.changes("turn = ?", turn))
        commit(history, vault, Delivery(held.origin, verdict, parts, report), prefer)
        # Accepting was their review, so they do not wait for another.
        written = set(history.ledger.changes("turn = ?", turn)) - earlier
        history.ledger.set_kept((change, WHOLE) for change in written)
        _keep(vault, held, rest)
    return [edit.path for edit in chosen]


def _discard(vault: Vault, turn: str, paths: Collection[str]) -> list[str]:
    runs = HeldRuns(vault.home)
    with write_lock(vault.home):
        turn = runs.choose(turn)
        try:
            held = runs.get(turn)
        except EchoInkError:
            runs.remove(turn)
            return []
        chosen, rest = _divide(vault, held, paths)
        _keep(vault, held, rest)
    refused = [] if paths else [problem.path for problem in held.problems]
    return sorted({*(edit.path for edit in chosen), *refused})


def _divide(vault: Vault, held: HeldRun, paths: Collection[str]) -> tuple[list[Edit], list[Edit]]:
    """The two halves of a move stay together."""
    if not paths:
        return [*held.edits], []
    if unknown := set(paths) - {edit.path for edit in held.edits}:
        raise EchoInkError(
            _("Turn {turn} holds no edit of {path}.").format(
                turn=held.origin.turn, path=min(unknown)
            ),
            _("Its files are: {paths}.").format(paths=", ".join(e.path for e in held.edits)),
        )
    moves = Outlook(vault, Library(vault), held.edits, held.remit).moves
    wanted = {*paths, *(end for move in moves.items() if set(move) & set(paths) for end in move)}
    chosen = [edit for edit in held.edits if edit.path in wanted]
    return chosen, [edit for edit in held.edits if edit.path not in wanted]


def _keep(vault: Vault, held: HeldRun, rest: list[Edit]) -> None:
    if not rest:
        HeldRuns(vault.home).remove(held.origin.turn)
        return
    decided = {edit.path for edit in held.edits} - {edit.path for edit in rest}
    problems = tuple(problem for problem in held.problems if problem.path not in decided)
    HeldRuns(vault.home).save(replace(held, edits=tuple(rest), problems=problems))
