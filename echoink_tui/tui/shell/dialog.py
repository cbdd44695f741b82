"""The look that all dialogs share, and the small ones that any screen needs."""

from collections.abc import Iterable
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line, plain
from echoink_tui.tui.frames.compositor import WholePieceCompositor
from echoink_tui.tui.shell.segments import PieceLine, key_piece
from echoink_tui.tui.styles import stylesheet

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """A titled frame around `body()`. Esc, or a click outside, closes it with None."""

    DEFAULT_CSS = stylesheet(__file__)
    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", show=False)]
    FILLS_THE_SCREEN: ClassVar[bool] = False
    """For a long list: the frame keeps one size, whatever is in it."""

    def __init__(self, heading: str, *, danger: bool = False) -> None:
        super().__init__()
        self._compositor = WholePieceCompositor()
        self.closing: Signal[[]] = Signal()
        self.refusal: EchoInkError | None = None
        """Why the answer before was not taken. Set it before the dialog is shown."""
        self.frame = Vertical(classes="frame -danger" if danger else "frame")
        self.frame.set_class(self.FILLS_THE_SCREEN, "-filling")
        self.frame.border_title = Content(one_line(heading))

    def body(self) -> Iterable[Widget]:
        return ()

    def compose(self) -> ComposeResult:
        with self.frame:
            if error := self.refusal:
                yield Static(Content(plain(str(error))), classes="refusal")
            yield from self.body()

    def finish(self, result: T | None) -> None:
        """Close with a result. A second key that was already on its way does nothing."""
        if self.is_active:
            self.closing()
            self.dismiss(result)

    def action_cancel(self) -> None:
        self.finish(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_cancel()


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "agree"), Binding("n", "cancel")]

    def __init__(self, heading: str, message: str, agree: str, *, danger: bool = False) -> None:
        super().__init__(heading, danger=danger)
        self._message, self._agree = message, agree

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(
            Static(Content(plain(self._message)), classes="message"), classes="scrolling"
        )
        yield PieceLine(
            key_piece("y", self._agree, self.action_agree),
            key_piece("esc", _("cancel"), self.action_cancel),
        )

    def action_agree(self) -> None:
        self.finish(True)


class AskLine(Dialog[str]):
    def __init__(self, heading: str, value: str = "", hint: str = "", *, secret: bool = False):
        super().__init__(heading)
        self._input = Input(one_line(value), password=secret)
        self._hint = hint

    def body(self) -> Iterable[Widget]:
        yield Static(Content(plain(self._hint)), classes="message" if self._hint else "")
        yield self._input
        yield PieceLine(
            key_piece("⏎", _("confirm"), self._confirm),
            key_piece("esc", _("cancel"), self.action_cancel),
        )

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self._confirm()
            event.stop()

    def _confirm(self) -> None:
        self.finish(self._input.value)


class AskText(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "save")]

    def __init__(self, heading: str, text: str = "", hint: str = "") -> None:
        super().__init__(heading)
        self._area = TextArea(plain(text), highlight_cursor_line=False)
        self._area.move_cursor(self._area.document.end)
        self._hint = hint

    def body(self) -> Iterable[Widget]:
        yield Static(Content(plain(self._hint)), classes="message" if self._hint else "")
        yield self._area
        yield PieceLine(
            key_piece("^S", _("save"), self.action_save),
            key_piece("esc", _("cancel"), self.action_cancel),
        )

    def action_save(self) -> None:
        self.finish(self._area.text)


class ShowText(Dialog[None]):
    def __init__(self, heading: str, text: str | Content) -> None:
        super().__init__(heading)
        self._view = Static(classes="message")
        self.show(text)

    def show(self, text: str | Content) -> None:
        self._view.update(text if isinstance(text, Content) else Content(plain(text)))

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(self._view, classes="scrolling")
        yield PieceLine(
            key_piece("↑↓", _("scroll")), key_piece("esc", _("close"), self.action_cancel)
        )
