"""An agent's question, or an MCP server's form: a panel that waits, and dialogs that answer it."""

from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from echoink_tui.i18n import N_, _
from echoink_tui.protocol.steps import Answers, Field, Question
from echoink_tui.tui.chat.request_keys import RequestKeys
from echoink_tui.tui.shell.dialog import AskLine, Confirm
from echoink_tui.tui.shell.picker import CheckList, Item, Picker
from echoink_tui.tui.shell.segments import key_piece

if TYPE_CHECKING:
    from echoink_tui.tui.chat.pane import ChatPane


class QuestionPanel(Vertical, can_focus=True):
    DEFAULT_CSS = """
    QuestionPanel {
        height: auto; padding: 0 1; border: round $accent 60%;
        border-title-color: $text-accent; border-title-style: bold;
        &:focus { border: round $accent; }
        & > Static { max-height: 30vh; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "answer", N_("answer")),
        Binding("n", "decline", N_("decline")),
        Binding("escape", "leave", N_("back")),
    ]

    def __init__(self, pane: "ChatPane", question: Question) -> None:
        super().__init__()
        self.asked = question
        self._pane = pane
        self.border_title = Content(_("The agent asks"))

    def compose(self) -> ComposeResult:
        asked = self.asked
        lines = dict.fromkeys([asked.message, *(field.label for field in asked.fields), asked.url])
        yield Static(Content("\n".join(filter(None, lines))))
        yield RequestKeys(
            self,
            key_piece("⏎", _("answer"), self.action_answer),
            key_piece("n", _("decline"), self.action_decline),
        )

    def action_answer(self) -> None:
        self._pane.echoink.keys.attempt_first(self._fill_in)

    def action_decline(self) -> None:
        self._pane.conversation.answer(self.asked.id, None)

    def action_leave(self) -> None:
        self._pane.take_focus()

    async def _fill_in(self) -> None:
        """Esc at any step leaves the question waiting."""
        if self.asked.url and not await self._visit(self.asked.url):
            return
        answers: Answers = {}
        for field in self.asked.fields:
            values = await self._ask(field)
            while values == [] and field.required:
                values = await self._ask(field)
            if values is None:
                return
            if values:
                answers[field.id] = values
        self._pane.conversation.answer(self.asked.id, answers)

    async def _visit(self, url: str) -> bool:
        from echoink_tui.tui.reader.outside import open_url

        app = self._pane.echoink
        if not await app.ask(Confirm(_("Open this page?"), url, _("open"))):
            return False
        await open_url(app, url)
        return True

    async def _ask(self, field: Field) -> list[str] | None:
        app, heading = self._pane.echoink, field.label or self.asked.message
        items = [Item(choice, choice) for choice in field.choices]
        other = (
            (lambda text: Item(text, text, _("your own answer"))) if field.allows_other else None
        )
        if items and field.multiple:
            several = CheckList(heading, field.choices, allows_other=field.allows_other)
            return None if (ticked := await app.ask(several)) is None else [*ticked]
        if items:
            skip = [] if field.required else [Item("", _("Skip"))]
            text = await app.ask(Picker(heading, items + skip, typed=other))
        else:
            text = await app.ask(AskLine(_("The agent asks"), hint=heading, secret=field.secret))
        return None if text is None else [text] * bool(text)
