"""The panel for a request that waits for the user. It never takes the focus by itself."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line
from echoink_tui.protocol.steps import Approval, Decision, ToolCall
from echoink_tui.tui.chat.request_keys import RequestKeys
from echoink_tui.tui.diff.view import DiffView
from echoink_tui.tui.shell.segments import key_piece
from echoink_tui.tui.styles import stylesheet

if TYPE_CHECKING:
    from echoink_tui.tui.chat.pane import ChatPane

_ASKS = {
    "execute": N_("Run this command?"),
    "edit": N_("Make this edit?"),
    "delete": N_("Delete this?"),
    "move": N_("Move this?"),
    "fetch": N_("Fetch this from the web?"),
}


class ApprovalPanel(Vertical, can_focus=True, can_focus_children=False):
    DEFAULT_CSS = stylesheet(__file__)
    HELP = N_(
        "The agent waits for your answer. Always lasts while this conversation is open, and "
        "covers this exact command, or edits inside the working folder."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer('once')", N_("allow once")),
        Binding("a", "answer('always')", N_("allow always")),
        Binding("n", "answer('deny')", N_("deny")),
        Binding("f", "next_file", N_("next file")),
        Binding("up", "scroll_content(-1)", show=False),
        Binding("down", "scroll_content(1)", show=False),
        Binding("pageup", "scroll_content(-8)", show=False),
        Binding("pagedown", "scroll_content(8)", show=False),
        Binding("escape", "leave", N_("back")),
    ]

    def __init__(self, pane: "ChatPane", approval: Approval) -> None:
        super().__init__()
        self.asked = approval
        self._pane = pane
        self._file = 0
        self._summary = Static(self._describe())
        self._text = VerticalScroll(self._summary)
        self._diff = DiffView()
        question = _ASKS.get(approval.call.kind, N_("Allow this?"))
        self.border_title = Content(_(question))

    def compose(self) -> ComposeResult:
        yield self._text
        if self.asked.call.diffs:
            yield self._diff
        answers: list[tuple[str, str, Decision]] = [("y", _("allow once"), "once")]
        answers += [("a", _("allow always"), "always")] if self.asked.offers_always else []
        answers += [("n", _("deny"), "deny")]
        keys = (key_piece(key, text, partial(self.action_answer, d)) for key, text, d in answers)
        yield RequestKeys(self, *keys)

    def on_mount(self) -> None:
        self._show_file()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "next_file":
            return len(self.asked.call.diffs) > 1
        return parameters != ("always",) or self.asked.offers_always

    def action_answer(self, decision: Decision) -> None:
        self._pane.conversation.answer(self.asked.id, decision)

    def action_next_file(self) -> None:
        self._file = (self._file + 1) % len(self.asked.call.diffs)
        self._summary.update(self._describe())
        self._show_file()

    def action_scroll_content(self, rows: int) -> None:
        for view in (self._text, self._diff) if self.asked.call.diffs else (self._text,):
            view.scroll_relative(y=rows, animate=False)

    def action_leave(self) -> None:
        self._pane.take_focus()

    def _show_file(self) -> None:
        if diffs := self.asked.call.diffs:
            diff = diffs[self._file]
            self._diff.show(diff.old, diff.new, self._short(diff.path))

    def _describe(self) -> Content:
        call = self.asked.call
        lines = []
        if call.command:
            lines.append(Content.assemble(("$ ", "$text-muted"), (call.command, "bold")))
            folder = call.cwd or self._pane.conversation.setup.workspace
            lines.append(Content.styled(_("in {folder}").format(folder=self._short(folder)), "dim"))
        elif not call.diffs:
            lines.append(Content.styled(one_line(call.title), "bold"))
        shown = call.diffs[self._file].path if call.diffs else None
        for path in dict.fromkeys([*(diff.path for diff in call.diffs), *call.paths]):
            lines.append(Content.styled(self._short(path), "bold" if path == shown else "dim"))
        if self.asked.reason:
            lines.append(Content.styled(self.asked.reason, "$text-warning"))
        for title in self._others_at_work():
            warning = _("“{title}” is still working, and edits this too.").format(title=title)
            lines.append(Content.styled(one_line(warning), "$text-warning"))
        return Content("\n").join(lines)

    def _others_at_work(self) -> Iterator[str]:
        """Finished turns are found in the record, and warned of when this one ends."""
        paths = _written_by(self.asked.call)
        for other in self._pane.echoink.workspace.conversations.live.values():
            if other is not self._pane.conversation and other.is_busy and other.turns:
                calls = (step for step in other.turns[-1].steps if isinstance(step, ToolCall))
                if any(call.status != "failed" and paths & _written_by(call) for call in calls):
                    yield other.title

    def _short(self, path: str) -> str:
        root = self._pane.echoink.workspace.root
        if Path(path) == root:
            return _("the vault")
        inside = Path(path).is_relative_to(root)
        return one_line(Path(path).relative_to(root).as_posix() if inside else path)


def _written_by(call: ToolCall) -> set[str]:
    named = call.paths if call.kind in ("edit", "delete", "move") else ()
    return {*named, *(diff.path for diff in call.diffs)}
