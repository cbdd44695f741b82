"""The text box where messages are written."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea

from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import plain
from echoink_tui.tui.access import app_of
from echoink_tui.tui.chat.completion import CompletionList
from echoink_tui.tui.chat.draft import DraftMode, Pastes, mode_of
from echoink_tui.tui.frames.text_area import QuickTextArea
from echoink_tui.tui.look import LookSettings
from echoink_tui.tui.styles import stylesheet

# Terminals name Shift+Enter in two ways, and many cannot send it at all.
_NEW_LINE = ("shift+enter", "shift+\r", "ctrl+j", "alt+enter")
_LEFT_TO_THE_APP = {"f6", "f7", "pageup", "pagedown", "ctrl+pageup", "ctrl+pagedown"}


class Composer(QuickTextArea, inherit_bindings=False):
    DEFAULT_CSS = stylesheet(__file__)
    HELP = N_(
        "Write a message and press Enter. Ctrl+J or Shift+Enter starts a new line; Up and Down "
        "recall earlier messages. While an agent works, Enter queues the message. Type @ to "
        "attach a note, / for commands, ! to run a shell command, or # and a space to add a "
        "standing instruction."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        b for b in TextArea.BINDINGS if isinstance(b, Binding) and b.key not in _LEFT_TO_THE_APP
    ]

    class ImagePasteWanted(Message):
        """Ctrl+V, or a paste with no text: the clipboard may hold a picture."""

    def __init__(
        self,
        completions: CompletionList,
        submit: Callable[[str, DraftMode], None],
        take_paste: Callable[[str], bool],
    ) -> None:
        """Both are called at once, not by message, so that later keys cannot overtake them.

        `take_paste` says whether it has dealt with pasted text, such as a dropped file.
        """
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False
        self.disable_messages(self.SelectionChanged)  # Nobody listens, and each key would send one.
        self.earlier_prompts: Sequence[str] = []
        self._completions = completions
        self._submit = submit
        self._take_paste = take_paste
        self._pastes = Pastes()
        self._first_was_typed = False
        self._typed_commands: set[str] = set()
        """Shell lines and instructions, which are that again when they are recalled."""
        self._recalled = 0
        """How far back in `earlier_prompts` the draft is; 0 for the user's own."""
        self._own_draft = ""

    @property
    def draft(self) -> str:
        return self._pastes.unfolded(self.text)

    @draft.setter
    def draft(self, text: str) -> None:
        """As one edit, which Ctrl+Z takes back."""
        self._first_was_typed = text in self._typed_commands
        self.history.checkpoint()
        self.replace(self._pastes.folded(plain(text)), (0, 0), self.document.end)
        self.move_cursor(self.document.end)

    @property
    def mode(self) -> DraftMode:
        return mode_of(self.text, self._first_was_typed)

    @property
    def before_cursor(self) -> str:
        return self.get_text_range((0, 0), self.cursor_location)

    def on_mount(self) -> None:
        self.show_placeholder()

    def show_placeholder(self) -> None:
        if app_of(self).workspace.settings.peek(LookSettings, "send_key") == "ctrl+s":
            self.placeholder = _("Message, @ for notes, / for commands, ^S to send")
        else:
            self.placeholder = _("Message, @ for notes, / for commands, ^J for a new line")

    def add(self, text: str) -> None:
        self.move_cursor(self.document.end)
        gap = "\n" if self.text and not self.text[-1].isspace() else ""
        self.insert(gap + self._pastes.folded(plain(text)))

    def replace_before_cursor(self, count: int, text: str) -> None:
        row, column = self.cursor_location
        result = self.replace(text, (row, max(column - count, 0)), (row, column))
        self.move_cursor(result.end_location)

    async def _on_key(self, event: events.Key) -> None:
        if event.is_printable:
            if min(self.selection) == (0, 0):
                self._first_was_typed = True
            self._recalled = 0
        elif await self._act_on(event.key):
            event.stop()
            event.prevent_default()

    async def _act_on(self, key: str) -> bool:
        send_key = app_of(self).look.send_key
        if await self._completions.take_key(key):
            return True
        if key == send_key:
            self._recalled = 0
            if self.mode != "message":
                self._typed_commands.add(self.draft)
            self._submit(self.draft, self.mode)
        elif key in _NEW_LINE:
            self._replace_via_keyboard("\n", *self.selection)
        elif key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            self._recall(self._recalled + 1)
        elif key == "down" and self.navigator.is_last_wrapped_line(self.cursor_location):
            self._recall(self._recalled - 1)
        elif key == "ctrl+v":
            self.post_message(self.ImagePasteWanted())
        else:
            return False
        return True

    async def _on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        text = plain(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        if not text:
            self.post_message(self.ImagePasteWanted())
        elif not self._take_paste(text):
            if min(self.selection) == (0, 0):
                self._first_was_typed = False
            self._recalled = 0
            if result := self._replace_via_keyboard(self._pastes.folded(text), *self.selection):
                self.move_cursor(result.end_location)

    def _recall(self, back: int) -> None:
        if not 0 <= back <= len(self.earlier_prompts):
            return
        if not self._recalled:
            self._own_draft = self.draft
        self.draft = self.earlier_prompts[-back] if back else self._own_draft
        self._recalled = back
        self._completions.dismiss()
