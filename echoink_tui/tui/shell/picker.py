"""A list to pick from, filtered as the user types: the palette, agents, models and more."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import app_of
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.matching import matcher

T = TypeVar("T")

_MOST_ROWS = 300


@dataclass(frozen=True)
class Item(Generic[T]):
    value: T
    label: str
    detail: str = ""
    aside: str = ""
    """At the right edge, such as a key."""
    is_current: bool = False
    draw: Callable[[int], Content] | None = None
    """Draws the row for a width, in place of the usual one."""
    keywords: str = ""
    """Not shown, but they find it too."""


class _Rows(OptionList, can_focus=False):
    """Draws items to fit its width. The focus stays in the query box."""

    def __init__(self) -> None:
        super().__init__()
        self._items: Sequence[Item[Any]] = ()
        self._when_empty = ""
        self._drawn_width = 0

    def show(self, items: Sequence[Item[T]], index: int, when_empty: str) -> None:
        self._items, self._when_empty = items, when_empty
        self._drawn_width = self.size.width
        width = (self._drawn_width or min(80, self.app.size.width - 8)) - 1
        marks = any(item.is_current for item in items)
        column = max((Content(item.label).cell_length for item in items if item.detail), default=0)
        column = min(column, width * 3 // 5)
        rows = [Option(_row(item, width, marks, column)) for item in items]
        self.set_options(rows or [Option(Content(f" {one_line(when_empty)}"), disabled=True)])
        self.highlighted = min(index, len(rows) - 1) if rows else None

    def on_resize(self) -> None:
        if self.size.width != self._drawn_width and self._items:
            self.show(self._items, self.highlighted or 0, self._when_empty)


class Picker(Dialog[T]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,tab", "move('cursor_down')"),
        Binding("up,shift+tab", "move('cursor_up')"),
        Binding("pagedown", "move('page_down')"),
        Binding("pageup", "move('page_up')"),
    ]

    def __init__(
        self,
        heading: str,
        items: Sequence[Item[T]] = (),
        *,
        typed: Callable[[str], Item[T]] | None = None,
        placeholder: str = "",
    ) -> None:
        """`typed` makes one more item of the text itself, for values that are not listed."""
        super().__init__(heading)
        self.query_box = Input(
            placeholder=placeholder or _("Type to filter"), select_on_focus=False
        )
        self.shown: Sequence[Item[T]] = []
        self._items = items
        self._typed = typed
        self._list = _Rows()
        self._shown_for: str | None = None

    @property
    def highlighted(self) -> Item[T] | None:
        index = self._list.highlighted
        return self.shown[index] if self.shown and index is not None else None

    def body(self) -> Iterable[Widget]:
        yield self.query_box
        yield self._list

    async def matching(self, query: str) -> Sequence[Item[T]]:
        """Every word must occur. Override it to search elsewhere."""
        matches = matcher(query)
        found = [i for i in self._items if matches(f"{i.label} {i.detail} {i.keywords}")]
        found.sort(key=lambda item: _distance(item.label.casefold(), query.casefold().strip()))
        del found[_MOST_ROWS:]
        return [*found, self._typed(query.strip())] if self._typed and query.strip() else found

    def when_empty(self) -> str:
        return _("Nothing found.")

    def show_highlighted(self, item: Item[T] | None) -> None:
        """Override it to say more of the item than its row does."""

    def choose(self) -> None:
        """What Enter and a click do."""
        if item := self.highlighted:
            self.finish(item.value)

    async def search(self) -> None:
        """Fill the list again. For the same query, the same row stays highlighted."""
        query = self.query_box.value
        kept = self._list.highlighted if query == self._shown_for else None
        self._shown_for = query
        try:
            shown = await self.matching(query)
        except EchoInkError as error:
            app_of(self).report(error)
            shown = []
        if query == self._shown_for:
            current = (n for n, item in enumerate(shown) if item.is_current and not query)
            self.shown = shown
            self._list.show(shown, next(current, 0) if kept is None else kept, self.when_empty())
            if not shown:
                self.show_highlighted(None)

    async def on_mount(self) -> None:
        await self.search()

    async def on_input_changed(self) -> None:
        if self._shown_for != self.query_box.value:
            await self.search()

    async def on_key(self, event: events.Key) -> None:
        if event.key != "enter":
            return
        await self.on_input_changed()
        self.on_option_list_option_selected()
        event.stop()  # last, since it lets the next key in

    def on_option_list_option_selected(self) -> None:
        self.choose()

    def on_option_list_option_highlighted(self) -> None:
        self.show_highlighted(self.highlighted)

    async def action_move(self, how: str) -> None:
        await self.on_input_changed()
        await self._list.run_action(how)


class CheckList(Picker[Sequence[str]]):
    """Enter ticks a row, or on the last row finishes with those that are ticked."""

    def __init__(self, heading: str, choices: Sequence[str], *, allows_other: bool) -> None:
        super().__init__(heading, placeholder=_("Type your own answer") if allows_other else "")
        self._choices = choices
        self._allows_other = allows_other
        self._ticked: list[str] = []

    async def matching(self, query: str) -> Sequence[Item[Sequence[str]]]:
        query, every = query.strip(), dict.fromkeys([*self._choices, *self._ticked])
        names = [name for name in every if query.casefold() in name.casefold()]
        names += [query] if query and self._allows_other and query not in every else []
        rows = [(f"{'☑' if name in self._ticked else '☐'} {name}", [name]) for name in names]
        return [Item(value, label) for label, value in [*rows, (_("Done"), [])]]

    def choose(self) -> None:
        if not (self.highlighted and self.highlighted.value):
            return self.finish(self._ticked)
        (name,) = self.highlighted.value
        others = [ticked for ticked in self._ticked if ticked != name]
        self._ticked = others if name in self._ticked else [*others, name]
        self.query_box.clear()
        self.call_later(self.search)
        return None


def _distance(label: str, query: str) -> int:
    if not query or label == query:
        return 0
    return 1 if f" {query}" in f" {label}" else 2 if query in label else 3


def _row(item: Item[T], width: int, marks: bool, column: int) -> Content:
    if item.draw:
        return item.draw(width)
    mark = ("● " if item.is_current else "  ") if marks else ""
    aside = Content.styled(f" {one_line(item.aside)}", "$text-primary not bold")
    aside = aside.truncate(width // 2, ellipsis=True)
    label = Content(one_line(item.label))
    gap = " " * (2 + max(column - label.cell_length, 0))
    text = Content.assemble(
        (f" {mark}", "$text-primary"),
        label,
        (gap + one_line(item.detail) if item.detail else "", "$text-muted not bold"),
    )
    return text.truncate(width - aside.cell_length, ellipsis=True, pad=True) + aside
