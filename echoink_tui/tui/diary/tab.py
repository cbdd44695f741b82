"""The Diary tab: the gate while it is locked, then the entries or the editor."""

from collections.abc import Awaitable, Callable

import anyio
from textual.containers import Container
from textual.widget import Widget

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import plain
from echoink_tui.tui.access import Subscriptions
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.diary import errands
from echoink_tui.tui.diary.browser import EntryBrowser
from echoink_tui.tui.diary.desk import Desk
from echoink_tui.tui.diary.editor import Editor
from echoink_tui.tui.diary.gate import Gate
from echoink_tui.tui.diary.insights import show_insights
from echoink_tui.tui.diary.partner import show_partner
from echoink_tui.tui.diary.reminders import manage_reminders
from echoink_tui.tui.shell.deck import Tab, focus_within

_RANK = 20
_ERRANDS: dict[str, Callable[[Desk], Awaitable[None]]] = {
    "new": errands.new_entry,
    "partner": show_partner,
    "insights": show_insights,
    "reminders": manage_reminders,
    "templates": errands.edit_template,
    "export": errands.export,
    "passphrase": errands.change_passphrase,
    "outside": errands.outside_access,
}


class DiaryTab(Container):
    HELP = N_(
        "Your private diary. Its text is never indexed, and an agent sees it only when you "
        "write with one here."
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.view: Widget | None = None
        self._desk = desk
        self._shown_for: object = None
        self._updating = anyio.Lock()
        self._subscriptions = Subscriptions()

    def on_mount(self) -> None:
        self._subscriptions.append(self._desk.service.changed.listen(self._changed))

    def on_unmount(self) -> None:
        self._subscriptions.end()

    def on_show(self) -> None:
        self._changed()

    def on_mouse_move(self) -> None:
        self._desk.service.touch()

    def take_focus(self) -> None:
        if self.view:
            focus_within(self.view)

    def on_entry_browser_errand_wanted(self, event: EntryBrowser.ErrandWanted) -> None:
        self._desk.app.attempt(_ERRANDS[event.name], self._desk)

    async def update(self) -> None:
        desk, service = self._desk, self._desk.service
        async with self._updating:
            problem = ""
            try:
                state: str = await service.in_order(service.diary.state)
            except EchoInkError as error:
                state, problem = "damaged", str(error)
            sitting = service.sitting if state == "unlocked" else None
            if not self.is_attached:
                return
            if self._shown_for != (state, sitting):
                self._shown_for = (state, sitting)
                if state != "unlocked":
                    await desk.clear()
                    await self._replace(Gate(desk, state, problem))
                else:
                    await self._replace(Editor(desk, sitting) if sitting else EntryBrowser(desk))
            if isinstance(self.view, EntryBrowser | Editor):
                await self.view.reload()
                if desk.wanted and self.display:
                    wanted, desk.wanted = desk.wanted, ""
                    desk.app.attempt(_ERRANDS[wanted], desk)

    async def _replace(self, view: Widget) -> None:
        app = self._desk.app
        self.view = view
        await self.remove_children()
        await self.mount(view)
        if self.display and not app.side.has_focus_within:
            self.take_focus()
        app.key_bar.refresh()

    def _changed(self) -> None:
        self._desk.app.attempt(self.update)


async def open_diary(app: EchoInkApp, then: str = "") -> None:
    desk = app.part(Desk)
    tab = app.tabs.add(_tab(desk))
    await app.tabs.show(tab)
    assert isinstance(tab.widget, DiaryTab)
    desk.wanted = then or desk.wanted
    await tab.widget.update()


async def announce_reminder(app: EchoInkApp, prompt: str) -> None:
    desk = app.part(Desk)
    hint = _("{key} opens it.").format(key=app.keys.label_for("diary.open"))
    app.notify(plain(prompt) or hint, title=_("Time for your diary"), markup=False, timeout=60)
    app.bell()
    tab = app.tabs.add(_tab(desk))
    if tab is not app.tabs.current:
        tab.state = "unseen"
        app.tabs.changed()
    if (conversation := desk.service.conversation) and conversation.is_busy:
        if tab is app.tabs.current:
            await show_partner(desk, focus=False)
        else:
            desk.wanted = "partner"


def _tab(desk: Desk) -> Tab:
    async def close() -> None:
        await desk.service.lock()
        await desk.clear()
        await desk.app.chats.forget(tab)

    tab = Tab(Desk.TAB, _("Diary"), lambda: DiaryTab(desk), _RANK, on_close=close)
    return tab
