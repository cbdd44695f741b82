"""Shows that work which cannot be stopped is going on, and for how long."""

from collections.abc import Awaitable, Iterable
from time import monotonic
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.transcript.steps import duration

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


class Waiting(Dialog[None]):
    def __init__(self, heading: str, message: str) -> None:
        super().__init__(heading)
        self._message, self._began = message, monotonic()

    def body(self) -> Iterable[Widget]:
        yield Static(Content(self._message), classes="message")

    def on_mount(self) -> None:
        self.set_interval(0.5, self._show_time)

    def action_cancel(self) -> None:
        """It stays until the work is done."""

    def _show_time(self) -> None:
        self.frame.border_subtitle = Content(duration(monotonic() - self._began))


async def wait_in_view(app: "EchoInkApp", waiting: Waiting, work: Awaitable[None]) -> None:
    app.push_screen(waiting)
    try:
        await work
    finally:
        waiting.finish(None)
