"""Hands the journal and the weekly reviews what they need of the other features."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import TypeVar

import anyio

from echoink_tui.backends.profiles.others import BUILTIN
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.recurrence import local_now
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.protocol.events import ProgressReported, TextArrived
from echoink_tui.reports.activity import Activity
from echoink_tui.reports.agent_records import recorded_messages
from echoink_tui.reports.chat_review import chat_review
from echoink_tui.reports.days import named_day, working_day
from echoink_tui.reports.journal import JournalTask, journal_task, working_hours
from echoink_tui.reports.knowledge_review import knowledge_review
from echoink_tui.reports.layouts import as_answer
from echoink_tui.reports.settings import JournalSettings
from echoink_tui.reports.weekly import parse_request, review_files
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.obsidian import obsidian_settings
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.notes import Notes
from echoink_tui.workspace.workspace import Workspace
from echoink_tui.writing.daily import daily_path

T = TypeVar("T")


class Reports:
    def __init__(self, workspace: Workspace) -> None:
        self.clock: Callable[[], datetime] = local_now
        self._workspace = workspace
        self._notes = workspace.part(Notes)

    async def journal(self, run: TurnRun, text: str) -> None:
        from echoink_tui.workspace.knowledge import knowledge_of

        if run.request.agent == BUILTIN.name:
            raise EchoInkError(
                _("The built-in agent is not a model, so it cannot write a journal entry."),
                _("Choose another agent."),
            )
        today = working_day(self.clock())
        day = named_day(text, today) or today
        run.emit(ProgressReported(_("Gathering what you did on {day}").format(day=day)))
        task = await _read(self._journal_task, await self._activity(), day, text)
        run.emit(ProgressReported(""))
        knowledge = self._workspace.part(knowledge_of)
        await knowledge.write_note(run, task.path, task.prompt, attachments=task.evidence)

    async def week(self, run: TurnRun, text: str) -> None:
        wanted = parse_request(text, self.clock().date())
        run.emit(ProgressReported(_("Counting the week")))
        activity = await self._activity()
        if wanted.is_chat:
            review = await _read(chat_review, activity, wanted.period)
        else:
            health = await self._notes.health()
            name_in = self._workspace.harness.commands.name_in
            review = await _read(knowledge_review, activity, wanted.period, health, name_in)
        note, page = await _read(review_files, self._workspace.home, review)
        await self._workspace.part(VaultChanges).apply([note, page], run=run)
        run.emit(ProgressReported(""))
        run.emit(TextArrived(as_answer(review, note.path, page.path)))

    async def _activity(self) -> Activity:
        privacy = self._workspace.settings.get(PrivacySettings)
        return await _read(Activity, self._workspace.harness.store, self._notes.vault, privacy)

    def _journal_task(self, activity: Activity, day: date, remark: str) -> JournalTask:
        from echoink_tui.resources.agent_homes import agent_home

        daily_notes = obsidian_settings(self._workspace.home, "daily-notes.json")
        configured = ""
        if daily_notes.get("folder") or daily_notes.get("format"):
            configured = daily_path(activity.vault, datetime.combine(day, self.clock().time()))
        records = {}
        if self._workspace.settings.get(JournalSettings).agent_records:
            records = recorded_messages(working_hours(day), agent_home)
        return journal_task(activity, day, remark, configured, records)


async def _read(work: Callable[..., T], *arguments: object) -> T:
    """It writes nothing, so a stop need not wait for it."""
    return await anyio.to_thread.run_sync(partial(work, *arguments), abandon_on_cancel=True)
