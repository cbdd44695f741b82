"""`/history`: the channel's days, to browse, search and export."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import groupby

from anyio.to_thread import run_sync
from textual.content import Content

from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.export import as_markdown
from echoink_tui.i18n import _, ngettext
from echoink_tui.knowledge.settings import CHANNEL
from echoink_tui.plaintext import one_line
from echoink_tui.protocol.turn import Turn
from echoink_tui.tui.access import app_of
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.knowledge.pane import day_of
from echoink_tui.tui.knowledge.registration import channel_pane
from echoink_tui.tui.shell.browser import (
    Browser,
    Listing,
    Row,
    Verb,
    cell,
    paragraphs,
    show_browser,
)
from echoink_tui.tui.shell.deck import Tab
from echoink_tui.vault.cards import day_start
from echoink_tui.workspace.exporting import free_note_path, save_note

_EXPORTS = "outputs/history/"
_MATCHES = 500
_LINE = 200


@dataclass(frozen=True)
class Day:
    day: date
    first_turn: str
    prompts: list[str]


def turns_of_day(conversation: Conversation, day: date) -> list[Turn]:
    """It blocks."""
    found = conversation.store.turns_between(day_start(day), day_start(day + timedelta(1)))
    return [turn for owner, turn in found if owner == conversation.id]


async def show_days(app: EchoInkApp, query: str = "") -> None:
    await show_browser(app, Tab("knowledge-days", _("Knowledge history"), Days), query)


class Days(Browser[Day]):
    def __init__(self) -> None:
        super().__init__(_("Search messages and answers"))

    async def listing(self, query: str) -> Listing[Day]:
        workspace = app_of(self).workspace
        store, call = workspace.harness.store, workspace.background.call
        prompts = await call(store.prompts, CHANNEL)
        if query.strip():
            matches = {turn.id for _owner, turn in await call(store.search_turns, query, _MATCHES)}
            prompts = [p for p in prompts if p[0] in matches or query.strip() in str(day_of(p[2]))]
        grouped = ((day, [*turns]) for day, turns in groupby(prompts, key=lambda p: day_of(p[2])))
        days = [Day(day, turns[0][0], [text for _id, text, _at in turns]) for day, turns in grouped]
        rows = [Row(day.first_turn, day, _line(day)) for day in reversed(days)]
        status = ngettext("{count:,} day", "{count:,} days", len(rows)).format(count=len(rows))
        empty = _("Nothing found.") if query else _("Nothing has been sent in the channel yet.")
        return Listing(rows, status, empty)

    def details(self, value: Day) -> Content:
        return paragraphs(*(one_line(prompt[:_LINE]) for prompt in value.prompts))

    def verbs(self, value: Day | None) -> Sequence[Verb]:
        if value is None:
            return []
        return [
            Verb("enter", _("show"), partial(self._show, value)),
            Verb("e", _("export"), partial(self._export, value.day)),
        ]

    async def _show(self, day: Day) -> None:
        await (await channel_pane(app_of(self))).show_day_of(day.first_turn)

    async def _export(self, day: date) -> None:
        app = app_of(self)
        workspace, title = app.workspace, _("Knowledge {day}").format(day=day)
        channel = await workspace.conversations.channel(CHANNEL)
        text = as_markdown(title, await workspace.background.call(turns_of_day, channel, day))
        path = await run_sync(free_note_path, workspace.home, title, _EXPORTS)
        await run_sync(save_note, workspace.home, path, text)
        app.tell(_("Saved {path}.").format(path=path))


def _line(day: Day) -> Content:
    count = len(day.prompts)
    turns = ngettext("{count:,} turn", "{count:,} turns", count).format(count=count)
    opening = one_line(" · ".join(prompt[:_LINE] for prompt in day.prompts[:8]))
    return Content.assemble(
        " ", cell(str(day.day), 11, "bold"), cell(turns, 9, "$text-muted"), opening
    )
