"""An open review: where its cursor is, and what each key does there."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import anyio

from echoink_tui.changes.records import WHOLE
from echoink_tui.changes.review import Listing, Row, Subject, bring_back, list_subject
from echoink_tui.changes.undo import Pick, keep, restore, revert
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _, ngettext
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.diff.layout import Comparison
from echoink_tui.tui.intents import Compose, OpenNote
from echoink_tui.tui.review.opened import Opened, are_reverted, key_of, open_row
from echoink_tui.tui.review.undoing import inferred_warning, shift
from echoink_tui.tui.shell.dialog import Confirm
from echoink_tui.workspace.attaching import Withheld
from echoink_tui.workspace.changes import VaultChanges

_NOTHING_OPEN = Opened(None, Comparison())


class Review:
    """Start each step through `do`, which keeps keys that were typed ahead in their order."""

    def __init__(self, app: EchoInkApp) -> None:
        self.changed: Signal[[]] = Signal()
        self.listing = Listing(Subject())
        self.opened = _NOTHING_OPEN
        self.index = self.hunk = 0
        self._app, self._changes = app, app.workspace.part(VaultChanges)
        self._in_order = anyio.Lock()
        self._as_version = self._is_stale = False

    @property
    def row(self) -> Row | None:
        return self.listing.rows[self.index] if self.listing.rows else None

    async def do(self, step: Callable[[], Awaitable[object]]) -> None:
        async with self._in_order:
            try:
                await step()
            finally:
                self.changed()

    def record_changed(self) -> None:
        self._is_stale = True
        self._app.attempt(self.do, self._reload)

    async def show(self, subject: Subject) -> None:
        self.listing = await self._changes.call(list_subject, subject)
        self._as_version = False
        waiting = (n for n, row in enumerate(self.listing.rows) if _waits(row))
        await self.go_to_file(0 if subject.note else next(waiting, 0))

    async def go_to_file(self, index: int, hunk: int = 0) -> None:
        self.index = max(min(index, len(self.listing.rows) - 1), 0)
        row = self.row
        if row is None or key_of(row, self._as_version) != self.opened.key:
            self.opened = _NOTHING_OPEN
            if row:
                self.opened = await self._changes.call(open_row, row, self._as_version)
        self.hunk = hunk % max(len(self.opened.places), 1)

    async def step_file(self, by: int) -> None:
        if 0 <= self.index + by < len(self.listing.rows):
            await self.go_to_file(self.index + by)

    async def step_hunk(self, by: int) -> None:
        if 0 <= self.hunk + by < len(self.opened.places):
            self.hunk += by
        elif 0 <= self.index + by < len(self.listing.rows):
            await self.go_to_file(self.index + by, 0 if by > 0 else -1)

    async def step_turn(self, by: int) -> None:
        subject, turns = self.listing.subject, self.listing.turns
        at = (turns.index(subject.turn) if subject.turn in turns else len(turns)) + by
        if 0 <= at < len(turns):
            await self.show(replace(subject, turn=turns[at]))

    async def toggle_whole(self) -> None:
        subject, turns = self.listing.subject, self.listing.turns
        if turns:
            await self.show(replace(subject, turn="" if subject.turn else turns[-1]))

    async def toggle_version(self) -> None:
        self._as_version = not self._as_version
        await self.go_to_file(self.index)

    async def show_history(self) -> None:
        if self.row:
            await self.show(Subject(note=self.row.change.path))

    async def keep_hunk(self) -> None:
        if self.row and await self._keep(self.opened.picks(self.row, self.hunk)):
            await self.step_hunk(1)

    async def keep_file(self) -> None:
        if self.row and await self._keep(self.row.picks):
            await self.step_file(1)

    async def keep_all(self) -> None:
        if await self._keep(self.listing.picks):
            self._app.tell(_("Marked as reviewed."))

    async def revert_hunk(self) -> None:
        if self.row:
            await self._toggle(self.opened.picks(self.row, self.hunk))

    async def revert_file(self) -> None:
        if self.row:
            await self._toggle(self.row.picks)

    async def undo_turn(self) -> None:
        await self._undo_all(_("Undo this turn?"), "")

    async def undo_conversation(self) -> None:
        await self._undo_all(_("Undo all turns?"), _("The changes of every turn are reverted."))

    async def redo_all(self) -> None:
        await shift(self._app, restore, self.listing.picks)
        await self._reload()

    async def bring_back_version(self) -> None:
        row, path = self.row, self.listing.subject.note
        if row and row.change.after and row.change.after.is_file and row.change.after.is_kept:
            label = _("Earlier version of {path}").format(path=path)
            await self._changes.change(bring_back, path, row.change, label)
            await self.show(self.listing.subject)
        else:
            raise EchoInkError(_("This entry has no text to bring back."), _("Choose another."))

    async def open_note(self) -> None:
        if row := self.row:
            change = row.change
            path = change.origin if change.origin and change.reverted == WHOLE else change.path
            path = self.listing.subject.note or path
            self._app.request(OpenNote(path, self.opened.line_of(self.hunk)))

    async def comment(self) -> None:
        from echoink_tui.vault.privacy import is_private

        if (row := self.row) is None:
            return
        app, path, comparison = self._app, row.change.path, self.opened.comparison
        privacy = app.workspace.settings.get(PrivacySettings)
        for lines in (comparison.old, comparison.new):
            if await anyio.to_thread.run_sync(is_private, path, "".join(lines), privacy):
                raise Withheld(path)
        wanted, pane = self.listing.subject.conversation, app.chats.current
        if wanted and not (pane and pane.conversation.id == wanted):
            with suppress(EchoInkError):  # it was not saved, so the current chat takes the comment
                await app.chats.show(await app.workspace.conversations.open(wanted))
        app.request(Compose(self.opened.quote(path, self.hunk)))

    async def _keep(self, picks: Sequence[Pick]) -> bool:
        if picks:
            await self._changes.change(keep, picks)
            await self._reload()
        return bool(picks)

    async def _undo_all(self, heading: str, warning: str) -> None:
        picks = [pick for pick in self.listing.picks if pick[0].reverted != WHOLE]
        message = f"{warning}\n\n{inferred_warning(picks)}".strip()
        if message and not await self._app.ask(Confirm(heading, message, _("undo"))):
            return
        if undone := await shift(self._app, revert, picks):
            # A rename is one file in the list, and two on the disk.
            count = len(
                {*undone.files} - {c.origin for c, _hunks in picks if c.path in undone.files}
            )
            text = ngettext("Undone in {count:,} file.", "Undone in {count:,} files.", count)
            self._app.tell(text.format(count=count))
        await self._reload()

    async def _toggle(self, picks: Sequence[Pick]) -> None:
        if not picks:
            raise EchoInkError(
                _("This cannot be reverted from here."), _("Review the turn that made the change.")
            )
        await shift(self._app, restore if are_reverted(picks) else revert, picks)
        await self._reload()

    async def _reload(self) -> None:
        if not self._is_stale:
            return
        self._is_stale = False
        was = self.row and key_of(self.row, False)
        self.listing = await self._changes.call(list_subject, self.listing.subject)
        same = (n for n, row in enumerate(self.listing.rows) if key_of(row, False) == was)
        await self.go_to_file(next(same, self.index), self.hunk)


def _waits(row: Row) -> bool:
    return row.change.is_own and WHOLE not in (row.change.kept, row.change.reverted)
