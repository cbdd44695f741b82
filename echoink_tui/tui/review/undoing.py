"""Undo from the screen, with the questions that it may have to ask."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from echoink_tui.changes.history import History
from echoink_tui.changes.merge import Side
from echoink_tui.changes.notices import skipped_error
from echoink_tui.changes.plan import Clash
from echoink_tui.changes.records import Change
from echoink_tui.changes.review import Row
from echoink_tui.changes.undo import Pick, Undone
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.diff.conflict import ChooseSide
from echoink_tui.tui.review.opened import open_row
from echoink_tui.tui.shell.segments import Piece, key_piece
from echoink_tui.workspace.changes import VaultChanges

Shift = Callable[[History, Sequence[Pick], Side | None], Undone]
_MOST_NAMED = 200


async def shift(app: EchoInkApp, how: Shift, picks: Sequence[Pick]) -> Undone | None:
    """`revert` or `restore`. None if there was a conflict and the user backed out."""
    changes = app.workspace.part(VaultChanges)
    undone = await changes.change(how, picks, None)
    if undone.conflicts:
        side = await app.ask(ConflictDialog(changes, undone.conflicts))
        if side is None:
            return None
        undone = await changes.change(how, picks, side)
    if undone.skipped:
        app.report(skipped_error(undone.skipped))
    return undone


def inferred_warning(picks: Sequence[Pick]) -> str:
    """Empty where the agent named every file."""
    paths = [c.path for c, _hunks in picks if c.owner == "inferred" and not c.implied]
    paths = [*dict.fromkeys(paths)]
    if not paths:
        return ""
    text = _("These changed while the agent ran a command, so they are taken to be its work:")
    named = [*map(one_line, paths[:_MOST_NAMED]), *["…"] * (len(paths) > _MOST_NAMED)]
    return "\n  ".join([text, *named])


class ConflictDialog(ChooseSide):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f,right", "next_file")]

    def __init__(self, changes: VaultChanges, clashes: Sequence[Clash]) -> None:
        answers: dict[str, tuple[str, Side]] = {
            "k": (_("keep later edits"), "theirs"),
            "o": (_("overwrite"), "ours"),
            "b": (_("both"), "both"),
        }
        heading = _("Later edits overlap; nothing is written yet")
        super().__init__(heading, "", answers, _("cancel"), danger=True)
        self._changes, self._clashes, self._at = changes, clashes, -1

    def key_pieces(self) -> Iterable[Piece]:
        yield from super().key_pieces()
        if len(self._clashes) > 1:
            yield key_piece("f", _("next file"), self.action_next_file)

    async def on_mount(self) -> None:
        await self.action_next_file()

    async def action_next_file(self) -> None:
        self._at = (self._at + 1) % len(self._clashes)
        clash = self._clashes[self._at]
        text = _("Overwriting would do this to {path} ({number} of {count}):")
        place = {"number": self._at + 1, "count": len(self._clashes)}
        self.message.update(Content(text.format(path=one_line(clash.path), **place)))
        change = Change(clash.path, clash.now, clash.wanted)
        try:
            opened = await self._changes.call(open_row, Row(change, (change,)), False)
        except EchoInkError as error:
            self.message.update(Content(one_line(str(error))))
        else:
            self.diff.show_comparison(opened.comparison)
