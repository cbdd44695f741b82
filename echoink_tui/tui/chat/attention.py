"""Holds the panel of the first approval or question that waits."""

from typing import TYPE_CHECKING

from textual.containers import Vertical
from textual.widget import Widget

from echoink_tui.protocol.steps import Approval, Question
from echoink_tui.protocol.turn import Turn

if TYPE_CHECKING:
    from echoink_tui.tui.chat.pane import ChatPane


class Attention(Vertical):
    DEFAULT_CSS = "Attention { height: auto; display: none; }"

    def __init__(self, pane: "ChatPane") -> None:
        super().__init__()
        self.panel: Widget | None = None
        self._pane = pane
        self._wanted: Approval | Question | None = None

    def turn_changed(self, turn: Turn) -> None:
        waiting: list[Approval | Question] = [*turn.approvals, *turn.questions]
        wanted = waiting[0] if waiting else None
        if wanted is not self._wanted:
            self._wanted = wanted
            self.call_later(self._show, wanted)

    async def _show(self, asked: Approval | Question | None) -> None:
        if self.panel:
            # Back to the composer even if more wait: the next key is not meant for them.
            if self.panel.has_focus:
                self._pane.take_focus()
            await self.panel.remove()
        self.panel = self._panel_for(asked) if asked else None
        self.display = self.panel is not None
        if self.panel:
            await self.mount(self.panel)
        self.refresh_bindings()
        self._pane.status.refresh()
        self._pane.queue.queue_changed()

    def _panel_for(self, asked: Approval | Question) -> Widget:
        if isinstance(asked, Approval):
            from echoink_tui.tui.chat.approval import ApprovalPanel

            return ApprovalPanel(self._pane, asked)
        from echoink_tui.tui.chat.question import QuestionPanel

        return QuestionPanel(self._pane, asked)
