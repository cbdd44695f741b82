"""`!command`: runs in the working folder, shows its output, and can attach it."""

import codecs
from collections.abc import Iterable
from typing import ClassVar

import anyio
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from echoink_tui.backends.process import command_process
from echoink_tui.i18n import _
from echoink_tui.plaintext import PlainStream
from echoink_tui.protocol.requests import Attachment
from echoink_tui.system import in_user_shell
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.segments import PieceLine, key_piece

_KEPT_CHARACTERS = 20_000


class ShellOutput(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("a", "attach")]

    def __init__(self, command: str) -> None:
        super().__init__(f"$ {command}")
        self.output = ""
        self._view = Static(classes="message")
        self._keys = PieceLine()
        self.show_state(_("running"), _("stop and close"))

    def body(self) -> Iterable[Widget]:
        scroll = VerticalScroll(self._view, classes="scrolling")
        scroll.anchor()
        yield scroll
        yield self._keys

    def show_state(self, state: str, closing: str) -> None:
        self.frame.border_subtitle = Content(state)
        attach = key_piece("a", _("attach the output"), self.action_attach)
        self._keys.show([attach, key_piece("esc", closing, self.action_cancel)])

    def add(self, text: str) -> None:
        self.output += text
        if len(self.output) > _KEPT_CHARACTERS:
            self.output = f"[…]{self.output[-_KEPT_CHARACTERS:]}"
        self._view.update(Content(self.output.rstrip().expandtabs()))

    def action_attach(self) -> None:
        self.finish(True)


async def run_in_shell(pane: ChatPane, command: str) -> None:
    if not command:
        return
    dialog = ShellOutput(command)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(_run, command, pane.conversation.setup.workspace, dialog)
        attach = await pane.echoink.ask(dialog)
        tasks.cancel_scope.cancel()
    if attach:
        pane.chips.add([Attachment("output", f"$ {command}", dialog.output)])


async def _run(command: str, folder: str, dialog: ShellOutput) -> None:
    decoder, stream = codecs.getincrementaldecoder("utf-8")("replace"), PlainStream()
    async with command_process(in_user_shell(command), folder) as process:
        assert process.stdout is not None
        async for chunk in process.stdout:
            dialog.add(stream.feed(decoder.decode(chunk)))
            await anyio.sleep(0.03)
        status = _("exit status {code}").format(code=await process.wait())
        dialog.show_state(status, _("close"))
