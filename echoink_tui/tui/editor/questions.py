"""The decisions that the editor leaves to the user."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeVar

from textual import events
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from echoink_tui.changes.merge import Side
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain
from echoink_tui.tui.access import app_of
from echoink_tui.tui.diff.view import DiffView
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.segments import PieceLine, key_piece

T = TypeVar("T")


class Choose(Dialog[T]):
    """Each answer has a key of its own."""

    def __init__(self, heading: str, message: str, answers: Mapping[str, tuple[str, T]]) -> None:
        super().__init__(heading)
        self._message = message
        self._answers = answers

    def body(self) -> Iterable[Widget]:
        yield Static(Content(plain(self._message)), classes="message")
        yield from self.evidence()
        yield PieceLine(
            *(
                key_piece(app_of(self).keys.label(key), label, partial(self.finish, value))
                for key, (label, value) in self._answers.items()
            ),
            key_piece("esc", _("keep editing"), self.action_cancel),
        )

    def evidence(self) -> Iterable[Widget]:
        return ()

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.finish(self._answers[event.key][1])


def save_before_leaving(path: str) -> Choose[bool]:
    return Choose(
        _("Unsaved text"),
        _("{path} has changes that are not saved.").format(path=path),
        # No plain letter discards: Vim's users type Esc and d without thinking.
        {"s": (_("save"), True), "ctrl+d": (_("discard them"), False)},
    )


class Conflict(Choose[Side]):
    DEFAULT_CSS = "Conflict DiffView { height: 45vh; margin-bottom: 1; }"

    def __init__(self, path: str, on_disk: str, mine: str) -> None:
        super().__init__(
            _("Changed on disk"),
            _("Both you and another program changed these lines. Yours are shown as added."),
            {
                "m": (_("keep mine"), "ours"),
                "t": (_("take the disk's"), "theirs"),
                "b": (_("keep both"), "both"),
            },
        )
        self._shown = on_disk, mine, path
        self._diff = DiffView()

    def evidence(self) -> Iterable[Widget]:
        yield self._diff

    def on_mount(self) -> None:
        self._diff.show(*self._shown)
