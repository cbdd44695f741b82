"""Snapshots around every turn, their upkeep, and `/review`."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import anyio

from echoink_tui.changes.settings import UndoSettings
from echoink_tui.harness.commands import SlashCommand
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import N_, _
from echoink_tui.protocol.steps import ToolCall
from echoink_tui.store.paths import is_inside
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.workspace import Workspace


def register(workspace: Workspace) -> None:
    workspace.sections.append(UndoSettings)
    # First in and last out, so that what other hooks write falls within the turn.
    workspace.harness.turn_hooks.insert(0, partial(_around_turn, workspace))
    workspace.harness.commands.add(
        SlashCommand(
            "review", N_("Have the changes reviewed, read-only"), partial(_review, workspace)
        )
    )
    workspace.conversations.deletion_hooks.append(partial(_forget, workspace))
    workspace.services.append(partial(_take_first_snapshot, workspace))


@asynccontextmanager
async def _around_turn(workspace: Workspace, run: TurnRun) -> AsyncIterator[None]:
    from echoink_tui.workspace.tracking import tracking

    run.guards.append(partial(_protect_history, workspace.home.data))
    async with tracking(workspace.part(VaultChanges), run):
        yield
    workspace.background.start(_prune, workspace)


def _protect_history(data: Path, call: ToolCall) -> str:
    written = [diff.path for diff in call.diffs]
    written += call.paths if call.kind in ("edit", "delete", "move") else ()
    if any(is_inside(path, data) for path in written):
        return _("That is where EchoInk keeps what it needs for undo.")
    return ""


async def _take_first_snapshot(workspace: Workspace) -> None:
    """So that the first turn finds it done."""
    await anyio.to_thread.run_sync(import_module, "echoink_tui.workspace.tracking")
    from echoink_tui.changes.history import History
    from echoink_tui.vault.walk import TooManyFiles
    from echoink_tui.workspace.notes import Notes
    from echoink_tui.workspace.tracking import stoppable

    changes, watcher = workspace.part(VaultChanges), workspace.part(Notes).vault.watcher
    await changes.change(History.settle)
    await changes.call(lambda history: history.snapshots.follow(watcher))
    with suppress(TooManyFiles):  # each turn says so
        await changes.call(lambda history: history.snapshots.warm_up(stoppable))
    await _prune(workspace)


async def _prune(workspace: Workspace) -> None:
    from echoink_tui.changes.retention import prune_if_due

    await workspace.part(VaultChanges).call(prune_if_due, workspace.settings.get(UndoSettings))


async def _forget(workspace: Workspace, conversation: str, turns: Sequence[str]) -> None:
    from echoink_tui.changes.retention import forget

    await workspace.part(VaultChanges).change(forget, conversation, turns)


async def _review(workspace: Workspace, run: TurnRun, focus: str) -> None:
    from echoink_tui.workspace.reviewing import review_changes

    await review_changes(workspace, run, focus)
