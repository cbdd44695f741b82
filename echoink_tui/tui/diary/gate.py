"""Starting the diary, and unlocking it."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Input, Static

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import plain
from echoink_tui.tui.diary.desk import Desk
from echoink_tui.tui.shell.dialog import Confirm
from echoink_tui.tui.shell.segments import PieceLine, key_piece
from echoink_tui.tui.styles import stylesheet

_TEXTS = {
    "absent": (
        N_("Start your diary"),
        N_(
            "Entries are encrypted in this vault, so they sync with your notes and nobody else "
            "can read them. If you forget the passphrase, they cannot be recovered."
        ),
    ),
    "locked": (N_("Your diary is locked"), ""),
    "damaged": (N_("The diary cannot be opened"), ""),
}


class Gate(Container):
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "decline", N_("Start the diary without a passphrase"), show=False)
    ]

    def __init__(self, desk: Desk, state: str, problem: str) -> None:
        super().__init__()
        self._desk = desk
        self._state = state
        self._passphrase = Input(password=True, placeholder=_("Passphrase"), compact=True)
        self._again = Input(password=True, placeholder=_("The same again"), compact=True)
        self._remark = Static(Content.styled(plain(problem), "$text-error"), classes="remark")
        self._is_working = False

    def compose(self) -> ComposeResult:
        heading, about = _TEXTS[self._state]
        with Vertical() as card:
            card.border_title = Content(_(heading))
            if self._state == "absent":
                yield Static(Content(_(about)), classes="about")
                yield from (self._passphrase, self._again, self._remark)
                yield PieceLine(
                    key_piece("⏎", _("start"), self.on_input_submitted),
                    key_piece("^N", _("no passphrase"), self.action_decline),
                )
            elif self._state == "locked":
                yield from (self._passphrase, self._remark)
                yield PieceLine(key_piece("⏎", _("unlock"), self.on_input_submitted))
            else:
                yield self._remark

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "decline" or self._state == "absent"

    def on_input_submitted(self) -> None:
        if self._state == "absent" and self._passphrase.value and not self._again.value:
            self.screen.set_focus(self._again)
        elif not self._is_working:
            self._is_working = True
            self._desk.app.attempt(self._open)

    def action_decline(self) -> None:
        self._desk.app.attempt(self._start_plain)

    async def _open(self) -> None:
        service, typed, again = self._desk.service, self._passphrase.value, self._again.value
        self._passphrase.value = self._again.value = ""
        self._remark.update(Content.styled(_("Opening…"), "$text-muted"))
        try:
            if self._state == "locked":
                await service.unlock(typed)
            elif typed == again:
                await service.create(typed)
            else:
                raise EchoInkError(_("The two passphrases differ."), _("Type both again."))
        except EchoInkError as error:
            self._remark.update(Content.styled(plain(str(error)), "$text-error"))
            self._passphrase.focus()
        finally:
            self._is_working = False

    async def _start_plain(self) -> None:
        message = _(
            "Anyone and anything that can read this vault can then read the diary. "
            "You can encrypt it later."
        )
        dialog = Confirm(_("No passphrase?"), message, _("leave it unencrypted"), danger=True)
        if await self._desk.ask(dialog):
            await self._desk.service.create(None)
