"""A run that writes: the agent works in the copy, code verifies, and only then is anything kept."""

import time
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

import anyio
from anyio.to_thread import run_sync

from echoink_tui.backends.session import AgentError
from echoink_tui.changes.writing import ChangedMeanwhile
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import first_words
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.side_agent import SideAgent
from echoink_tui.i18n import _
from echoink_tui.knowledge import prompts
from echoink_tui.knowledge.commit import Delivery, commit
from echoink_tui.knowledge.held import HeldRun
from echoink_tui.knowledge.library import Library
from echoink_tui.knowledge.origin import Origin
from echoink_tui.knowledge.parts import Part
from echoink_tui.knowledge.problems import Problem
from echoink_tui.knowledge.relay import Relay
from echoink_tui.knowledge.remit import Remit, sift
from echoink_tui.knowledge.report import Report, problem_rows
from echoink_tui.knowledge.rules import Rules, read_rules
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.settings import CHANNEL, KnowledgeSettings
from echoink_tui.knowledge.spelling import listing
from echoink_tui.knowledge.staging import Edit, Staging
from echoink_tui.knowledge.trespass import fail_if_vault_changed, stays_out_of
from echoink_tui.knowledge.verification import Verdict, verify
from echoink_tui.protocol.events import NoticeRaised, ProgressReported
from echoink_tui.protocol.requests import Attachment
from echoink_tui.vault.names import fold, folder_of

Unquoted = Callable[[Verdict], Collection[str]]
"""The sources to remind the agent of."""


class Blind(EchoInkError):
    """The agent cannot see images. It was asked nothing."""


@asynccontextmanager
async def staged_run(
    knowledge: Knowledge, run: TurnRun, command: str, remit: Remit
) -> AsyncIterator["StagedRun"]:
    refuse_if_read_only(run)
    async with knowledge.serial(run):
        rules = await run_sync(read_rules, knowledge.vault, knowledge.rules_file)
        await knowledge.catch_up()
        yield StagedRun(knowledge, run, command, remit, rules)


def refuse_if_read_only(run: TurnRun) -> None:
    if run.request.effective_permission == "read-only":
        raise EchoInkError(
            _("This command writes, and the turn is read-only."),
            _("Leave Plan mode or choose another permission level, then send it again."),
        )


def origin_of(run: TurnRun, command: str, language: str = "") -> Origin:
    label = first_words(run.request.text) if run.conversation.is_saved else ""
    agent = run.request.agent
    return Origin(run.id, run.conversation.id, label, command, agent, time.time(), language)


class StagedRun:
    def __init__(
        self, knowledge: Knowledge, run: TurnRun, command: str, remit: Remit, rules: Rules
    ) -> None:
        self.rules = rules
        self.origin = origin_of(run, command, rules.language)
        self.relay = Relay(run)
        self.settings = knowledge.settings.get(KnowledgeSettings)
        self._staging = Staging(knowledge.vault)
        self.library = Library(knowledge.vault, knowledge.privacy)
        self._knowledge, self._run, self._remit = knowledge, run, remit
        run.cannot_write = partial(stays_out_of, knowledge.vault.root)
        self._request = replace(
            run.request,
            workspace=str(self._staging.root),
            permission="edit",
            extra_folders=(),
            export_folders=(),
        )

    def needs_review(self, verdict: Verdict) -> bool:
        """Whether even a clean result waits for the user."""
        profile = self._run.harness.catalog.profile(self._request.agent)
        wanted = self.settings.always_review or profile.needs_review or bool(verdict.pictured)
        return wanted and bool(verdict.edits)

    async def attempt(
        self,
        prompt: str,
        attachments: Sequence[Attachment] = (),
        unquoted: Unquoted = lambda verdict: (),
        *,
        on_top_of: Sequence[Edit] = (),
        also: Collection[str] = (),
    ) -> Verdict:
        """What a fresh copy holds after the agent's work and its one chance to mend it.

        `on_top_of` are earlier edits that wait for review; `also`, large files that it needs.
        """
        await self._refresh(on_top_of, also)
        try:
            return await self._converse(prompt, attachments, unquoted)
        except AgentError as error:
            fallback = self.settings.fallback_agent
            if error.trouble != "limit" or fallback in ("", self._request.agent):
                raise
            await fail_if_vault_changed(self._knowledge, self._run)
            notice = _("{cause} {agent} takes over.").format(cause=error.cause, agent=fallback)
        self._run.emit(NoticeRaised(notice, "warning"))
        options = self._run.harness.preferences.options(fallback)
        self._request = replace(self._request, agent=fallback, options=options)
        await self._refresh(on_top_of, also)
        return await self._converse(prompt, attachments, unquoted)

    async def commit(self, delivery: Delivery) -> Report | None:
        """At a conflict with the user's edits, nothing is written and the verdict says so."""
        vault = self._knowledge.vault
        try:
            return await self._knowledge.changes.change(lambda h: commit(h, vault, delivery))
        except ChangedMeanwhile as conflict:
            delivery.verdict.problems += [Problem("conflict", path) for path in conflict.paths]
            return delivery.report

    async def hold(self, verdict: Verdict, parts: Sequence[Part] = ()) -> str:
        """Returns what to tell the user, in words that stay true once they have decided."""
        edits, problems = tuple(verdict.edits), tuple(verdict.problems)
        held = HeldRun(self.origin, self._remit, edits, tuple(parts), problems)
        await run_sync(self._knowledge.held.save, held)
        self._run.outcome = "held"
        if problems:
            opening = _("The agent's edits did not pass the checks, so they were held for review.")
        elif verdict.pictured:
            opening = _(
                "Code cannot check what was taken from an image, so it was held for review."
            )
        else:
            opening = _("The checks passed, and the edits were held for review.")
        return "\n".join([opening, "", *listing(_("Findings"), problem_rows(problems))]).strip()

    async def _converse(
        self, prompt: str, attachments: Sequence[Attachment], unquoted: Unquoted
    ) -> Verdict:
        run, harness = self._run, self._run.harness
        spec = await harness.session_spec(self._request, CHANNEL, run.conversation.id)
        # The agent's own list of sessions stays free of ours: they are archived, or never kept.
        if not harness.catalog.profile(spec.agent).archives:
            spec = replace(spec, ephemeral=True)
        orders = prompts.standing_orders(self.rules, self._remit)
        prompt = "\n\n".join([prompt, *run.instructions, orders])
        async with harness.agent_slot(run), harness.side_agent(spec) as agent:
            session = await agent.link.connect(spec)
            if not spec.ephemeral:
                run.sessions_to_archive[spec.agent].append(session.id)
            has_images = any(item.kind == "image" for item in attachments)
            if has_images and "images" not in agent.link.offer.abilities:
                raise Blind(_("This agent cannot see images."))
            verdict = await self._ask(agent, prompt, [*attachments, *run.request.attachments])
            if not (verdict.problems or unquoted(verdict)):
                return verdict
            run.emit(NoticeRaised(_("The checks found faults, which went back to the agent.")))
            return await self._ask(agent, prompts.feedback(verdict.problems, unquoted(verdict)))

    async def _ask(
        self, agent: SideAgent, prompt: str, attachments: Sequence[Attachment] = ()
    ) -> Verdict:
        self.relay.next_prompt()
        options = self._request.options
        await agent.ask(prompt, attachments=attachments, options=options, listener=self.relay)
        await fail_if_vault_changed(self._knowledge, self._run)
        return await run_sync(self._verify)

    async def _refresh(self, edits: Sequence[Edit], also: Collection[str]) -> None:
        shown = self._run.turn.progress or ProgressReported("")

        def progress(done: int, total: int) -> None:
            anyio.from_thread.check_cancelled()
            event = ProgressReported(_("Copying the vault"), done, total)
            anyio.from_thread.run_sync(self._run.emit, event)

        await run_sync(self._staging.refresh, self._knowledge.privacy, also, progress)
        await run_sync(self._staging.make_folders, [*map(folder_of, self._remit.writable)])
        await run_sync(self._staging.replay, edits)
        if (self._run.turn.progress or ProgressReported("")) != shown:
            self._run.emit(shown)

    def _verify(self) -> Verdict:
        vault = self._knowledge.vault
        edits = self._staging.edits()
        taken = set(map(fold, vault.files())) if edits else set()
        allowed, refused = sift(edits, self._remit, self.rules, taken)
        verdict = verify(vault, self.library, allowed, self._remit)
        verdict.problems[:0] = refused
        return verdict
