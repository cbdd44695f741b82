"""The panel of queued messages."""

from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line
from echoink_tui.store.conversations import Queued

if TYPE_CHECKING:
    from echoink_tui.tui.chat.pane import ChatPane

_ROWS = 4


class QueuePanel(Widget, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    QueuePanel {
        display: none; padding: 0 1; border-left: outer $panel; text-wrap: nowrap;
        background: $surface;
        &:focus { border-left: outer $primary; }
    }
    """
    HELP = N_(
        "Queued messages are sent in order, each with the agent and settings that it was written "
        "with. A stop or a failure pauses the queue. Drag a message to move it."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "resume", N_("resume")),
        Binding("enter", "send", N_("send now")),
        Binding("e", "edit", N_("edit")),
        Binding("d,delete", "delete", N_("delete")),
        Binding("shift+up,K", "shift(-1)", N_("move"), key_display="⇧↑↓", tooltip=N_("earlier")),
        Binding("shift+down,J", "shift(1)", N_("move later"), show=False),
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
        Binding("escape", "leave", N_("back")),
    ]

    def __init__(self, pane: "ChatPane") -> None:
        super().__init__()
        self._pane = pane
        self._queue = pane.conversation.queue
        self._chosen_id = ""
        """By id, so that a key still means the same message after the queue has advanced."""
        self._first = 0
        self._dragging = False

    def queue_changed(self) -> None:
        items = self._queue.items
        if self.has_focus and not items:
            self.action_leave()
        self.display = bool(items)
        if items:
            # A waiting request needs the room.
            is_folded = self._pane.attention.panel and not self.has_focus
            self.styles.height = 1 if is_folded else 1 + min(len(items), _ROWS)
            self.refresh()

    def render(self) -> Content:
        items, index = self._queue.items, self._index
        self._first = max(min(self._first, index, len(items) - _ROWS), index - _ROWS + 1, 0)
        key = self._pane.echoink.keys.label_for("chat.attend")
        state = (f"  {self._why_paused()}" if self._queue.is_paused else "", "$text-warning")
        hint = (
            ""
            if self.has_focus or self._pane.attention.panel
            else "  " + _("{key} to manage").format(key=key)
        )
        title = (_("Queue ({count})").format(count=len(items)), "bold $text-secondary")
        rows = [Content.assemble(title, state, (hint, "$text-muted"))]
        for place, item in enumerate(items[self._first : self._first + _ROWS], self._first):
            lit = place == index and self.has_focus
            number = (f"{place + 1}{'▸' if lit else ' '} ", "$text-muted")
            row = Content.assemble(number, one_line(item.request.text[:400]))
            row = row.truncate(self.size.width or 80, ellipsis=True, pad=True)
            rows.append(row.stylize_before("on $primary 28%") if lit else row)
        return Content("\n").join(rows)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "resume" or self._queue.is_paused

    def action_step(self, by: int) -> None:
        self._choose(self._index + by)

    def action_shift(self, by: int) -> None:
        if item := self._chosen:
            self._chosen_id = item.id
            self._queue.move(item.id, self._index + by)

    def action_delete(self) -> None:
        if item := self._chosen:
            index = self._index
            self._queue.remove(item.id)
            self._choose(index)

    def action_send(self) -> None:
        if item := self._chosen:
            self._pane.echoink.attempt(self._pane.sending.send_queued, item)

    def action_resume(self) -> None:
        self._pane.echoink.attempt(self._pane.sending.resume_queue)

    def action_edit(self) -> None:
        if item := self._chosen:
            self._pane.echoink.keys.attempt_first(self._edit, item)

    def action_leave(self) -> None:
        self._pane.take_focus()

    def on_focus(self) -> None:
        self.queue_changed()

    def on_blur(self) -> None:
        self.queue_changed()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.y:
            self._choose(self._first + event.y - 1)
            self._dragging = True
            self.capture_mouse()
        elif self._queue.is_paused:
            self.action_resume()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        place = min(max(self._first + event.y - 1, 0), len(self._queue.items) - 1)
        if self._dragging and place != self._index:
            self.action_shift(place - self._index)

    def on_mouse_up(self) -> None:
        self._dragging = False
        self.release_mouse()

    @property
    def _index(self) -> int:
        return next((n for n, i in enumerate(self._queue.items) if i.id == self._chosen_id), 0)

    @property
    def _chosen(self) -> Queued | None:
        return self._queue.items[self._index] if self._queue.items else None

    def _choose(self, index: int) -> None:
        if items := self._queue.items:
            self._chosen_id = items[min(max(index, 0), len(items) - 1)].id
            self.refresh()

    def _why_paused(self) -> str:
        turns = self._pane.conversation.turns
        outcome = turns[-1].end.outcome if turns and turns[-1].end else None
        if outcome == "failed":
            return _("paused after a failure")
        return _("paused after a stop") if outcome == "cancelled" else _("paused")

    async def _edit(self, item: Queued) -> None:
        from echoink_tui.tui.shell.dialog import AskText

        was_paused = self._queue.is_paused
        self._queue.set_paused(True)
        text = await self._pane.echoink.ask(AskText(_("Queued message"), item.request.text))
        if text and text.strip() and not self._queue.edit(item.id, text):
            self._pane.composer.add(text)
        turns = self._pane.conversation.turns
        went_wrong = turns and turns[-1].end and turns[-1].end.outcome in ("failed", "cancelled")
        if not was_paused and not went_wrong:
            self._pane.conversation.resume_queue()
