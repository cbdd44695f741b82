"""Every source as done, pending, changed or failed, with the reason and a retry."""

from collections.abc import Sequence
from functools import partial

from anyio.to_thread import run_sync
from textual.content import Content

from echoink_tui.i18n import _
from echoink_tui.knowledge.settings import CHANNEL
from echoink_tui.knowledge.standing import STATES, Standing, State, standings
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import app_of
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import OpenNote, ReviewTurn
from echoink_tui.tui.knowledge.registration import send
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
from echoink_tui.tui.shell.matching import matcher
from echoink_tui.vault.sources import sources
from echoink_tui.workspace.knowledge import knowledge_of

COLOURS: dict[State, str] = {
    "failed": "$text-error",
    "held": "$text-warning",
    "changed": "$text-warning",
    "pending": "$text-primary",
    "done": "$text-success",
}
_SHOWN = 500


async def show_sources(app: EchoInkApp, query: str = "") -> None:
    await show_browser(app, Tab("sources", _("Sources"), Sources), query)


class Sources(Browser[Standing]):
    DEFAULT_CSS = "Sources .details { max-height: 5; }"

    def __init__(self) -> None:
        super().__init__(_("Search by path or state"))

    async def listing(self, query: str) -> Listing[Standing]:
        knowledge = app_of(self).workspace.part(knowledge_of)
        matches = matcher(query)

        def matching() -> list[Standing]:
            found = standings(knowledge.vault.home, sources(knowledge.vault))
            return [each for each in found if matches(f"{_(STATES[each.state])} {each.path}")]

        found = await run_sync(matching)
        rows = [Row(each.path, each, _line(each)) for each in found[:_SHOWN]]
        status = _("{shown:,} of {count:,}").format(shown=len(rows), count=len(found))
        empty = _("Nothing found.") if query else _("Put files into raw/, or capture a page.")
        return Listing(rows, status, empty)

    def details(self, value: Standing) -> Content:
        return paragraphs((value.path, "bold"), value.reason)

    def verbs(self, value: Standing | None) -> Sequence[Verb]:
        app = app_of(self)

        async def request(intent: object) -> None:
            app.request(intent)

        everything = Verb("a", _("digest all that wait"), partial(send, app, "/maintain"))
        if value is None:
            return [everything]
        retry = {"done": _("digest again"), "failed": _("retry")}.get(value.state, _("digest"))
        verbs = [
            Verb("enter", _("open"), partial(request, OpenNote(value.path))),
            Verb("r", retry, partial(send, app, f"/maintain {value.path}")),
        ]
        if value.turn:
            verbs.append(Verb("v", _("review"), partial(request, ReviewTurn(CHANNEL, value.turn))))
        return [*verbs, everything]


def _line(source: Standing) -> Content:
    return Content.assemble(
        " ",
        cell(_(STATES[source.state]), 10, COLOURS[source.state]),
        one_line(source.path.removeprefix("raw/")),
        (f"  {one_line(source.reason)}", "$text-muted"),
    )
