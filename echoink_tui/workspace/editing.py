"""Editing, creating and renaming notes, and the models that help with text."""

from datetime import datetime
from functools import partial

from anyio.to_thread import run_sync

from echoink_tui.changes.writing import write_text
from echoink_tui.i18n import _
from echoink_tui.resources.skills import writing_guidance
from echoink_tui.vault.names import fold
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.drafts import open_drafts
from echoink_tui.workspace.notes import Notes
from echoink_tui.workspace.workspace import Workspace
from echoink_tui.writing.daily import daily_path, daily_text
from echoink_tui.writing.enhancer import Enhancer
from echoink_tui.writing.paths import read_note
from echoink_tui.writing.rename import Rename, plan_rename
from echoink_tui.writing.session import EditSession
from echoink_tui.writing.writer import Writer


class Editing:
    def __init__(self, workspace: Workspace) -> None:
        self.vault = workspace.part(Notes).vault
        self._drafts = workspace.part(open_drafts)
        self.writer = Writer(workspace.harness)
        self.writer.model.guidance = lambda: writing_guidance(workspace.home)
        self.enhancer = Enhancer(workspace.harness)
        self._background = workspace.background
        self._changes = workspace.part(VaultChanges)

    def session(self, path: str) -> EditSession:
        return EditSession(path, self.vault, self._drafts, self._background)

    async def ensure_note(self, path: str) -> str:
        """The note's path, as the vault spells it. An empty one is made where there is none."""
        known = await run_sync(self.vault.resolve, f"/{path}")
        return await self._create(known if known and fold(known) == fold(path) else path, "")

    async def ensure_daily_note(self, now: datetime) -> str:
        path = await run_sync(daily_path, self.vault, now)
        if await run_sync(read_note, self.vault, path) is not None:
            return path
        return await self._create(path, await run_sync(daily_text, self.vault, path, now))

    async def rename(self, old: str, new: str) -> Rename:
        """With all the links that it affects, as one change."""
        plan = await run_sync(plan_rename, self.vault, old, new)
        label = _("Rename {old} to {new}").format(old=old, new=new)
        await self._changes.apply(plan.writes, label=label)
        await self._background.call(self._drafts.move, old, new)
        return plan

    async def _create(self, path: str, text: str) -> str:
        if await run_sync(read_note, self.vault, path) is None:
            await run_sync(partial(write_text, self.vault.home, path, text, seen=None))
        return path
