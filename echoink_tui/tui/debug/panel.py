"""A conversation's diagnostics, above the lines that go to and from agents as they pass."""

from itertools import takewhile
from typing import ClassVar

import anyio
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Log, Static

from echoink_tui.backends import traffic
from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import N_, _
from echoink_tui.tui.access import app_of
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.styles import stylesheet
from echoink_tui.workspace.diagnostics import Scrubber, diagnostics

_REFRESH_SECONDS = 0.5


async def show_debug_panel(app: EchoInkApp, conversation: Conversation) -> None:
    await app.side.show(DebugPanel(conversation), _("Diagnostics and raw traffic"))


class DebugPanel(Vertical):
    DEFAULT_CSS = stylesheet(__file__)
    HELP = N_(
        "→ was sent to an agent, ← came from it, ! is its stderr and ? is other output. Keys and "
        "tokens are removed. The traffic holds your messages and notes; the diagnostics don't."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "copy_diagnostics", N_("copy diagnostics")),
        Binding("t", "copy_traffic", N_("copy traffic")),
    ]

    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self._conversation = conversation
        self._report = ""
        self._summary = Static()
        self._log = Log(max_lines=traffic.recent.maxlen)
        self._last: traffic.Line | None = None
        self._reported: object = None

    def compose(self) -> ComposeResult:
        yield VerticalScroll(self._summary)
        yield self._log

    def on_mount(self) -> None:
        self.call_later(self._catch_up)
        self.set_interval(_REFRESH_SECONDS, lambda: self.call_later(self._catch_up))

    def take_focus(self) -> None:
        self._log.focus()

    def action_copy_diagnostics(self) -> None:
        app_of(self).copy(self._report)

    def action_copy_traffic(self) -> None:
        app_of(self).copy("\n".join(self._log.lines))

    async def _catch_up(self) -> None:
        conversation, lines = self._conversation, [*traffic.recent]
        new = [*takewhile(lambda line: line is not self._last, reversed(lines))][::-1]
        state = (conversation.is_busy, conversation.setup.agent, conversation.agent.link.session)
        if not new and state == self._reported:
            return
        self._last, self._reported = lines[-1] if lines else None, state

        def write() -> tuple[str, list[str]]:
            scrub = Scrubber(conversation.harness.catalog)
            return diagnostics(conversation, lines), [*map(scrub.line, new)]

        self._report, shown = await anyio.to_thread.run_sync(write)
        self._summary.update(Content(self._report))
        self._log.write_lines(shown)
        if len(new) == len(lines):
            self._log.scroll_end(animate=False, x_axis=False)
