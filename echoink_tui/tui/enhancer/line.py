"""The line above the composer that improves its draft, and can take that back."""

import anyio

from echoink_tui.i18n import _
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.editor.pending import keys_handled
from echoink_tui.tui.shell.segments import PieceLine, key_piece, piece


class EnhancerLine(PieceLine):
    DEFAULT_CSS = "EnhancerLine { display: none; padding: 0 2; }"

    def __init__(self, pane: ChatPane) -> None:
        super().__init__()
        self.waiting: anyio.CancelScope | None = None
        self.original: str | None = None
        """The user's own words, however often they are improved, until the draft is emptied."""
        self._pane = pane

    def on_mount(self) -> None:
        self.watch(self._pane.composer, "selection", self._forget_when_empty, init=False)

    def on_unmount(self) -> None:
        self.stop()

    async def improve(self) -> None:
        from echoink_tui.workspace.editing import Editing

        app, composer, chat = self._pane.echoink, self._pane.composer, self._pane.conversation
        if self.waiting:
            return
        self._pane.refuse_if_private()  # the enhancer's agent may record the draft
        try:
            with anyio.CancelScope() as self.waiting:
                self._show_state()
                await keys_handled(composer)
                draft, enhancer = composer.draft, app.workspace.part(Editing).enhancer
                better = await enhancer.enhance(draft, chat.setup.agent, chat.id)
                await keys_handled(composer)
                if composer.draft == draft:
                    self.original, composer.draft = self.original or draft, better
                else:
                    app.tell(_("The draft changed meanwhile, so it was left as it is."))
        finally:
            self.waiting = None
            self._show_state()

    def stop(self) -> None:
        if self.waiting:
            self.waiting.cancel()

    def restore(self) -> None:
        if self.original:
            self._pane.composer.draft, self.original = self.original, None
            self._show_state()

    def _forget_when_empty(self) -> None:
        if self.original and not self._pane.composer.text:
            self.original = None
            self._show_state()

    def _show_state(self) -> None:
        if not self.is_running:
            return
        key = self._pane.echoink.keys.label_for
        if self.waiting:
            state = _("Improving the draft…")
            offer = key_piece(key("enhancer.improve"), _("stop"), self.stop)
        else:
            state = _("Improved.")
            offer = key_piece(key("enhancer.restore"), _("restore your own words"), self.restore)
        self.show([piece(f"✦ {state}  ", "$text-accent"), offer])
        self.display = bool(self.waiting or self.original)
