"""The Knowledge tab, its keys and commands, and what it adds to Home, the review and the reader."""

from functools import partial
from typing import TYPE_CHECKING

from anyio.to_thread import run_sync
from textual.widget import Widget

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.knowledge.settings import CHANNEL
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.home.offers import CardAction, HomeLine, HomeLines, RefreshHome
from echoink_tui.tui.intents import OpenConversation
from echoink_tui.tui.reader.offers import LinkFollower
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand
from echoink_tui.tui.review.intents import TurnReviewer
from echoink_tui.tui.shell.deck import Tab
from echoink_tui.vault.fingerprints import is_source
from echoink_tui.workspace.knowledge import knowledge_of

if TYPE_CHECKING:
    from echoink_tui.tui.knowledge.pane import ChannelPane

_GROUP = N_("Knowledge")
_COMMANDS = {
    "maintain": N_("Digest new and changed sources"),
    "check": N_("Audit the wiki"),
    "init": N_("Preview a wiki's layout"),
}


def register(registry: Registry) -> None:
    go, save = N_("Go to Knowledge, or fold its panel"), N_("Save the answer in outputs")
    registry.add(
        Action("knowledge.show", _GROUP, go, _show, "alt+k"),
        Action("knowledge.sources", _GROUP, N_("Sources and their state"), show_sources),
        Action("knowledge.held", _GROUP, N_("Runs that wait for review"), pick_held),
        Action("knowledge.days", _GROUP, N_("Earlier days of the channel"), _show_days),
        Action("knowledge.save", _GROUP, save, _save, when=_has_answer),
        ScreenCommand("history", N_("Browse earlier days"), _history, ("历史",), CHANNEL),
        ScreenCommand(
            "cancel", N_("Stop this turn, or the Knowledge run"), _cancel, ("stop", "取消")
        ),
        ScreenCommand(
            "clear", N_("Clear the view and the agent's context"), _clear, ("清空",), "chat"
        ),
    )
    for name, title in _COMMANDS.items():
        registry.add(Action(f"knowledge.{name}", _GROUP, title, partial(send, text=f"/{name}")))
    registry.offer(HomeLines(_home_lines))
    registry.offer(CardAction(N_("Digest this source"), is_source, digest_source))
    registry.offer(TurnReviewer(_review))
    registry.offer(LinkFollower(_follow_citation))
    registry.handle(OpenConversation, _open_at_turn)
    registry.on_start.append(_start)


async def channel_pane(app: EchoInkApp) -> "ChannelPane":
    from echoink_tui.tui.knowledge.pane import ChannelPane

    tab = await _tab(app)
    await app.tabs.show(tab)
    assert isinstance(tab.widget, ChannelPane)
    return tab.widget


async def send(app: EchoInkApp, text: str) -> None:
    await (await channel_pane(app)).sending.send(text)


def digest_source(app: EchoInkApp, path: str) -> Done:
    return send(app, f"/maintain {path}")


def show_sources(app: EchoInkApp, query: str = "") -> Done:
    from echoink_tui.tui.knowledge.sources import show_sources

    return show_sources(app, query)


def pick_held(app: EchoInkApp) -> Done:
    from echoink_tui.tui.knowledge.review import pick_held

    return pick_held(app)


def _start(app: EchoInkApp) -> Done:
    app.workspace.part(knowledge_of).changed.listen(lambda: app.request(RefreshHome()))
    app.tabs.add(_blank_tab())
    return _tab(app)


def _blank_tab() -> Tab:
    """It is listed at once, and gets its pane when the conversation has been opened."""
    return Tab(CHANNEL, _(_GROUP), Widget, rank=10, closable=False)


async def _tab(app: EchoInkApp) -> Tab:
    conversations = app.workspace.conversations
    conversation, tab = await conversations.channel(CHANNEL), app.tabs.add(_blank_tab())
    if tab.make is not Widget:
        return tab
    has_no_agent = conversation.setup.agent not in app.workspace.catalog.names()
    if has_no_agent or (app.start.agent and not conversation.turns):
        conversation.configure(agent=conversations.default_setup(app.start.agent).agent)

    def make() -> "ChannelPane":
        from echoink_tui.tui.knowledge.pane import ChannelPane

        return ChannelPane(conversation)

    blank, tab.widget, tab.make = tab.widget, None, make
    app.chats.track(tab, conversation)
    if tab is app.tabs.current:
        await app.tabs.show(tab)
    if blank:
        await blank.remove()
    return tab


async def _show(app: EchoInkApp) -> None:
    was_there = app.tabs.current is app.tabs.get(CHANNEL) and not app.side.has_focus_within
    pane = await channel_pane(app)
    if was_there:
        pane.panel.toggle()


def _has_answer(app: EchoInkApp) -> bool:
    pane = app.chats.current
    if not (pane and pane.conversation.kind == CHANNEL):
        return False
    from echoink_tui.tui.knowledge.pane import last_answer

    return last_answer(pane.conversation) is not None


async def _save(app: EchoInkApp) -> None:
    await (await channel_pane(app)).save_answer()


def _show_days(app: EchoInkApp, query: str = "") -> Done:
    from echoink_tui.tui.knowledge.days import show_days

    return show_days(app, query)


def _history(pane: ChatPane, query: str) -> Done:
    return _show_days(pane.echoink, query)


async def _cancel(pane: ChatPane, _text: str) -> None:
    """At once: as a turn, it would wait in the queue behind the run."""
    if pane.conversation.is_busy:
        pane.conversation.stop()
    elif not await run_sync(pane.echoink.workspace.part(knowledge_of).cancel):
        pane.echoink.tell(_("No Knowledge run is going on."))


async def _clear(pane: ChatPane, _text: str) -> None:
    """Typed in a chat, it means that chat, and must not be sent on to the channel."""
    conversation = pane.conversation
    conversation.stop()
    await conversation.wait_until_idle()
    if conversation.turns:
        await conversation.clear(conversation.turns[-1].id)


async def _home_lines(app: EchoInkApp) -> list[HomeLine]:
    from echoink_tui.knowledge.attempts import Attempts

    knowledge, home = app.workspace.part(knowledge_of), app.workspace.home

    def counts() -> tuple[int, int]:
        failures = (path for path, attempt in Attempts(home).read().items() if attempt.failed)
        return len(knowledge.held.turns()), sum((home.root / path).exists() for path in failures)

    held, failed = await run_sync(counts)
    lines = (
        (
            ngettext("{count} run held for review", "{count} runs held for review", held),
            held,
            pick_held,
        ),
        (ngettext("{count} source failed", "{count} sources failed", failed), failed, show_sources),
    )
    return [HomeLine(text.format(count=count), run) for text, count, run in lines if count]


async def _review(app: EchoInkApp, conversation: str, turn: str) -> bool:
    if conversation != CHANNEL and not await run_sync(app.workspace.part(knowledge_of).held.turns):
        return False
    from echoink_tui.tui.knowledge.review import open_claims

    return await open_claims(app, conversation, turn)


async def _follow_citation(app: EchoInkApp, page: str, line: int, destination: str) -> bool:
    from echoink_tui.tui.knowledge.passages import follow_citation

    return await follow_citation(app, page, line, destination)


async def _open_at_turn(app: EchoInkApp, intent: OpenConversation) -> None:
    if intent.conversation_id == CHANNEL and intent.turn_id:
        await (await channel_pane(app)).show_day_of(intent.turn_id)
