"""Choosing how the cards are filtered and sorted, and saying what is chosen."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import anyio

from echoink_tui.i18n import _
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home.wording import GROUPS, LEVELS, ORDERS, STATUSES
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.vault.cards import CardQuery
from echoink_tui.vault.vault import Vault
from echoink_tui.workspace.notes import Notes

Change = dict[str, Any]

_MOST_TAGS = 500
# In these, the folder below is the one that tells notes apart.
_ROOTS = ("raw", "wiki", "projects", "inbox", "outputs")


def chosen_filters(query: CardQuery) -> Iterator[tuple[str, CardQuery]]:
    """What to call each filter in force, and the query without it."""
    if query.group != "all":
        yield _(GROUPS[query.group]), replace(query, group="all")
    if query.status in STATUSES:
        yield _(STATUSES[query.status][0]), replace(query, status="")
    if query.tag:
        yield f"#{query.tag}", replace(query, tag="")
    if query.folder:
        yield f"{query.folder}/", replace(query, folder="")
    if query.days:
        yield " – ".join(map(str, sorted(set(query.days)))), replace(query, days=None)
    if query.relevance:
        yield _(LEVELS[query.relevance]), replace(query, relevance="")


async def choose_order(app: EchoInkApp, query: CardQuery) -> CardQuery:
    items = [
        Item(order, _(name), is_current=order == query.order) for order, name in ORDERS.items()
    ]
    chosen = await app.ask(Picker(_("Sort"), items))
    return replace(query, order=chosen or query.order)


async def choose_filter(app: EchoInkApp, query: CardQuery, today: date) -> CardQuery:
    """One list of every filter. Choosing one that is in force lifts it."""
    vault = app.workspace.part(Notes).vault
    choices = await anyio.to_thread.run_sync(lambda: list(_choices(vault, today)))
    items: list[Item[Change]] = []
    for kind, label, field, value in choices:
        in_force = getattr(query, field) == value
        change = {field: getattr(CardQuery(), field) if in_force else value}
        items.append(Item(change, label, kind, _("remove") if in_force and value != "all" else ""))
    picker = Picker(_("Filter"), items, placeholder=_("A group, status, time, folder or tag"))
    return replace(query, **(await app.ask(picker) or {}))


def _choices(vault: Vault, today: date) -> Iterator[tuple[str, str, str, object]]:
    yield from ((_("group"), _(name), "group", group) for group, name in GROUPS.items())
    for label, days in ((_("Today"), 0), (_("Last 7 days"), 6), (_("Last 30 days"), 29)):
        yield _("updated"), label, "days", (today - timedelta(days), today)
    yield from ((_("status"), _(name), "status", key) for key, (name, _style) in STATUSES.items())
    yield from ((_("relevance"), _(name), "relevance", level) for level, name in LEVELS.items())
    for folder in vault.folders():
        if folder.count("/") <= (folder.partition("/")[0] in _ROOTS):
            yield _("folder"), f"{folder}/", "folder", folder
    yield from ((_("tag"), f"#{tag}", "tag", tag) for tag in list(vault.tags())[:_MOST_TAGS])
