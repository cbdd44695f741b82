"""The diary. Its code is loaded only once it is opened, or has reminders or clients to serve."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

import anyio

from echoink_tui.backends.session import SessionSpec
from echoink_tui.diary.settings import KIND, REMINDERS_FILE, DiarySettings
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from echoink_tui.diary.service import DiaryService

_POLL_SECONDS = 5


class DiaryAccess:
    def __init__(self, workspace: Workspace) -> None:
        self.is_started = False
        self.reminded: Signal[str] = Signal()
        """With the reminder's prompt, which is empty while the diary is locked."""
        self._workspace = workspace

    @cached_property
    def service(self) -> "DiaryService":
        from echoink_tui.diary.service import DiaryService

        workspace = self._workspace
        service = DiaryService(workspace.harness, workspace.conversations)
        service.reminded.listen(lambda reminder: self.reminded(reminder.prompt))
        workspace.settings_changed.listen(service.follow_settings)
        workspace.closing.push_async_callback(service.end_sitting)
        workspace.background.start(service.keep_watch)
        self.is_started = True
        return service

    async def start_when_needed(self) -> None:
        workspace = self._workspace
        while not (  # noqa: ASYNC110 (the command line may set the first reminder)
            self.is_started
            or workspace.settings.peek(DiarySettings, "outside_clients")
            or (workspace.home.data / REMINDERS_FILE).exists()
        ):
            await anyio.sleep(_POLL_SECONDS)
        await anyio.to_thread.run_sync(import_module, "echoink_tui.diary.service")
        self.service.follow_settings()

    async def equip(self, spec: SessionSpec, _request: TurnRequest, purpose: str) -> SessionSpec:
        if purpose != KIND:
            return spec
        from echoink_tui.workspace.tools import tool_socket

        return self.service.equip(spec, self._workspace.part(tool_socket))


@asynccontextmanager
async def _without_commands(run: TurnRun) -> AsyncIterator[None]:
    if run.conversation.kind == KIND and run.harness.commands.find(run.request.text):
        raise EchoInkError(
            _("Commands do not run in the diary, since they would save what you wrote."),
            _("Use it in a chat, or in the Knowledge tab."),
        )
    yield


def register(workspace: Workspace) -> None:
    access = workspace.part(DiaryAccess)
    workspace.sections.append(DiarySettings)
    workspace.services.append(access.start_when_needed)
    workspace.harness.session_hooks.append(access.equip)
    workspace.harness.turn_hooks.append(_without_commands)
