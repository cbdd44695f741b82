"""Quick open and search. Both ask the index on a thread, so typing never waits."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import anyio
from textual.content import Content, Span

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import OpenNote
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.vault.names import folder_of, name_of
from echoink_tui.vault.query import Query, parse_query
from echoink_tui.vault.search import Hit
from echoink_tui.workspace.notes import Notes

_NAMES_SHOWN, _HITS_SHOWN = 40, 20


class _NotePicker(Picker[OpenNote]):
    def __init__(self, app: EchoInkApp, heading: str, placeholder: str) -> None:
        super().__init__(heading, placeholder=placeholder)
        self._echoink = app
        self._notes = app.workspace.part(Notes)
        self._vault = self._notes.vault

    @abstractmethod
    def look_up(self, query: str) -> list[Item[OpenNote]]:
        """It blocks."""

    async def open_chosen(self) -> None:
        app = self._echoink

        def again(_paths: object) -> None:
            # Results that were cut short by the first build; never under a moving cursor.
            if self.is_active and self.frame.border_subtitle:
                self.call_later(self.search)

        stop = self._notes.changed.listen(again)
        try:
            if chosen := await app.ask(self):
                app.request(chosen)
        finally:
            stop()

    async def matching(self, query: str) -> Sequence[Item[OpenNote]]:
        self.frame.border_subtitle = _("still indexing") if self._notes.is_indexing else None
        try:
            return await anyio.to_thread.run_sync(partial(self.look_up, query))
        except EchoInkError as error:
            self._echoink.report(error)
            return []


class QuickOpen(_NotePicker):
    def __init__(self, app: EchoInkApp) -> None:
        super().__init__(app, _("Open a note"), _("A few letters of its name, alias or path"))

    def look_up(self, query: str) -> list[Item[OpenNote]]:
        return [
            Item(
                OpenNote(match.path), match.alias, f"→ {name_of(match.path)}", folder_of(match.path)
            )
            if match.alias
            else _named(match.path)
            for match in self._vault.find(query, _NAMES_SHOWN)
        ]


class Search(_NotePicker):
    DEFAULT_CSS = "Search > .frame { width: 110; }"

    def __init__(self, app: EchoInkApp, query: str) -> None:
        super().__init__(
            app, _("Search"), _('Words or a question, "a phrase", tag:name, path:part')
        )
        self.query_box.value = query

    def look_up(self, query: str) -> list[Item[OpenNote]]:
        if not query.strip():
            latest = self._vault.recent(_HITS_SHOWN // 2)
            return [_named(path) for path in latest]
        asked = parse_query(query)
        return [
            Item(OpenNote(hit.path, hit.line), hit.title, draw=partial(_hit_row, hit, asked))
            for hit in self._vault.search(query, _HITS_SHOWN, unfinished=True)
        ]

    def when_empty(self) -> str:
        return _("No note matches. Try fewer or other words.")


def _named(path: str) -> Item[OpenNote]:
    return Item(OpenNote(path), name_of(path), aside=folder_of(path))


def _hit_row(hit: Hit, asked: Query, width: int) -> Content:
    place = Content.styled(f"  {one_line(hit.path)}", "$text-muted not bold")
    title = _marked(one_line(hit.title), asked).stylize_before("bold")
    snippet = one_line(hit.snippet)
    start, end = min(asked.highlights(snippet), default=(0, 0))
    if Content(snippet[:end]).cell_length > width - 8:
        lead = max(start - width // 3, 0)
        snippet = "…" + snippet[snippet.find(" ", lead, start) + 1 or lead :]
    lines = [Content.assemble(" ", title, place)]
    if snippet and snippet != hit.title:
        lines.append(Content.assemble("   ", _marked(snippet, asked).stylize_before("not bold")))
    return Content("\n").join(line.truncate(width, ellipsis=True) for line in lines)


def _marked(text: str, asked: Query) -> Content:
    return Content(text, [Span(*span, "bold $text-warning") for span in asked.highlights(text)])
