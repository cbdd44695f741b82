"""`/maintain`, `/reingest`, `/outputs` and `/inbox`: sources into pages, a batch at a time."""

import math
from collections.abc import Collection
from dataclasses import replace

import anyio
from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _, ngettext
from echoink_tui.knowledge import prompts
from echoink_tui.knowledge.agenda import Agenda
from echoink_tui.knowledge.commit import Delivery
from echoink_tui.knowledge.evidence import standing_evidence
from echoink_tui.knowledge.extraction import is_image
from echoink_tui.knowledge.parts import Batch, Part, packed
from echoink_tui.knowledge.remit import Remit
from echoink_tui.knowledge.report import Report, Result
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.staged import Blind, StagedRun, staged_run
from echoink_tui.knowledge.twins import tidy_twins
from echoink_tui.knowledge.verification import Verdict
from echoink_tui.knowledge.wishes import Wishes, read_wishes
from echoink_tui.protocol.events import AnswerReplaced, ProgressReported
from echoink_tui.protocol.requests import Attachment
from echoink_tui.vault.layout import PAGE_FOLDERS
from echoink_tui.vault.names import name_of

_MOST_IN_ONE_REVIEW = 50


async def maintain(knowledge: Knowledge, run: TurnRun, text: str) -> None:
    await _digest(knowledge, run, text, "maintain", Remit())


async def reingest(knowledge: Knowledge, run: TurnRun, text: str) -> None:
    await _digest(knowledge, run, text, "reingest", Remit())


async def outputs(knowledge: Knowledge, run: TurnRun, text: str) -> None:
    await _digest(knowledge, run, text, "outputs", Remit(origins=("raw/", "outputs/")))


async def inbox(knowledge: Knowledge, run: TurnRun, text: str) -> None:
    remit = Remit((*PAGE_FOLDERS, "inbox/"), ("raw/", "inbox/"), movable=("inbox/",))
    await _digest(knowledge, run, text, "inbox", remit)


async def _digest(
    knowledge: Knowledge, run: TurnRun, text: str, command: str, remit: Remit
) -> None:
    async with staged_run(knowledge, run, command, remit) as staged:
        agenda = await run_sync(Agenda, knowledge.vault, staged.library, staged.rules, command)
        files = await run_sync(agenda.candidates)
        wishes = read_wishes(text, agenda.folder, files, staged.settings, attended=run.attended)
        await run_sync(
            agenda.choose, wishes.named, run.request.agent, math.ceil(wishes.caps.sources)
        )
        try:
            await _Digest(knowledge, run, staged, agenda, wishes).perform()
        except EchoInkError:
            if agenda.folder == "raw":
                await knowledge.notes.record_check(command, succeeded=False)
            raise
        if agenda.folder == "raw":
            await knowledge.notes.record_check(command, succeeded=True)


class _Digest:
    def __init__(
        self, knowledge: Knowledge, run: TurnRun, staged: StagedRun, agenda: Agenda, wishes: Wishes
    ) -> None:
        self._knowledge, self._run, self._staged = knowledge, run, staged
        self._agenda, self._wishes = agenda, wishes
        self._report = Report(agenda.command)
        self._waiting = Verdict([])
        """The edits that will be held. Later batches are made on top of them."""
        self._waiting_parts: list[Part] = []
        self._at_work: list[Part] = []
        self._proven: dict[str, set[str]] = {}
        """Evidence that earlier batches committed for sources whose turn had not come."""
        self._closing = ""
        self._has_tidied = agenda.command != "maintain"

    async def perform(self) -> None:
        if private := self._agenda.private:
            remark = ngettext(
                "{n} source has an excluded tag, so no agent may read it.",
                "{n} sources have an excluded tag, so no agent may read them.",
                private,
            )
            self._report.remarks.append(remark.format(n=private))
        try:
            with anyio.move_on_after(60 * self._wishes.caps.minutes or None) as clock:
                await self._work_through()
            if clock.cancelled_caught:
                self._remark_on_cap(_("The run reached its cap on time."))
            await self._finish()
        except EchoInkError as error:
            await run_sync(self._give_up, error.cause)
            self._closing = self._what_stands()
            raise
        except anyio.get_cancelled_exc_class():
            self._closing = self._what_stands()
            raise
        finally:
            self._report.results = self._agenda.skipped | self._report.results
            answer = "\n\n".join(filter(None, [self._report.as_answer(), self._closing]))
            self._run.emit(AnswerReplaced(answer))

    async def _work_through(self) -> None:
        settings, paths = self._staged.settings, self._agenda.paths
        size = settings.batch_characters
        batches = packed(self._agenda.parts(size), settings.batch_sources, size)
        places = {path: place for place, path in enumerate(paths)}
        while batch := await run_sync(lambda: next(batches, None), abandon_on_cancel=True):
            if 0 < self._wishes.caps.tokens <= self._staged.relay.tokens:
                return self._remark_on_cap(_("The run reached its cap on tokens."))
            self._run.emit(ProgressReported(_caption(batch), places[batch[0][0].path], len(paths)))
            await self._take(batch)
            if self._waiting.problems:
                return None
            is_last = batch[-1][0].is_last and batch[-1][0].path == paths[-1]
            if len(self._waiting_parts) >= _MOST_IN_ONE_REVIEW and not is_last:
                return self._remark_on_cap(_("That is enough for one review."))
        if self._agenda.left_over:
            self._remark_on_cap(_("The run reached its cap on sources."))
        return None

    async def _take(self, batch: Batch) -> None:
        material = await run_sync(self._material, batch)
        parts = self._at_work = [*material]
        if not parts:
            return
        citing = await run_sync(lambda: {p.path: self._agenda.citing(p.path) for p in parts})
        citing = {part.path: citing[part.path] for part in parts if part.number == 1}
        try:
            verdict = await self._staged.attempt(
                prompts.digest_request(
                    self._agenda.command, parts, citing, self._wishes.instruction
                ),
                [*material.values()],
                lambda verdict: self._unquoted(parts, verdict),
                on_top_of=self._waiting.edits,
                also=[part.path for part in parts],
            )
        except Blind as error:
            await run_sync(self._give_up, error.cause)
        else:
            await self._deliver(verdict, parts)
        self._at_work = []

    async def _deliver(self, verdict: Verdict, parts: list[Part]) -> None:
        gave_nothing = not (verdict.evidence or verdict.pictured or verdict.moves)
        if gave_nothing and not verdict.problems and not self._waiting.edits:
            verdict = Verdict([])
        if not (verdict.problems or self._waiting.edits or self._staged.needs_review(verdict)):
            await run_sync(self._add_standing_evidence, verdict, parts)
            await self._commit(verdict, parts)
            if not verdict.problems:
                return
        self._waiting = verdict
        self._waiting_parts += parts

    async def _commit(self, verdict: Verdict, parts: list[Part]) -> None:
        report = replace(self._report, results=self._agenda.skipped | self._report.results)
        delivery = Delivery(self._staged.origin, verdict, parts, report, [*self._agenda.copies])
        tidies = not self._has_tidied and bool(verdict.edits or not parts)
        if tidies:
            rules, edited = self._staged.rules, {edit.path for edit in verdict.edits}
            closed = (*rules.protected, *rules.ignored)
            delivery.chores, remarks = await run_sync(
                tidy_twins, self._knowledge.vault, closed, edited
            )
            report.remarks = [*report.remarks, *remarks]
        with anyio.CancelScope(shield=True):
            committed = await self._staged.commit(delivery)
        if committed and not verdict.problems:
            self._report, self._has_tidied = committed, self._has_tidied or tidies
            for source, pages in verdict.evidence.items():
                self._proven.setdefault(source, set()).update(pages)

    async def _finish(self) -> None:
        self._at_work = []
        agenda, report = self._agenda, self._report
        if self._waiting_parts:
            self._closing = await self._staged.hold(self._waiting, self._waiting_parts)
            found = self._waiting.pictured | self._waiting.evidence
            for path in (part.path for part in self._waiting_parts):
                reason = "" if path in found else _("No quote from it was verified.")
                report.results[path] = Result("held", (), reason)
            return
        got_on = report.count("digested", "begun")
        if agenda.folder == "raw" and self._was_tried() and not got_on:
            raise EchoInkError(
                _("No source was digested."), _("See the reasons above, then run it again.")
            )
        await self._commit(Verdict([]), [])
        if not (self._report.results or agenda.skipped or self._report.remarks):
            self._closing = _("There is nothing to digest in {folder}/.").format(
                folder=agenda.folder
            )

    def _what_stands(self) -> str:
        """For a run that ends early."""
        if not self._report.path:
            return _("No page was written.")
        return _(
            "The run ended early. What is listed above is in the vault, and the next run "
            "continues from there."
        )

    def _give_up(self, reason: str) -> None:
        """The sources at work are not at fault, so they stay pending."""
        self._agenda.give_up({part.path: reason for part in self._at_work}, failed=False)

    def _was_tried(self) -> bool:
        """Sources that no agent could be given don't fail every later run."""
        skipped = self._agenda.skipped
        return any(path not in skipped or self._agenda.is_news(path) for path in self._agenda.paths)

    def _material(self, batch: Batch) -> dict[Part, Attachment]:
        material = {}
        for part, text in batch:
            label = prompts.source_label(part)
            try:
                material[part] = (
                    self._knowledge.picture(self._knowledge.vault.locate(part.path), part.path)
                    if is_image(part.path)
                    else Attachment("file", label, text, part.path)
                )
            except EchoInkError as error:
                self._agenda.give_up({part.path: str(error)})
        return material

    def _unquoted(self, parts: list[Part], verdict: Verdict) -> Collection[str]:
        """A reminder is worth a prompt only when the agent gets one anyway, or gave nothing."""
        found = verdict.evidence | verdict.pictured | self._proven
        missing = [part.path for part in parts if part.path not in found]
        is_due = self._agenda.folder == "raw" and (verdict.problems or len(missing) == len(parts))
        return missing if is_due else ()

    def _add_standing_evidence(self, verdict: Verdict, parts: list[Part]) -> None:
        """A source that is digested already may have nothing to add when it is taken again."""
        for path in (part.path for part in parts if part.total == 1):
            pages = set(self._proven.get(path, ()))
            if self._agenda.is_digested(path):
                pages |= standing_evidence(self._knowledge.vault, self._staged.library, path)
            if pages:
                verdict.evidence.setdefault(path, set()).update(pages)

    def _remark_on_cap(self, reached: str) -> None:
        self._at_work = []
        self._report.remarks.append(f"{reached} " + _("The next run continues from here."))


def _caption(batch: Batch) -> str:
    first = batch[0][0]
    name = name_of(first.path)
    if first.total > 1:
        caption = _("Digesting {path}, part {number} of {total}")
        return caption.format(path=name, number=first.number, total=first.total)
    if others := len(batch) - 1:
        caption = ngettext(
            "Digesting {path} and {n} other", "Digesting {path} and {n} others", others
        )
        return caption.format(path=name, n=others)
    return _("Digesting {path}").format(path=name)
