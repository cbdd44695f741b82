"""One note being edited: its text, the file behind it, and what keeps the two together."""

import stat
from typing import Protocol

import anyio
from anyio.to_thread import run_sync

from echoink_tui.changes.diff import is_binary
from echoink_tui.changes.merge import Side, merge_text
from echoink_tui.changes.text import as_text
from echoink_tui.changes.writing import write_text
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.background import Background
from echoink_tui.i18n import _
from echoink_tui.vault.vault import Vault
from echoink_tui.writing.drafts import Draft, Drafts
from echoink_tui.writing.paths import read_note


class Buffer(Protocol):
    """Wherever the user types."""

    @property
    def text(self) -> str: ...

    def take(self, text: str) -> None:
        """Become `text`, as one edit."""


class EditSession:
    def __init__(self, path: str, vault: Vault, drafts: Drafts, background: Background) -> None:
        self.path = path
        self.seen: bytes | None = None
        """The version on disk that the text builds on; None once the file is gone."""
        self.saved_text = ""
        self.in_conflict = False
        """The file has changed in lines that the user changed too."""
        self._vault = vault
        self._drafts = drafts
        self._background = background
        self._one_at_a_time = anyio.Lock()
        self._has_draft = False
        """Without it, a stored draft is that of another window, and must be left alone."""
        self._cannot_keep = False

    async def open(self) -> str:
        """The text to start with: what was left unsaved, or else the file's."""
        draft = await self._background.call(self._drafts.get, self.path)
        data, self._has_draft = await run_sync(self._read), draft is not None
        if draft and data is not None and draft.text == as_text(data):  # saved just before a crash
            self.discard_draft()
            draft = None
        data = draft.base if draft else data
        if data is None and not draft:
            raise EchoInkError(
                _("{path} is not there.").format(path=self.path),
                _("It may have been moved or deleted."),
            )
        if is_binary(data or b""):
            raise EchoInkError(
                _("{path} is not UTF-8 text.").format(path=self.path),
                _("Open it in another program."),
            )
        self._build_on(data)
        return draft.text if draft else self.saved_text

    def is_unsaved(self, text: str) -> bool:
        return self.seen is None or text != self.saved_text

    def keep_draft(self, text: str) -> None:
        if text != self.saved_text:
            self._has_draft = True
            self._background.later(self._store, Draft(self.seen, text))
        else:
            self.discard_draft()

    def discard_draft(self) -> None:
        if self._has_draft:
            self._has_draft = False
            self._background.later(self._drafts.forget, self.path)

    def follow_rename(self, path: str) -> None:
        self._background.later(self._drafts.move, self.path, path)
        self.path = path

    async def conflicting(self, text: str) -> tuple[str, str]:
        """The merge as the disk would have it, and as the user would: they differ in conflicts."""
        data = await run_sync(self._read)
        disk = as_text(data or b"")
        theirs = await run_sync(merge_text, self.saved_text, text, disk, "theirs")
        ours = await run_sync(merge_text, self.saved_text, text, disk, "ours")
        return theirs or "", ours or ""

    async def follow_disk(self, buffer: Buffer, prefer: Side | None = None) -> None:
        """Merge in what changed on disk. In a conflict `ours` is the user's side."""
        async with self._one_at_a_time:
            await self._merge(buffer, prefer)

    async def save(self, buffer: Buffer) -> bool:
        """False, with nothing written, when there is a conflict."""
        async with self._one_at_a_time:
            await self._merge(buffer, None)
            text = buffer.text
            if self.in_conflict or not self.is_unsaved(text):
                return not self.in_conflict
            self.keep_draft(text)
            self.seen, self.saved_text = await run_sync(self._write, text), text
            self.keep_draft(buffer.text)
            return True

    async def _merge(self, buffer: Buffer, prefer: Side | None) -> None:
        while True:
            disk = await run_sync(self._read)
            text = buffer.text
            if disk == self.seen or disk is None:
                self.seen, self.in_conflict = disk, False
                return
            merged = await run_sync(merge_text, self.saved_text, text, as_text(disk), prefer)
            if text == buffer.text:  # else the user typed meanwhile
                break
        self.in_conflict = merged is None
        if merged is not None:
            self._build_on(disk)
            buffer.take(merged)
            self.keep_draft(merged)

    def _write(self, text: str) -> bytes:
        # A save replaces the file, which its own mode would not prevent.
        if (
            self.seen is not None
            and not self._vault.locate(self.path).stat().st_mode & stat.S_IWUSR
        ):
            raise EchoInkError(
                _("{path} is marked read-only.").format(path=self.path),
                _("Make it writable, then save again. Your text is kept until then."),
            )
        return write_text(self._vault.home, self.path, text, seen=self.seen)

    def _store(self, draft: Draft) -> None:
        """A full disk is reported once, not at every key."""
        try:
            self._drafts.keep(self.path, draft)
        except EchoInkError as error:
            was_told, self._cannot_keep = self._cannot_keep, True
            if not was_told:
                cause = _("Unsaved text would not survive a crash: {cause}")
                raise EchoInkError(cause.format(cause=error.cause), error.next_step) from error
        else:
            self._cannot_keep = False

    def _build_on(self, data: bytes | None) -> None:
        self.seen, self.saved_text = data, as_text(data or b"")

    def _read(self) -> bytes | None:
        return read_note(self._vault, self.path)
