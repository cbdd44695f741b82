"""A tab that lists things: a search box, a row for each, and the details of the chosen one."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

import anyio
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_
from echoink_tui.plaintext import one_line, plain
from echoink_tui.tui.access import app_of
from echoink_tui.tui.shell.deck import Tab
from echoink_tui.tui.shell.segments import Piece, PieceLine, key_piece, width_of
from echoink_tui.tui.styles import stylesheet

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp

T = TypeVar("T")


@dataclass(frozen=True)
class Row(Generic[T]):
    key: Hashable
    """Keeps the cursor on the same thing when the list is made again."""
    value: T
    line: Content


@dataclass(frozen=True)
class Listing(Generic[T]):
    rows: Sequence[Row[T]]
    status: str = ""
    empty: str = ""
    """What to do next when there are no rows."""
    heading: str = ""


@dataclass(frozen=True)
class Verb:
    """Something that a key does here and now. The list is made again afterwards."""

    key: str
    label: str
    run: Callable[[], Awaitable[object]]

    @property
    def key_label(self) -> str:
        return "⏎" if self.key == "enter" else self.key


class Browser(Vertical, Generic[T]):
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", N_("search"), key_display="/"),
        Binding("down", "to_list", show=False),
        Binding("escape", "back", N_("back")),
    ]

    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.search_box = Input(placeholder=placeholder)
        self.rows: Sequence[Row[T]] = []
        self._status = Static(classes="status")
        self._heading = Static(classes="heading")
        self._list = OptionList()
        self._details = Static()
        self._pane = VerticalScroll(self._details, classes="details")
        self._keys = _VerbLines()
        self._empty = ""
        self._loading_rows = anyio.Lock()

    @abstractmethod
    async def listing(self, query: str) -> Listing[T]:
        """Its `EchoInkError` is shown in place of the rows."""

    @abstractmethod
    def details(self, value: T) -> Content:
        """What is shown below the list for the chosen row."""

    @abstractmethod
    def verbs(self, value: T | None) -> Sequence[Verb]:
        """Those for the chosen row first."""

    @property
    def chosen(self) -> Row[T] | None:
        index = self._list.highlighted
        return self.rows[index] if index is not None and index < len(self.rows) else None

    def compose(self) -> ComposeResult:
        yield Horizontal(self.search_box, self._status, classes="top")
        yield self._heading
        yield self._list
        yield self._pane
        yield self._keys

    def take_focus(self) -> None:
        """Also whenever the tab comes to the front, when its files may have changed."""
        self.screen.set_focus(self._list)
        app_of(self).attempt(self.reload)

    async def reload(self, select: Hashable = None) -> None:
        async with self._loading_rows:
            try:
                listing = await self.listing(self.search_box.value)
            except EchoInkError as error:
                listing = Listing([], empty=str(error))
            if not self.is_attached:
                return
            keys = [row.key for row in listing.rows]
            wanted = select or (self.chosen and self.chosen.key)
            place = min(self._list.highlighted or 0, len(keys) - 1)
            self.rows, self._empty = listing.rows, listing.empty
            self._status.update(Content(one_line(listing.status)))
            self._heading.update(Content(listing.heading))
            self._heading.display = bool(listing.heading and keys)
            self._list.set_options(Option(row.line) for row in listing.rows)
            if keys:
                self._list.highlighted = keys.index(wanted) if wanted in keys else place
            self.set_class(not keys, "-empty")
            self._describe()

    def on_input_changed(self) -> None:
        self._list.highlighted = None
        app_of(self).attempt(self.reload)

    def on_input_submitted(self) -> None:
        self.action_to_list()

    def on_option_list_option_highlighted(self) -> None:
        self._describe()
        self._pane.scroll_home(animate=False)

    def on_key(self, event: events.Key) -> None:
        key = event.character if event.is_printable else event.key
        verb = next((verb for verb in self.offered_verbs() if verb.key == key), None)
        if verb and not self.search_box.has_focus:
            event.stop()
            event.prevent_default()
            app_of(self).attempt(self.do, verb)

    def action_search(self) -> None:
        self.search_box.focus()

    def action_to_list(self) -> None:
        self._list.focus()

    def action_back(self) -> None:
        if self.search_box.has_focus:
            self.search_box.clear()
            self.action_to_list()
        elif (tabs := app_of(self).tabs).current:
            app_of(self).attempt(tabs.close, tabs.current)

    def offered_verbs(self) -> Sequence[Verb]:
        return self.verbs(self.chosen.value if self.chosen else None)

    async def do(self, verb: Verb) -> None:
        try:
            await verb.run()
        finally:
            await self.reload()

    def _describe(self) -> None:
        row = self.chosen
        self._details.update(self.details(row.value) if row else Content(plain(self._empty)))
        self._keys.show(
            [key_piece(v.key_label, v.label, partial(self.do, v)) for v in self.offered_verbs()]
        )


class _VerbLines(Vertical):
    """Two lines of keys, since one cannot hold them all at 80 columns."""

    def __init__(self) -> None:
        self._lines = (PieceLine(), PieceLine())
        super().__init__(*self._lines, classes="verbs")
        self._pieces: Sequence[Piece] = []

    def show(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        fitting = sum(width_of(pieces[: n + 1]) <= self.size.width for n in range(len(pieces)))
        self._lines[0].show(pieces[:fitting])
        self._lines[1].show(pieces[fitting:])
        self._lines[1].display = fitting < len(pieces)

    def on_resize(self) -> None:
        self.show(self._pieces)


def cell(text: str, width: int, style: str = "") -> Content:
    """A column of a row, with a space after it."""
    content = Content.styled(one_line(text), style) if style else Content(one_line(text))
    return content.truncate(width, ellipsis=True, pad=True) + " "


def paragraphs(*parts: str | tuple[str, str]) -> Content:
    """Lines of details, each with a style or without. Empty ones are left out."""
    styled = ((part, "") if isinstance(part, str) else part for part in parts)
    return Content("\n").join(
        Content.assemble((plain(text), style)) for text, style in styled if text
    )


async def show_browser(app: "EchoInkApp", tab: Tab, query: str = "") -> None:
    tab = app.tabs.add(tab)
    await app.tabs.show(tab)
    if isinstance(tab.widget, Browser):
        tab.widget.search_box.value = query
