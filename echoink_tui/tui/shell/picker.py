"""A list to pick from, filtered as the user types: the palette, agents, models and more."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.shell.dialog import Dialog

T = TypeVar("T")


@dataclass(frozen=True)
class Item(Generic[T]):
    value: T
    label: str
    detail: str = ""
    aside: str = ""
    """At the right edge, such as a key."""
    is_current: bool = False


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
        self.query_box = Input(placeholder=placeholder or _("Type to filter"))
        self.shown: Sequence[Item[T]] = []
        self._items = items
        self._typed = typed
        self._list = OptionList()
        self._list.can_focus = False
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
        words = query.casefold().split()
        found = [
            item
            for item in self._items
            if all(word in f"{item.label} {item.detail}".casefold() for word in words)
        ]
        found.sort(key=lambda item: _distance(item.label.casefold(), query.casefold().strip()))
        return [*found, self._typed(query.strip())] if self._typed and words else found

    async def search(self) -> None:
        query = self._shown_for = self.query_box.value
        self.shown = await self.matching(query)
        width = min(84, self.app.size.width * 96 // 100) - 5
        marks = any(item.is_current for item in self.shown)
        rows = [Option(_row(item, width, marks)) for item in self.shown]
        self._list.set_options(rows or [Option(Content(f" {_('Nothing found.')}"), disabled=True)])
        current = (n for n, item in enumerate(self.shown) if item.is_current and not query)
        self._list.highlighted = next(current, 0) if rows else None

    async def on_mount(self) -> None:
        await self.search()

    async def on_input_changed(self) -> None:
        if self._shown_for != self.query_box.value:
            await self.search()

    async def on_input_submitted(self) -> None:
        await self.on_input_changed()
        self.on_option_list_option_selected()

    def on_option_list_option_selected(self) -> None:
        if item := self.highlighted:
            self.finish(item.value)

    async def action_move(self, how: str) -> None:
        await self.on_input_changed()
        await self._list.run_action(how)


def _distance(label: str, query: str) -> int:
    if not query or label == query:
        return 0
    return 1 if f" {query}" in f" {label}" else 2 if query in label else 3


def _row(item: Item[T], width: int, marks: bool) -> Content:
    mark = ("● " if item.is_current else "  ") if marks else ""
    aside = Content.styled(f" {one_line(item.aside)}", "$text-primary")
    text = Content.assemble(
        (f" {mark}", "$text-primary"),
        one_line(item.label),
        (f"  {one_line(item.detail)}" if item.detail else "", "$text-muted not bold"),
    )
    return text.truncate(max(width - aside.cell_length, 8), ellipsis=True, pad=True) + aside
