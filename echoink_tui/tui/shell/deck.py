"""The open tabs, and the container that shows the current one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from textual.containers import Container
from textual.widget import Widget

from echoink_tui.harness.signals import Signal
from echoink_tui.tui.access import app_of
from echoink_tui.tui.registry import Done

TabState = Literal["idle", "working", "waiting", "failed", "unseen"]
MOVABLE = 100


@dataclass(eq=False)
class Tab:
    """After changing `title`, `state` or `mark`, call `TabDeck.changed()`."""

    id: str
    title: str
    make: Callable[[], Widget]
    """Called when the tab is first shown. Its `take_focus()`, if any, places the focus."""
    rank: int = MOVABLE
    """Tabs of a lower rank keep to the left: Home 0, Knowledge 10, Diary 20."""
    closable: bool = True
    on_close: Callable[[], Done] | None = None
    state: TabState = "idle"
    mark: str = ""
    """A short sign after the title, such as the one for unreviewed changes."""
    widget: Widget | None = None


class TabDeck(Container):
    DEFAULT_CSS = "TabDeck { width: 1fr; height: 1fr; }"

    def __init__(self) -> None:
        super().__init__()
        self.all: list[Tab] = []
        self.current: Tab | None = None
        self.changed: Signal[[]] = Signal()

    def get(self, tab_id: str) -> Tab | None:
        return next((tab for tab in self.all if tab.id == tab_id), None)

    def add(self, tab: Tab) -> Tab:
        """List a tab without showing it. One with the same id is returned instead."""
        if existing := self.get(tab.id):
            return existing
        self.all = sorted([*self.all, tab], key=lambda tab: tab.rank)
        self.changed()
        return tab

    async def show(self, tab: Tab) -> None:
        tab = self.current = self.add(tab)
        if tab.state == "unseen":
            tab.state = "idle"
        if tab.widget is None:
            tab.widget = tab.make()
            await self.mount(tab.widget)
        if tab is self.current:
            for child in self.children:
                child.display = child is tab.widget
            app_of(self).side.make_room()
            self.take_focus()
            self.changed()

    def take_focus(self) -> None:
        if self.current and self.current.widget:
            focus_within(self.current.widget)

    async def step(self, by: int) -> None:
        if self.current in self.all:
            await self.show(self.all[(self.all.index(self.current) + by) % len(self.all)])

    def move(self, tab: Tab, by: int) -> None:
        place = self.all.index(tab)
        self.all.insert(max(place + by, 0), self.all.pop(place))
        self.all.sort(key=lambda tab: tab.rank)
        self.changed()

    async def remove_tab(self, tab: Tab) -> None:
        """Take it away without asking and without calling `on_close`."""
        if tab not in self.all:
            return
        place = self.all.index(tab)
        self.all.remove(tab)
        if tab is self.current and self.all:
            await self.show(self.all[min(place, len(self.all) - 1)])
        if tab.widget:
            await tab.widget.remove()
        self.changed()

    def close(self, tab: Tab) -> Done:
        """What the user's close does. A tab with `on_close` removes itself, and may ask."""
        if not tab.closable:
            return None
        return tab.on_close() if tab.on_close else self.remove_tab(tab)


def focus_within(widget: Widget) -> None:
    if take_focus := getattr(widget, "take_focus", None):
        take_focus()
    elif first := next(
        (w for w in widget.walk_children(Widget, with_self=True) if w.focusable), None
    ):
        widget.screen.set_focus(first, scroll_visible=False)
