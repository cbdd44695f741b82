"""The line that finds text in the note."""

import re
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input

from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.editor.document import selection_in
from echoink_tui.tui.editor.text import NoteText
from echoink_tui.tui.shell.segments import PieceLine, piece


class FindBar(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,f3", "step(1)", N_("next"), key_display="↓"),
        Binding("up,shift+f3", "step(-1)", N_("previous"), key_display="↑"),
    ]

    def __init__(self, area: NoteText) -> None:
        super().__init__()
        self.display = False
        self._area = area
        self._input = Input(placeholder=_("Find in this note"), select_on_focus=False)
        self._input.cursor_blink = False
        self._count = PieceLine()

    def compose(self) -> ComposeResult:
        yield from (self._input, self._count)

    def open(self) -> None:
        selected = self._area.selected_text
        if selected and selected == one_line(selected):
            self._input.value = selected
        self._input.select_all()
        self.display = True
        self.screen.set_focus(self._input, scroll_visible=False)
        self.action_step(0)

    def close(self) -> None:
        self.display, self._area.sought = False, None
        self.screen.set_focus(self._area, scroll_visible=False)

    def on_input_changed(self) -> None:
        if self.display:
            self.action_step(0)

    def on_input_submitted(self) -> None:
        self.action_step(1)

    def action_step(self, direction: int) -> None:
        """To the next or previous match, round the ends; with 0, stay on one that still matches."""
        area, typed = self._area, self._input.value
        area.sought = re.compile(re.escape(typed), re.IGNORECASE) if typed else None
        area.refresh()
        if not area.sought:
            return self._count.show([])
        # Counting in lower case is quick, where a pattern would stop at every match.
        text = area.text
        lowered, wanted = (each.replace("İ", "i").lower() for each in (text, typed))
        here = area.selected_range[0]
        if direction < 0:
            at = lowered.rfind(wanted, 0, here + len(wanted) - 1)
            at = lowered.rfind(wanted) if at < 0 else at
        else:
            at = lowered.find(wanted, here + direction * (not area.selection.is_empty))
            at = lowered.find(wanted) if at < 0 else at
        if at < 0:
            return self._count.show([piece(_("No match"), "$text-error")])
        area.selection = selection_in(text, at, at + len(wanted))
        area.scroll_cursor_visible(center=True)
        place = _("{number:,} of {total:,}").format(
            number=lowered.count(wanted, 0, at) + 1, total=lowered.count(wanted)
        )
        return self._count.show(
            [
                piece(f"{place} ", "$text-muted"),
                piece(" ↑ ", "$text-primary", lambda: self.action_step(-1)),
                piece(" ↓ ", "$text-primary", lambda: self.action_step(1)),
            ]
        )
