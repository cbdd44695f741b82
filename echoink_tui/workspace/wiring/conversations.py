"""Care of conversations: titles, retention, private notes, and settings that change on disk."""

import time
from dataclasses import replace
from functools import partial

import anyio

from echoink_tui.backends.session import SessionSpec
from echoink_tui.harness.titles import name_conversation
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.settings import SettingsError
from echoink_tui.workspace.workspace import Workspace

_DAY = 24 * 3600
_SETTINGS_POLL_SECONDS = 1


def register(workspace: Workspace) -> None:
    workspace.harness.session_hooks.append(partial(_deny_private_notes, workspace))
    workspace.conversations.deletion_hooks.append(partial(_delete_images, workspace))
    for service in (_give_titles, _delete_old, _follow_settings):
        workspace.services.append(partial(service, workspace))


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


async def _delete_images(workspace: Workspace, conversation_id: str, _turns: object) -> None:
    from echoink_tui.workspace.images import stored_images

    def delete() -> None:
        store = workspace.harness.store
        for image in stored_images(workspace.home):
            if store.conversations_naming(image.name) == {conversation_id}:
                image.unlink(missing_ok=True)

    await workspace.background.call(delete)


async def _give_titles(workspace: Workspace) -> None:
    workspace.harness.turn_ended.listen(
        lambda conversation, turn: workspace.background.start(name_conversation, conversation, turn)
    )


async def _delete_old(workspace: Workspace) -> None:
    if (days := workspace.harness.chat_settings.history_days) > 0:
        store, conversations = workspace.harness.store, workspace.conversations
        for old in await workspace.background.call(store.idle_since, time.time() - days * _DAY):
            if old not in conversations.live:
                await conversations.delete(old)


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
