"""A decision with a key for each answer."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeVar

from textual import events
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from echoink_tui.plaintext import plain
from echoink_tui.tui.access import app_of
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.segments import Piece, PieceLine, key_piece

T = TypeVar("T")


class Choose(Dialog[T]):
    def __init__(
        self,
        heading: str,
        message: str,
        answers: Mapping[str, tuple[str, T]],
        cancel: str,
        *,
        danger: bool = False,
    ) -> None:
        """`answers` are a label and a result, by key. `cancel` says what Esc does."""
        super().__init__(heading, danger=danger)
        self.message = Static(Content(plain(message)), classes="message")
        self._answers, self._cancel = answers, cancel

    def body(self) -> Iterable[Widget]:
        yield self.message
        yield from self.evidence()
        yield PieceLine(*self.key_pieces(), key_piece("esc", self._cancel, self.action_cancel))

    def evidence(self) -> Iterable[Widget]:
        return ()

    def key_pieces(self) -> Iterable[Piece]:
        for key, (label, result) in self._answers.items():
            yield key_piece(app_of(self).keys.label(key), label, partial(self.finish, result))

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.finish(self._answers[event.key][1])
