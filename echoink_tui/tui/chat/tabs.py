"""Conversations as tabs: opening them, showing their state, and bringing them back."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.store.state import StateFile
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.shell.deck import Tab, TabState

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


class ChatTabs:
    """A chat's tab has its conversation's id."""

    def __init__(self, app: "EchoInkApp") -> None:
        self.state_changed: Signal[Tab, Conversation, TabState] = Signal()
        self.note_in_view: str | None = None
        self._app = app
        self._conversations = app.workspace.conversations
        self._file = StateFile(app.workspace.home.data / "tabs.json")
        self._saved: object = None
        self._is_saved: dict[str, bool] = {}
        """By chat. Not read from the open conversations, which close before the last save."""
        self._last_chat: Tab | None = None

    @property
    def current(self) -> ChatPane | None:
        """The pane with the focus, or else the one in the current tab."""
        app = self._app
        focused = app.screen_stack[0].focused
        tab = app.tabs.current.widget if app.tabs.current else None
        nodes = [*(focused.ancestors_with_self if focused else ()), tab]
        pane = next((node for node in nodes if isinstance(node, ChatPane)), None)
        return pane or (next(iter(tab.query(ChatPane)), None) if tab else None)

    async def ensure_current(self) -> ChatPane:
        """`current`, after going to the last chat used if the tab holds none."""
        if not self.current:
            if self._last_chat in self._app.tabs.all and self._last_chat:
                await self._app.tabs.show(self._last_chat)
            else:
                await self.open_new()
        assert self.current is not None
        return self.current

    async def restore(self) -> None:
        app, stored = self._app, self._file.read()
        for conversation_id in stored.get("open", ()):
            with suppress(EchoInkError):  # deleted by another process meanwhile
                self.add(await self._conversations.open(conversation_id))
        tab = app.tabs.get(stored.get("current", "")) or next(iter(app.tabs.all), None)
        if tab and app.start.agent in ("", self._conversations.live[tab.id].setup.agent):
            await app.tabs.show(tab)
        else:
            await self.open_new(self._conversations.default_setup(app.start.agent))
        app.tabs.changed.listen(self._save)
        self._save()

    async def open_new(self, setup: TurnRequest | None = None) -> ChatPane:
        if not setup and (pane := self.current) and pane.conversation.kind == "chat":
            setup = self._conversations.default_setup(pane.conversation.setup.agent)
        return await self.show(self._conversations.new(setup))

    async def show(self, conversation: Conversation) -> ChatPane:
        tab = self.add(conversation)
        await self._app.tabs.show(tab)
        assert tab.widget is not None
        return tab.widget if isinstance(tab.widget, ChatPane) else tab.widget.query_one(ChatPane)

    async def show_beside(self, conversation: Conversation) -> None:
        """It keeps its tab, which takes it back from the right pane when it is shown."""
        tab, side = self.add(conversation), self._app.side
        if tab.widget:
            await tab.widget.remove()
            tab.widget = None
        if tab.state == "unseen":
            tab.state = "idle"
        self._app.tabs.changed()
        await side.show(ChatPane(conversation), tab.title)

    def add(self, conversation: Conversation) -> Tab:
        if tab := self._app.tabs.get(conversation.id):
            return tab
        tab = Tab(conversation.id, "", partial(self._new_pane, conversation))
        tab.on_close = partial(self._close, conversation)
        if conversation.kind == "chat":
            self._is_saved[tab.id] = conversation.is_saved
        self.track(tab, conversation)
        return self._app.tabs.add(tab)

    def track(self, tab: Tab, conversation: Conversation) -> None:
        """Keep a tab's state, and a chat's title, in step with a conversation."""
        deck = self._app.tabs

        def update(*_turn: object) -> None:
            state = _state_of(
                conversation, tab, is_seen=tab is deck.current or self._is_beside(conversation)
            )
            title = tab.title
            if conversation.kind == "chat":
                title = conversation.title or _("New chat")
            if (state, title) != (tab.state, tab.title):
                was, tab.state, tab.title = tab.state, state, title
                deck.changed()
                if self._is_beside(conversation):
                    self._app.side.set_title(title)
                if state != was:
                    self.state_changed(tab, conversation, was)

        conversation.changed.listen(update)
        conversation.turn_changed.listen(update)
        update()

    async def forget(self, tab: Tab) -> None:
        """Remove a tab, leaving a new chat if it was the last."""
        if self._app.tabs.all == [tab]:
            await self.open_new()
        await self._app.tabs.remove_tab(tab)

    async def dismiss(self, conversation: Conversation) -> None:
        """Take a conversation off the screen, without asking."""
        self._leave_side(conversation)
        if tab := self._app.tabs.get(conversation.id):
            await self.forget(tab)

    def _new_pane(self, conversation: Conversation) -> ChatPane:
        self._leave_side(conversation)
        return ChatPane(conversation)

    def is_in_sight(self, tab: Tab, conversation: Conversation) -> bool:
        app = self._app
        if self._is_beside(conversation):
            return app.side.display
        return tab is app.tabs.current and app.tabs.display

    def _is_beside(self, conversation: Conversation) -> bool:
        shown = self._app.side.content
        return isinstance(shown, ChatPane) and shown.conversation is conversation

    def _leave_side(self, conversation: Conversation) -> None:
        if self._is_beside(conversation):
            self._app.attempt(self._app.side.action_close)

    async def _close(self, conversation: Conversation) -> None:
        from echoink_tui.tui.shell.dialog import Confirm

        for pane in self._app.screen_stack[0].query(ChatPane):
            pane.save_draft()  # the last keys may not have been reported yet
        setup = conversation.setup
        has_unsent = bool(setup.text.strip() or conversation.queue.items)
        is_kept = conversation.is_saved and bool(conversation.turns or conversation.has_earlier)
        message = ""
        if conversation.is_busy:
            message = _("Its agent is still working. Closing the tab stops it.")
        elif has_unsent and not is_kept:
            message = _("It has a message that was not sent, which will be lost.")
        if message and not await self._app.ask(Confirm(_("Close this tab?"), message, _("close"))):
            return
        await self.dismiss(conversation)
        await self._conversations.close(conversation)
        store, call = self._app.workspace.harness.store, self._app.workspace.background.call
        if not await call(store.turn_ids, conversation.id):
            await self._conversations.delete(conversation.id)

    def _save(self) -> None:
        deck = self._app.tabs
        chats = [tab for tab in deck.all if tab.id in self._is_saved]
        if deck.current in chats:
            self._last_chat = deck.current
        state = {
            "open": [tab.id for tab in chats if self._is_saved[tab.id]],
            "current": self._last_chat.id if self._last_chat else "",
        }
        if state != self._saved:
            self._saved = state
            self._app.workspace.background.later(self._file.update, **state)


def _state_of(conversation: Conversation, tab: Tab, is_seen: bool) -> TabState:
    turn = conversation.turns[-1] if conversation.turns else None
    if turn and (turn.approvals or turn.questions):
        return "waiting"
    if conversation.is_busy:
        return "working"
    if turn and turn.end and turn.end.outcome == "failed":
        return "failed"
    return "unseen" if tab.state in ("working", "waiting", "unseen") and not is_seen else "idle"
