"""Home's tab: the dashboard beside the cards. All reading happens on threads."""

import time
from collections.abc import Awaitable, Callable, Iterable
from datetime import date
from functools import partial
from typing import ClassVar

import anyio
from textual import events
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical, VerticalScroll
from textual.widget import Widget

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import Subscriptions
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home import filters
from echoink_tui.tui.home.cards import CardList
from echoink_tui.tui.home.dashboard import Dashboard
from echoink_tui.tui.home.offers import CardAction, HomeLine, HomeLines
from echoink_tui.tui.home.wording import ORDERS
from echoink_tui.tui.intents import Attach, OpenNote
from echoink_tui.tui.reader.outside import copy, link_forms
from echoink_tui.tui.registry import Done
from echoink_tui.tui.shell.board import Board
from echoink_tui.tui.shell.dates import months_after
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.refresher import Refresher
from echoink_tui.tui.shell.segments import PieceLine, piece
from echoink_tui.tui.styles import stylesheet
from echoink_tui.vault.activity import Activity, activity
from echoink_tui.vault.cards import Card, CardQuery, cards
from echoink_tui.vault.health import Health
from echoink_tui.vault.sources import sources
from echoink_tui.workspace.notes import Notes

clock = time.time

_PAGE = 24
_WIDE_FROM, _SIDE_BY_SIDE_FROM = 116, 66
_RESTING_SECONDS = 0.5


class HomePane(Container):
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,shift+tab", "switch", N_("switch side"), key_display="tab"),
        Binding("f", "filter", N_("filter")),
        Binding("s", "sort", N_("sort")),
        Binding("c,m", "menu", N_("more…")),
        Binding("escape", "clear", N_("show all")),
        Binding("left_square_bracket", "month(-1)", N_("previous month"), show=False),
        Binding("right_square_bracket", "month(1)", N_("next month"), show=False),
        Binding("t", "month(0)", N_("this month"), show=False),
    ]

    def __init__(self, app: EchoInkApp) -> None:
        super().__init__()
        self.board, self.cards, self._bar = Board(), CardList(), PieceLine()
        self.chosen = CardQuery()
        self.health: Health | None = None
        self._echoink = app
        self._notes = app.workspace.part(Notes)
        self._month = date.fromtimestamp(clock()).replace(day=1)
        self._limit = _PAGE
        self._listed: CardQuery | None = None
        self._activity: Activity | None = None
        self._extra: list[HomeLine] = []
        self.refresher = Refresher(app, self._load, lambda: self.display and self.is_attached)
        self._listing = anyio.Lock()
        self._subscriptions = Subscriptions()

    def compose(self) -> Iterable[Widget]:
        yield VerticalScroll(self.board, id="dashboard", can_focus=False)
        yield Vertical(self._bar, self.cards, id="stream")

    def on_mount(self) -> None:
        notes, workspace = self._notes, self._echoink.workspace
        for signal in (notes.changed, notes.checked, workspace.settings_changed):
            self._subscriptions.append(signal.listen(self.refresher.outdate))
        self.set_interval(60, self.refresher.outdate)  # ages, and the day itself, move on
        self.refresher.catch_up()

    def on_unmount(self) -> None:
        self._subscriptions.end()

    def on_show(self) -> None:
        if self.health:  # what other features report may have changed unannounced
            self.refresher.outdate()
        else:
            self.refresher.catch_up()

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _WIDE_FROM, "-wide")
        self.set_class(self.size.width < _SIDE_BY_SIDE_FROM, "-stacked")
        self._draw_dashboard()

    def take_focus(self) -> None:
        self.screen.set_focus(self.cards, scroll_visible=False)

    def list_cards(self, query: CardQuery) -> None:
        self.chosen, self._limit = query, _PAGE
        self._draw_dashboard()
        self._echoink.attempt(self._load_cards)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "clear" or any(filters.chosen_filters(self.chosen))

    def on_option_list_option_selected(self) -> None:
        if card := self.cards.card:
            self._echoink.request(OpenNote(card.path))
        else:
            self._limit += _PAGE
            self._echoink.attempt(self._load_cards)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 3 and (option := event.style.meta.get("option")) is not None:
            self.cards.highlighted = option
            self.action_menu()

    def action_switch(self) -> None:
        self.screen.set_focus(self.cards if self.board.has_focus else self.board, False)

    def action_filter(self) -> None:
        today = date.fromtimestamp(clock())
        self._ask(partial(filters.choose_filter, self._echoink, self.chosen, today))

    def action_sort(self) -> None:
        self._ask(partial(filters.choose_order, self._echoink, self.chosen))

    def action_clear(self) -> None:
        self.list_cards(CardQuery(order=self.chosen.order))

    def action_month(self, by: int) -> None:
        self._month = months_after(self._month if by else date.fromtimestamp(clock()), by)
        self._echoink.attempt(self._load_activity)

    def action_menu(self) -> None:
        if card := self.cards.card:
            self._echoink.attempt(self._offer_menu, card)

    def _ask(self, choose: Callable[[], Awaitable[CardQuery]]) -> None:
        async def ask() -> None:
            if (query := await choose()) != self.chosen:
                self.list_cards(query)

        self._echoink.attempt(ask)

    async def _offer_menu(self, card: Card) -> None:
        app = self._echoink
        items: list[Item[Callable[[], Done]]] = [
            Item(partial(copy, app, form.value), form.label, form.detail)
            for form in link_forms(card.path, card.title)
        ]
        items.append(Item(partial(app.request, Attach(card.path)), _("Attach to the message")))
        offered = (a for a in app.registry.offered(CardAction) if a.applies(card.path))
        items += [Item(partial(action.run, app, card.path), _(action.title)) for action in offered]
        if run := await app.ask(Picker(card.title, items)):
            app.attempt(run)

    async def _load(self) -> None:
        """The quick parts are drawn first; health takes longest on a large vault."""
        app, started = self._echoink, time.monotonic()
        await self._load_cards()
        await self._load_activity()
        self.health = await self._notes.health()
        offers = app.registry.offered(HomeLines)
        try:
            self._extra = [line for offer in offers for line in await offer.lines(app)]
        finally:  # another feature's trouble is reported, and the rest is still drawn
            self._draw_dashboard()
        if self.refresher.is_stale:  # an agent that keeps writing must not keep Home busy
            await anyio.sleep(max(_RESTING_SECONDS, 2 * (time.monotonic() - started)))

    async def _load_activity(self) -> None:
        month, today = self._month, date.fromtimestamp(clock())
        found = await anyio.to_thread.run_sync(activity, self._notes.vault, month, today)
        if month == self._month:
            self._activity = found
            self._draw_dashboard()

    async def _load_cards(self) -> None:
        async with self._listing:
            vault, query, limit, now = self._notes.vault, self.chosen, self._limit, clock()
            found, total = await anyio.to_thread.run_sync(
                lambda: cards(vault, query, sources(vault), now, limit)
            )
            if self.is_attached:
                self.cards.show(
                    found, total, now, self._why_empty(), keep_place=query == self._listed
                )
                self._listed = query
                self._draw_bar(query, total)

    def _why_empty(self) -> str:
        if self._notes.is_indexing:
            return _("Reading the vault…")
        if any(filters.chosen_filters(self.chosen)):
            return _("No note matches. Press esc to show all.")
        return _("No notes yet. Put Markdown files in this folder, or ask an agent to write one.")

    def _draw_bar(self, query: CardQuery, total: int) -> None:
        count = ngettext("{count:,} card", "{count:,} cards", total).format(count=total)
        pieces = [piece(f"{count} ", "bold")]
        for name, without in filters.chosen_filters(query):
            chip = piece(
                f" {one_line(name)} × ", "on $primary 25%", partial(self.list_cards, without)
            )
            pieces += [chip, piece(" ")]
        pieces.append(piece(_(ORDERS[query.order]) + " ▾ ", "$text-muted", self.action_sort))
        pieces.append(piece(" + " + _("filter"), "$text-primary", self.action_filter))
        self._bar.show(pieces)
        self.refresh_bindings()

    def _draw_dashboard(self) -> None:
        if not self._activity or not self.is_attached:
            return
        stacked = self.has_class("-stacked")
        width = self.size.width - 5 if stacked else 57 if self.has_class("-wide") else 33
        dashboard = Dashboard(
            app=self._echoink,
            width=max(width, 20),
            now=clock(),
            month=self._month,
            query=self.chosen,
            health=self.health,
            activity=self._activity,
            extra=self._extra,
            list_cards=self.list_cards,
            turn_month=self.action_month,
        )
        self.board.show(dashboard.lines())
