"""The choice between two edits of the same lines, with their difference in view."""

from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from echoink_tui.changes.merge import Side
from echoink_tui.tui.diff.view import DiffView
from echoink_tui.tui.shell.choose import Choose


class ChooseSide(Choose[Side]):
    DEFAULT_CSS = (
        "ChooseSide DiffView { height: auto; min-height: 1; max-height: 45vh; margin-bottom: 1; }"
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move('scroll_down')"),
        Binding("up", "move('scroll_up')"),
        Binding("pagedown", "move('page_down')"),
        Binding("pageup", "move('page_up')"),
    ]

    @cached_property
    def diff(self) -> DiffView:
        return DiffView()

    def evidence(self) -> Iterable[Widget]:
        yield self.diff

    async def action_move(self, how: str) -> None:
        await self.diff.run_action(how)
