"""Which note is being read, and the way back and forward. It outlives the pane."""

from typing import TYPE_CHECKING, NamedTuple

import anyio

from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import Attach, NoteShown
from echoink_tui.tui.reader.offers import FileViewer, LinkFollower
from echoink_tui.workspace.notes import Notes

if TYPE_CHECKING:
    from echoink_tui.tui.reader.page import Page
    from echoink_tui.tui.reader.pane import ReaderPane

_REMEMBERED = 100


class _Place(NamedTuple):
    path: str
    line: int


class Reading:
    def __init__(self, app: EchoInkApp) -> None:
        self._app = app
        self._notes = app.workspace.part(Notes)
        self._pane: ReaderPane | None = None
        self._left_at: _Place | None = None
        self._one_at_a_time = anyio.Lock()
        self.behind: list[_Place] = []
        self.ahead: list[_Place] = []
        self._notes.changed.listen(lambda _paths: app.attempt(self._reload))

    @property
    def pane(self) -> "ReaderPane | None":
        return self._pane if self._pane is self._app.side.content else None

    @property
    def path(self) -> str | None:
        """The note that the reader shows now."""
        return self.pane.page.path if self.pane else None

    @property
    def last_path(self) -> str:
        return self._place().path

    def selection(self) -> Attach | None:
        return self.pane.selection() if self.pane else None

    async def open(self, path: str, line: int = 0, anchor: str = "") -> None:
        for viewer in self._app.registry.offered(FileViewer):
            if viewer.applies(path):
                self._app.attempt(viewer.run, self._app, path)
                return
        async with self._one_at_a_time:
            page = await self._load(path)
            before = self._place()
            if before.path and (before.path != path or (self.pane and (line or anchor))):
                self.behind, self.ahead = [*self.behind[-_REMEMBERED:], before], []
            pane = await self._show(page)
            pane.go_to(line, anchor)

    async def open_link(self, source: str, line: int, path: str, anchor: str) -> None:
        for follower in self._app.registry.offered(LinkFollower):
            if line and await follower.follow(self._app, source, line, path):
                return
        await self.open(path, anchor=anchor)

    async def follow(self, target: str, source: str = "") -> None:
        from echoink_tui.tui.reader.outside import open_url
        from echoink_tui.tui.reader.targets import is_web_address, locate_target

        if is_web_address(target):
            await open_url(self._app, target)
        else:
            vault = self._notes.vault
            await self.open(*await anyio.to_thread.run_sync(locate_target, vault, target, source))

    async def step(self, *, back: bool) -> None:
        async with self._one_at_a_time:
            places, other = (self.behind, self.ahead) if back else (self.ahead, self.behind)
            if places:
                place = places.pop()  # also when its note has gone, so that it is no dead end
                page = await self._load(place.path)
                other.append(self._place())
                pane = await self._show(page)
                pane.view.scroll_to_line(place.line, highlight=False)

    def pane_closed(self, pane: "ReaderPane") -> None:
        if pane is self._pane:
            self._pane, self._left_at = None, _Place(pane.page.path, pane.view.top_line)
            if self._app.side.content is None:
                self._app.request(NoteShown(None))

    def _place(self) -> _Place:
        if self._pane:
            return _Place(self._pane.page.path, self._pane.view.top_line)
        return self._left_at or _Place("", 0)

    async def _load(self, path: str) -> "Page":
        from echoink_tui.tui.reader.page import load_page

        return await anyio.to_thread.run_sync(load_page, self._notes.vault, path)

    async def _show(self, page: "Page") -> "ReaderPane":
        from echoink_tui.tui.reader.pane import ReaderPane

        pane = self._pane = self.pane or ReaderPane(self, page)
        await self._app.side.show(pane, page.path)
        pane.show(page)
        self._app.request(NoteShown(page.path))
        return pane

    async def _reload(self) -> None:
        """Any change may concern this note: its text, an embed, a link's target, a backlink."""
        from echoink_tui.tui.reader.page import reload_page

        if self._one_at_a_time.statistics().tasks_waiting > 1 or not self.pane:
            return
        async with self._one_at_a_time:
            if pane := self.pane:
                page = await anyio.to_thread.run_sync(reload_page, self._notes.vault, pane.page)
                if pane is self.pane and page != pane.page:
                    pane.show(page, keep_position=True)
