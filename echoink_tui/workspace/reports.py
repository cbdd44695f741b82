"""Hands the journal and the weekly reviews what they need of the other features."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TypeVar

import anyio

from echoink_tui.harness.recurrence import local_now
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.protocol.events import ProgressReported, TextArrived
from echoink_tui.reports.activity import Activity
from echoink_tui.reports.chat_review import chat_review
from echoink_tui.reports.knowledge_review import knowledge_review
from echoink_tui.reports.layouts import as_answer
from echoink_tui.reports.weekly import parse_request, review_files
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.notes import Notes
from echoink_tui.workspace.workspace import Workspace

T = TypeVar("T")


class Reports:
    def __init__(self, workspace: Workspace) -> None:
        self.clock: Callable[[], datetime] = local_now
        self._workspace = workspace
        self._notes = workspace.part(Notes)

    async def week(self, run: TurnRun, text: str) -> None:
        wanted = parse_request(text, self.clock().date())
        run.emit(ProgressReported(_("Counting the week")))
        activity = await self._activity()
        if wanted.is_chat:
            review = await _read(chat_review, activity, wanted.period)
        else:
            health = await self._notes.health()
            review = await _read(knowledge_review, activity, wanted.period, health, self._name_of)
        note, page = await _read(review_files, self._workspace.home, review)
        await self._workspace.part(VaultChanges).apply([note, page], run=run)
        run.emit(ProgressReported(""))
        run.emit(TextArrived(as_answer(review, note.path, page.path)))

    async def _activity(self) -> Activity:
        privacy = self._workspace.settings.get(PrivacySettings)
        return await _read(Activity, self._workspace.harness.store, self._notes.vault, privacy)

    def _name_of(self, request: str) -> str:
        found = self._workspace.harness.commands.find(request)
        return found[0].name if found else ""


async def _read(work: Callable[..., T], *arguments: object) -> T:
    """It writes nothing, so a stop need not wait for it."""
    return await anyio.to_thread.run_sync(partial(work, *arguments), abandon_on_cancel=True)
