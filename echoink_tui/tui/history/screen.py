"""The list of past conversations, searched as the user types."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from echoink_tui.backends.session import NativeSummary
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import _
from echoink_tui.protocol.turn import Turn
from echoink_tui.store.conversations import Hit
from echoink_tui.store.history_search import excerpt
from echoink_tui.tui.access import app_of
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.status import agent_title
from echoink_tui.tui.history import actions
from echoink_tui.tui.intents import OpenConversation
from echoink_tui.tui.registry import Done
from echoink_tui.tui.shell.dates import age
from echoink_tui.tui.shell.matching import matcher
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.segments import PieceLine, choice_pieces, key_piece
from echoink_tui.vault.prose import strip_markup

Entry = Hit | NativeSummary

_CURRENT, _ARCHIVED, _NATIVE = range(3)
_LISTED = 100


async def show_history(app: EchoInkApp, query: str = "") -> None:
    pane = app.chats.current
    chat = pane.conversation if pane and pane.conversation.kind == "chat" else None
    entry = await app.ask(HistoryScreen(query, chat))
    if isinstance(entry, Hit):
        app.request(OpenConversation(entry.record.id, entry.turn_id))
    elif entry and chat:
        conversation = await app.workspace.conversations.adopt(chat.request(""), entry)
        pane = await app.chats.show(conversation)
        pane.transcript.show_welcome(
            _("This goes on from a session of the agent's own, which remembers its earlier turns.")
        )


class HistoryScreen(Picker[Entry]):
    DEFAULT_CSS = "HistoryScreen .about { height: 4; margin-top: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "switch_list(1)"),
        Binding("shift+tab", "switch_list(-1)"),
        Binding("ctrl+o", "more"),
    ]
    FILLS_THE_SCREEN = True

    def __init__(self, query: str, chat: Conversation | None) -> None:
        """The sessions of `chat`'s agent are offered as well."""
        super().__init__(_("History"), placeholder=_("Search titles and text"))
        self.query_box.value = query
        self._chat = chat
        self._shown_list = _CURRENT
        self._native: Sequence[NativeSummary] | None = None
        self._native_state = ""
        self._lists = PieceLine()
        self._about = Static(classes="about")

    def body(self) -> Iterable[Widget]:
        yield self._lists
        yield from super().body()
        yield self._about
        yield PieceLine(
            key_piece("⏎", _("open"), self.choose),
            key_piece("^O", _("rename, fork, export, delete…"), self.action_more),
            key_piece("tab", _("next list"), partial(self.action_switch_list, 1)),
            key_piece("esc", _("close"), self.action_cancel),
        )

    async def matching(self, query: str) -> Sequence[Item[Entry]]:
        workspace = app_of(self).workspace
        self._lists.show(choice_pieces(self._list_names(), self._shown_list, self._show_list))
        if self._shown_list == _NATIVE:
            matches = matcher(query)
            return [
                Item(s, s.title or s.id, aside=age(s.updated_at) if s.updated_at else "")
                for s in self._native or ()
                if matches(s.title)
            ]
        archived = self._shown_list == _ARCHIVED
        hits = await workspace.background.call(
            workspace.harness.store.search, query, archived=archived, limit=_LISTED
        )
        title_of = partial(agent_title, workspace.catalog)
        return [
            Item(
                hit,
                hit.record.title,
                aside=f"{title_of(hit.record.setup.agent)} · {age(hit.record.updated_at)}",
            )
            for hit in hits
        ]

    def when_empty(self) -> str:
        if self._shown_list == _NATIVE and self._native_state:
            return self._native_state
        if self.query_box.value.strip():
            return super().when_empty()
        if self._shown_list == _ARCHIVED:
            return _("Nothing is archived. ^O archives a conversation.")
        if not app_of(self).workspace.harness.chat_settings.keep_history:
            return _("History is switched off: see chat.keep_history in Settings.")
        return _("No conversations yet. Each is listed from its first message on.")

    def show_highlighted(self, item: Item[Entry] | None) -> None:
        if item and isinstance(item.value, Hit):
            app_of(self).attempt(self._preview, item, item.value)
        else:
            self._about.update("", layout=False)

    async def action_switch_list(self, by: int) -> None:
        await self._show_list((self._shown_list + by) % len(self._list_names()))

    def action_more(self) -> None:
        if (item := self.highlighted) and isinstance(item.value, Hit):
            app_of(self).keys.attempt_first(self._act_on, item.value)

    def _list_names(self) -> list[str]:
        names = [_("Conversations"), _("Archived")]
        if self._chat:
            agent = agent_title(app_of(self).workspace.catalog, self._chat.setup.agent)
            names.append(_("Sessions of {agent}").format(agent=agent))
        return names

    async def _show_list(self, which: int) -> None:
        self._shown_list = which
        if which == _NATIVE and self._native is None and self._chat:
            self._native, self._native_state = (), _("Asking the agent…")
            app_of(self).attempt(self._ask_agent, self._chat)
        await self.search()

    async def _ask_agent(self, chat: Conversation) -> None:
        try:
            self._native = await app_of(self).workspace.conversations.native_sessions(chat)
            self._native_state = (
                "" if self._native else _("It has no other session in this folder.")
            )
        except EchoInkError as error:
            self._native_state = error.cause
        self.call_later(self.search)

    async def _preview(self, item: Item[Entry], hit: Hit) -> None:
        workspace = app_of(self).workspace
        bound = {"before": int(hit.turn_id) + 1} if hit.turn_id else {}
        store = workspace.harness.store
        turns = await workspace.background.call(store.turns, hit.record.id, limit=1, **bound)
        if turns and item is self.highlighted:
            shown = _previewed(turns[0], self.query_box.value, self._about.size.width)
            self._about.update(shown, layout=False)

    async def _act_on(self, hit: Hit) -> None:
        app, record = app_of(self), hit.record
        archive = _("Restore") if record.archived else _("Archive")
        choices: dict[str, Callable[[EchoInkApp, str], Done]] = {
            _("Rename"): actions.rename,
            _("Fork from a turn"): self._fork,
            _("Copy as Markdown"): actions.copy,
            _("Save as a note"): actions.export,
            _("Save the last answer as a note"): partial(actions.export, only_answer=True),
            archive: partial(actions.set_archived, archived=not record.archived),
            _("Delete"): actions.delete,
        }
        if record.kind != "chat":  # a feature's own conversation keeps its name and its place
            del choices[_("Rename")], choices[archive], choices[_("Delete")]
        act = await app.ask(
            Picker(record.title, [Item(run, name) for name, run in choices.items()])
        )
        if act and (done := act(app, record.id)):
            await done
            self.call_later(self.search)

    async def _fork(self, app: EchoInkApp, conversation_id: str) -> None:
        self.finish(None)
        await actions.fork_from_a_turn(app, await app.workspace.conversations.open(conversation_id))


def _previewed(turn: Turn, query: str, width: int) -> Content:
    def part(text: str, cells: int) -> Content:
        shown = Content(strip_markup(excerpt(text, query, cells))).truncate(cells, ellipsis=True)
        for word in query.split():
            shown = shown.highlight_regex(f"(?i){re.escape(word)}", style="bold $text-warning")
        return shown

    width = max(width, 20)
    asked = Content.assemble(("› ", "$text-primary"), part(turn.request.text, width - 2))
    return Content("\n").join(
        [asked, part(turn.answer, 2 * width - 12).stylize_before("$text-muted")]
    )
