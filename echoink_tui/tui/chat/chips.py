"""The attachments of the draft, as a line of chips."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import anyio
from rich.cells import cell_len, chop_cells

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.protocol.requests import Attachment
from echoink_tui.tui.registry import Done
from echoink_tui.tui.shell.segments import Piece, PieceLine, piece

if TYPE_CHECKING:
    from echoink_tui.tui.chat.pane import ChatPane

_SIGNS = {"image": "▣", "folder": "▸", "selection": "❝", "output": "$"}
_CHIP = "on $panel"
_INSPECTED_CHARACTERS = 100_000


class Chips(PieceLine):
    DEFAULT_CSS = "Chips { display: none; padding: 0 1 0 2; }"

    def __init__(self, pane: "ChatPane") -> None:
        super().__init__()
        self.attachments = list(pane.conversation.setup.attachments)
        self.offered_note: str | None = None
        """The note in the reader. It is read when the message is sent, as it is then."""
        self.busy = anyio.Lock()
        """Held while a file is read, so that a quick Enter waits for it."""
        self._pane = pane

    def on_mount(self) -> None:
        self._changed()

    def add(self, attachments: Sequence[Attachment]) -> None:
        from echoink_tui.workspace.attaching import check_limits

        labels = {item.label for item in attachments}
        merged = [*(item for item in self.attachments if item.label not in labels), *attachments]
        check_limits(self._pane.echoink.workspace, merged)
        self.attachments = merged
        self._changed()

    async def attach_path(self, path: str) -> None:
        async with self.busy:
            self.add(await self._snapshot(path))

    def discard(self, attachment: Attachment | None) -> None:
        """None stands for the offered note."""
        if attachment is None:
            self.offered_note = None
        self.attachments = [item for item in self.attachments if item is not attachment]
        self._changed()

    def offer_note(self, path: str | None) -> None:
        self.offered_note = path
        self._changed()

    def clear(self) -> None:
        self.attachments, self.offered_note = [], None
        self._changed()

    def lay_out(self, width: int) -> Sequence[Piece]:
        chips: list[tuple[str, Attachment | None]] = [
            (f"{_SIGNS.get(item.kind, '≡')} {item.label}", item) for item in self.attachments
        ]
        if self.offered_note:
            chips.insert(0, (f"◧ {self.offered_note}", None))
        room = max(width // max(len(chips), 1) - 6, 8)
        pieces = []
        for label, item in chips:
            label = one_line(label)
            if cell_len(label) > room:
                ending = chop_cells(label[::-1], room - 3)[0][::-1]
                label = f"{label[:2]}…{ending}"
            pieces.append(piece(f" {label} ", f"$text-secondary {_CHIP}", partial(self.look, item)))
            pieces += [piece("× ", f"$text-muted {_CHIP}", partial(self.discard, item)), piece(" ")]
        return pieces

    async def look(self, attachment: Attachment | None) -> None:
        """Show exactly what will be sent, and offer to remove it."""
        from echoink_tui.tui.shell.dialog import Confirm

        app = self._pane.echoink
        shown = attachment or (await self._snapshot(self.offered_note or ""))[0]
        text = shown.text[:_INSPECTED_CHARACTERS] or shown.path or shown.label
        if await app.ask(Confirm(shown.label, text, _("remove from the message"))):
            self.discard(attachment)

    def manage(self) -> Done:
        from echoink_tui.tui.shell.picker import Item, Picker

        async def pick() -> None:
            items = [Item([item], item.label) for item in self.attachments]
            note = [Item[list[Attachment]]([], self.offered_note)] if self.offered_note else []
            picked = await self._pane.echoink.ask(Picker(_("Attachments"), note + items))
            if picked is not None:
                await self.look(picked[0] if picked else None)

        return pick()

    async def _snapshot(self, path: str) -> list[Attachment]:
        from echoink_tui.workspace.attaching import snapshot_of

        pane = self._pane
        return await snapshot_of(pane.echoink.workspace, path, saved=pane.conversation.is_saved)

    def _changed(self) -> None:
        self.display = bool(self.attachments or self.offered_note)
        self.refresh()
        self._pane.save_draft()
