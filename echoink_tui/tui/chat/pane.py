"""One conversation on screen. It wires the widgets to the conversation and does nothing else."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import TextArea

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import N_, _
from echoink_tui.protocol.turn import Turn
from echoink_tui.tui.access import Subscriptions, app_of
from echoink_tui.tui.browse.intents import SearchNotes
from echoink_tui.tui.chat.attention import Attention
from echoink_tui.tui.chat.chips import Chips
from echoink_tui.tui.chat.completion import CompletionList
from echoink_tui.tui.chat.composer import Composer
from echoink_tui.tui.chat.looks import transcript_style, welcome
from echoink_tui.tui.chat.queue import QueuePanel
from echoink_tui.tui.chat.sending import Sending
from echoink_tui.tui.chat.status import StatusLine
from echoink_tui.tui.intents import FollowLink, ReviewTurn
from echoink_tui.tui.registry import Done, Suggestion
from echoink_tui.tui.styles import stylesheet
from echoink_tui.tui.transcript.view import TranscriptView

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp

_RECALLED_PROMPTS = 200


class ChatPane(Vertical):
    DEFAULT_CSS = stylesheet(__file__)
    IS_PRIVATE: ClassVar[bool] = False
    """Nothing of it may reach the vault or another conversation."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "stop", N_("stop"), tooltip=N_("Stop the running turn")),
        Binding("pageup", "page('page_up')", show=False),
        Binding("pagedown", "page('page_down')", show=False),
    ]

    def __init__(
        self, conversation: Conversation, *, header: Widget | None = None, greeting: str = ""
    ) -> None:
        """`header` is pinned above the transcript; `greeting` is Markdown for while it is empty."""
        super().__init__()
        self.conversation = conversation
        self.transcript = TranscriptView()
        self.sending = Sending(self)
        self.completions = CompletionList(
            self._suggest, self._complete, lambda: self.composer.before_cursor
        )
        self.composer: Composer = Composer(
            self.completions, self.sending.submit_draft, self._take_paste
        )
        self.chips = Chips(self)
        self.attention = Attention(self)
        self.queue = QueuePanel(self)
        self.status = StatusLine(self)
        self._header = header
        self._greeting = greeting
        self._subscriptions = Subscriptions()
        self._warmed_for: object = None
        self._was_busy = False
        self._is_restored = False

    @property
    def echoink(self) -> "EchoInkApp":
        return app_of(self)

    def compose(self) -> ComposeResult:
        if self._header:
            yield self._header
        yield from (self.transcript, self.attention, self.queue, self.completions, self.chips)
        yield from (self.composer, self.status)

    def on_mount(self) -> None:
        conversation, app = self.conversation, self.echoink
        self._subscriptions += [
            conversation.changed.listen(self._conversation_changed),
            conversation.turn_changed.listen(self._turn_changed),
            conversation.turns_replaced.listen(self._show_turns),
            app.workspace.settings_changed.listen(self._restyle),
        ]
        if conversation.setup.text:
            self.composer.draft = conversation.setup.text
        self._is_restored = True
        self.transcript.show_welcome(self._greeting or welcome(app))
        self._show_turns()
        self._conversation_changed()
        self.offer_note_in_view()
        app.attempt(self._finish_opening)

    def on_unmount(self) -> None:
        self._subscriptions.end()
        self.save_draft()

    def take_focus(self) -> None:
        self.screen.set_focus(self.composer, scroll_visible=False)

    def save_draft(self) -> None:
        if self._is_restored:
            self.conversation.set_draft(self.composer.draft, self.chips.attachments)

    def refuse_if_private(self) -> None:
        if self.IS_PRIVATE:
            raise EchoInkError(
                _("That would keep part of this private conversation."), _("Do it in a chat.")
            )

    def offer_note_in_view(self) -> None:
        if self.conversation.kind == "chat":
            self.chips.offer_note(self.echoink.chats.note_in_view)

    def remember_prompt(self, text: str) -> None:
        earlier = [prompt for prompt in self.composer.earlier_prompts if prompt != text]
        self.composer.earlier_prompts = [*earlier, text][-_RECALLED_PROMPTS:]

    def run_registered(self, action_id: str) -> Done:
        """Run an action of the registry on this pane."""
        self.take_focus()
        action = self.echoink.registry.actions.get(action_id)
        return action.run(self.echoink) if action else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "stop" or self.conversation.is_busy

    def action_stop(self) -> None:
        self.conversation.stop()

    async def action_page(self, action: str) -> None:
        await self.transcript.run_action(action)

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        if event.text_area is self.composer:
            event.stop()
            self.save_draft()
            self.transcript.user_is_typing()
            self.completions.text_changed()
            self._show_mode()

    def on_descendant_focus(self) -> None:
        self.status.refresh()

    def on_descendant_blur(self) -> None:
        self.status.refresh()

    def on_key(self, event: events.Key) -> None:
        """From the transcript, Esc and any letter that it has no use for lead back to the draft."""
        if not self.transcript.has_focus or event.key in self.echoink.keys.of_focused():
            return
        if event.is_printable or event.key == "escape":
            self.take_focus()
            if event.is_printable and not (event.key == "i" and self.echoink.look.vim_keys):
                self.composer.insert(event.character or "")
            event.stop()

    def on_composer_image_paste_wanted(self) -> None:
        self.echoink.attempt(self.run_registered, "chat.paste_image")

    def on_transcript_view_needs_earlier(self) -> None:
        self.echoink.attempt(self.load_earlier)

    def on_transcript_view_link_opened(self, event: TranscriptView.LinkOpened) -> None:
        is_tag = event.kind == "tag"
        self.echoink.request(
            SearchNotes(f"tag:{event.target} ") if is_tag else FollowLink(event.target)
        )

    def on_mouse_down(self) -> None:
        if not self.has_focus_within:
            self.take_focus()

    def on_transcript_view_review_requested(self, event: TranscriptView.ReviewRequested) -> None:
        self.echoink.request(ReviewTurn(self.conversation.id, event.turn_id))

    async def load_earlier(self) -> None:
        earlier = await self.conversation.load_earlier()
        self.transcript.prepend(earlier, self.conversation.has_earlier)

    async def _finish_opening(self) -> None:
        app = self.echoink
        await app.loaded.wait()
        from echoink_tui.tui.chat.recorded import RecordedFiles

        if not self.is_attached:
            return
        self._restyle()
        self._subscriptions += RecordedFiles(self).watch()
        store = self.conversation.store
        stored = await app.workspace.background.call(store.recent_prompts, _RECALLED_PROMPTS)
        typed = self.composer.earlier_prompts
        self.composer.earlier_prompts = [*(text for text in stored if text not in typed), *typed]

    def _show_mode(self) -> None:
        mode = self.composer.mode
        wanted = {f"-{self.conversation.setup.mode if mode == 'message' else mode}"}
        if wanted != self.composer.classes:
            self.composer.set_classes(wanted)
            self.status.refresh()

    def _restyle(self) -> None:
        self.composer.show_placeholder()
        self.transcript.configure(transcript_style(self.echoink))
        self.status.refresh()

    def _show_turns(self) -> None:
        turns = self.conversation.turns
        self.transcript.show([*turns], self.conversation.has_earlier)
        if turns:
            self.attention.turn_changed(turns[-1])

    def _turn_changed(self, turn: Turn) -> None:
        self.transcript.update_turn(turn)
        self.attention.turn_changed(turn)
        if turn.end:
            self._unload_earlier()

    def _unload_earlier(self) -> None:
        """Memory stays flat, however long the conversation runs."""
        if unloaded := self.conversation.unload_earlier(self.transcript.turns_in_use):
            self.transcript.drop_earlier(unloaded)

    def _conversation_changed(self) -> None:
        conversation, setup = self.conversation, self.conversation.setup
        self.queue.queue_changed()
        self._show_mode()
        self.status.refresh()
        if self._was_busy != conversation.is_busy:
            self._was_busy = conversation.is_busy
            self.refresh_bindings()
        wanted = (setup.agent, setup.effective_permission, setup.mode, setup.workspace)
        if wanted != self._warmed_for and not conversation.is_busy:
            self._warmed_for = wanted
            self.echoink.attempt(conversation.agent.warm_up)

    async def _suggest(self, trigger: str, typed: str) -> Sequence[Suggestion]:
        completers = self.echoink.registry.completers[trigger]
        return [found for complete in completers for found in await complete(self, typed)]

    def _complete(self, suggestion: Suggestion, typed: str) -> None:
        self.composer.replace_before_cursor(len(typed), suggestion.insert)
        if suggestion.attach:
            self.echoink.attempt(self.chips.attach_path, suggestion.attach)

    def _take_paste(self, text: str) -> bool:
        from echoink_tui.workspace.attaching import dropped_images

        paths = dropped_images(text)
        for path in paths:
            self.echoink.attempt(self.chips.attach_path, path)
        return bool(paths)
