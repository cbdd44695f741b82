"""Undo from the screen, with the questions that it may have to ask."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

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
from echoink_tui.tui.diff.view import DiffView
from echoink_tui.tui.review.opened import open_row
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.segments import PieceLine, key_piece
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


class ConflictDialog(Dialog[Side]):
    DEFAULT_CSS = "ConflictDialog DiffView { height: 40vh; margin-bottom: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "choose('theirs')"),
        Binding("o", "choose('ours')"),
        Binding("b", "choose('both')"),
        Binding("f,right", "next_file"),
        Binding("down", "scroll_diff(1)"),
        Binding("up", "scroll_diff(-1)"),
    ]

    def __init__(self, changes: VaultChanges, clashes: Sequence[Clash]) -> None:
        super().__init__(_("Later edits overlap; nothing is written yet"), danger=True)
        self._changes, self._clashes, self._at = changes, clashes, -1
        self._heading, self._diff = Static(classes="message"), DiffView()

    def body(self) -> Iterable[Widget]:
        yield self._heading
        yield self._diff
        yield PieceLine(
            key_piece("k", _("keep later edits"), lambda: self.finish("theirs")),
            key_piece("o", _("overwrite"), lambda: self.finish("ours")),
            key_piece("b", _("both"), lambda: self.finish("both")),
            *[key_piece("f", _("next file"), self.action_next_file)] * (len(self._clashes) > 1),
            key_piece("esc", _("cancel"), self.action_cancel),
        )

    async def on_mount(self) -> None:
        await self.action_next_file()

    async def action_next_file(self) -> None:
        self._at = (self._at + 1) % len(self._clashes)
        clash = self._clashes[self._at]
        text = _("Overwriting would do this to {path} ({number} of {count}):")
        place = {"number": self._at + 1, "count": len(self._clashes)}
        self._heading.update(Content(text.format(path=one_line(clash.path), **place)))
        change = Change(clash.path, clash.now, clash.wanted)
        try:
            opened = await self._changes.call(open_row, Row(change, (change,)), False)
        except EchoInkError as error:
            self._heading.update(Content(one_line(str(error))))
        else:
            self._diff.show_comparison(opened.comparison)

    def action_choose(self, side: Side) -> None:
        self.finish(side)

    def action_scroll_diff(self, rows: int) -> None:
        self._diff.scroll_relative(y=rows, animate=False)
