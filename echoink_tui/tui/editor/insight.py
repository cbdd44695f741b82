"""The panel that shows how the model understands the note."""

from collections.abc import Callable

import anyio
from anyio.to_thread import run_sync
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import app_of
from echoink_tui.tui.editor.text import NoteText
from echoink_tui.tui.shell.segments import PieceLine, key_piece, piece
from echoink_tui.writing.understanding import FIELDS, Freshness
from echoink_tui.writing.writer import Subject, Writer

_STATES: dict[Freshness, str] = {
    "fresh": N_("Up to date"),
    "reusable": N_("Reused after small edits"),
    "stale": N_("Out of date"),
}


class UnderstandingPanel(Vertical):
    def __init__(
        self, area: NoteText, writer: Writer, subject: Callable[[Callable[[str], object]], Subject]
    ) -> None:
        super().__init__()
        self.display = False
        self.border_title = Content(_("Understanding"))
        self._area = area
        self._writer = writer
        self._subject = subject
        self._fields = Static()
        self._state = PieceLine()
        self._reading: anyio.CancelScope | None = None

    def compose(self) -> ComposeResult:
        yield from (VerticalScroll(self._fields), self._state)

    def on_unmount(self) -> None:
        self.stop()

    async def toggle(self) -> None:
        self.display = not self.display
        if self.display:
            self.screen.set_focus(self.query_one(VerticalScroll), scroll_visible=False)
            await self.update()
        else:
            self.close()

    def close(self) -> None:
        self.stop()
        self.display = False
        self.screen.set_focus(self._area, scroll_visible=False)

    def stop(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def read_again(self) -> None:
        if self._reading:
            return
        self.display = True
        try:
            with anyio.CancelScope() as self._reading:
                await self._writer.understand(self._subject(self._say), self._area.text)
        finally:
            self._reading = None
            await self.update()

    async def update(self) -> None:
        if not self.display or self._reading or not self.is_attached:
            return
        known = await self._writer.known_understanding(self._subject(self._say))
        if known is None:
            self._fields.update(Content(_("Quality and Strict have the note read before writing.")))
            self._say(_("Not read yet"))
            return
        self._fields.update(
            Content("\n").join(
                Content.assemble((f"{_(FIELDS[name])}  ", "bold $text-primary"), one_line(text))
                for name, text in known.fields.items()
                if text
            )
        )
        self._say(_(_STATES[await run_sync(known.freshness, self._area.text)]))

    def _say(self, state: str) -> None:
        key = app_of(self).keys.label_for
        refresh = key_piece(key("writing.understand"), _("read it now"), self.read_again)
        hide = key_piece(key("writing.understanding"), _("hide"), self.close)
        offers = [hide] if self._reading else [refresh, hide]
        self._state.show([piece(f"{state}  ", "italic $text-accent"), *offers])
