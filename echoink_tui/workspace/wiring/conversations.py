"""Care of conversations: titles, retention, private notes, and settings that change on disk."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import anyio

from echoink_tui.backends.catalog import SECTIONS
from echoink_tui.backends.session import SessionSpec
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.commands import SlashCommand
from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.conversations import IMAGES_FOLDER
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.titles import name_conversation
from echoink_tui.i18n import N_, _
from echoink_tui.protocol.events import NoticeRaised
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.store.database import StorageError
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.settings import Section, SettingsError
from echoink_tui.workspace.workspace import Workspace

_DAY = 24 * 3600
_SETTINGS_POLL_SECONDS = 1
_TIDYING_DELAY_SECONDS = 60
_TRIES_FOR_COMMANDS = 20


def register(workspace: Workspace) -> None:
    workspace.harness.session_hooks.append(partial(_deny_private_notes, workspace))
    workspace.harness.commands.add(
        SlashCommand("compact", N_("Shorten the agent's context"), _compact)
    )
    for service in (
        _give_titles,
        _delete_old,
        _drop_unused_images,
        _restart_changed_agents,
        _follow_settings,
    ):
        workspace.services.append(partial(service, workspace))
    workspace.services.append(workspace.conversations.sweep_index)
    workspace.closing.push_async_callback(_finish_sweeping, workspace)


async def _deny_private_notes(
    workspace: Workspace, spec: SessionSpec, _request: TurnRequest, _purpose: str
) -> SessionSpec:
    from echoink_tui.workspace.notes import vault_of

    if not workspace.catalog.profile(spec.agent).has_deny_rules:
        return spec
    privacy = workspace.settings.get(PrivacySettings)
    paths = await anyio.to_thread.run_sync(
        vault_of(workspace).excluded, privacy, abandon_on_cancel=True
    )
    return replace(spec, unreadable=tuple(workspace.root / path for path in sorted(paths)))


async def _compact(run: TurnRun, _text: str) -> None:
    agent = run.conversation.agent
    await agent.connect(run.request)
    # An agent lists its commands a moment after its session opens.
    for _try in range(_TRIES_FOR_COMMANDS):
        if agent.link.offer.commands:
            break
        await anyio.sleep(0.05)
    if "compact" not in agent.link.offer.abilities:
        raise EchoInkError(
            _("This agent cannot shorten its context."),
            _("Use /fork: the new conversation starts from a short account of this one."),
        )
    await run.ask_agent()
    if run.outcome == "completed" and not run.turn.answer:
        run.emit(NoticeRaised(_("The agent has shortened its context.")))


async def _give_titles(workspace: Workspace) -> None:
    workspace.harness.turn_ended.listen(
        lambda conversation, turn: workspace.background.start(name_conversation, conversation, turn)
    )


async def _delete_old(workspace: Workspace) -> None:
    """Once a start, so that a slip in the settings can be put right before it costs anything."""
    conversations, call = workspace.conversations, workspace.background.call
    if (days := workspace.harness.chat_settings.history_days) > 0:
        idle = await call(workspace.harness.store.idle_for, days * _DAY, time.time())
        if old := [name for name in idle if name not in conversations.live]:
            await conversations.delete(*old)


async def _finish_sweeping(workspace: Workspace) -> None:
    with suppress(StorageError):  # it stays due for the next start
        await workspace.conversations.sweep_index()


async def _drop_unused_images(workspace: Workspace) -> None:
    """Those that were attached and removed again."""

    def old_copies() -> set[str]:
        copies = (workspace.home.data / IMAGES_FOLDER).glob("*")
        return {copy.name for copy in copies if copy.stat().st_mtime < time.time() - _DAY}

    await anyio.sleep(_TIDYING_DELAY_SECONDS)
    await workspace.conversations.drop_images(await anyio.to_thread.run_sync(old_copies))


async def _restart_changed_agents(workspace: Workspace) -> None:
    """A process keeps the program, arguments and environment that it was started with."""
    settings = workspace.settings
    before: list[Section] = []

    async def restart(conversation: Conversation) -> None:
        await conversation.wait_until_idle()
        await conversation.agent.link.close()

    def compare() -> None:
        now = [settings.get(section) for section in SECTIONS]
        if now != before:
            before[:] = now
            for conversation in workspace.conversations.live.values():
                workspace.background.start(restart, conversation)

    with suppress(SettingsError):  # `_follow_settings` reports it
        before += await workspace.background.call(lambda: [*map(settings.get, SECTIONS)])
    workspace.settings_changed.listen(compare)


async def _follow_settings(workspace: Workspace) -> None:
    """Polled: editors replace the file, and it may be a link or not exist yet."""
    settings = workspace.settings
    seen: object = None
    while True:
        try:
            status = settings.path.stat()
            stamp: object = (status.st_mtime_ns, status.st_size, status.st_ino)
        except OSError:
            stamp = None
        if stamp != seen:
            seen = stamp
            try:
                if await workspace.background.call(settings.reload, workspace.sections):
                    workspace.settings_changed()
            except SettingsError as error:
                workspace.background.problems(error)
        await anyio.sleep(_SETTINGS_POLL_SECONDS)
