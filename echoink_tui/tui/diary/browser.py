"""The list of entries, its filters, and the entry under the cursor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, OptionList, Static

from echoink_tui.diary.calls import Call
from echoink_tui.diary.entry import Entry
from echoink_tui.diary.moods import mood_label
from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.plaintext import one_line, plain
from echoink_tui.tui.diary import errands
from echoink_tui.tui.diary.desk import Desk, mood_sign
from echoink_tui.tui.diary.filters import FilterLine, choose_filter
from echoink_tui.tui.markdown.reader import MarkdownView
from echoink_tui.tui.shell.segments import PieceLine, piece
from echoink_tui.tui.styles import stylesheet

_PAGE = 60


class EntryBrowser(Vertical):
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "errand('new')", N_("new"), tooltip=N_("Write an entry")),
        Binding("e", "entry('edit')", N_("edit"), tooltip=N_("Edit this entry")),
        Binding("a", "errand('partner')", N_("agent"), tooltip=N_("Write with an agent")),
        Binding("s", "errand('insights')", N_("calendar"), tooltip=N_("Calendar and statistics")),
        Binding("u", "entry('restore')", N_("restore"), tooltip=N_("Take it out of the trash")),
        Binding("d,delete", "entry('delete')", N_("delete"), tooltip=N_("Delete this entry")),
        Binding("p", "entry('pin')", N_("pin"), tooltip=N_("Pin or unpin this entry")),
        Binding("v", "entry('revisions')", N_("revisions"), tooltip=N_("Earlier versions")),
        Binding("r", "errand('reminders')", N_("reminders"), tooltip=N_("Reminders to write")),
        Binding("x", "errand('export')", N_("export"), tooltip=N_("Export the listed entries")),
        Binding("slash", "search", N_("Search the diary"), show=False),
        Binding("w", "filter('time')", N_("Filter by time"), show=False),
        Binding("m", "filter('mood')", N_("Filter by mood"), show=False),
        Binding("t", "filter('tag')", N_("Filter by tag"), show=False),
        Binding("f", "filter('template')", N_("Filter by template"), show=False),
        Binding("b", "filter('trash')", N_("Show or leave the trash"), show=False),
        Binding("exclamation_mark", "damage", N_("List the damaged entries"), show=False),
        Binding("escape", "clear", N_("Clear the search and the filters"), show=False),
        Binding("down", "to_list", show=False),
    ]

    @dataclass
    class ErrandWanted(Message):
        name: str

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self._desk = desk
        self.total = 0
        self._damaged: Sequence[str] = ()
        self._search = Input(desk.filters.query, placeholder=_("/ Search"), compact=True)
        self._filters = FilterLine(desk)
        self._warning = PieceLine()
        self._list = OptionList()
        self._about = Static(classes="about")
        self._text = MarkdownView()
        self._page = Vertical(self._about, self._text, classes="page")

    @property
    def entry(self) -> Entry | None:
        index = self._list.highlighted
        return self.entries[index] if index is not None and index < len(self.entries) else None

    def compose(self) -> ComposeResult:
        yield from (self._search, self._filters, self._warning)
        yield Horizontal(self._list, self._page)

    def take_focus(self) -> None:
        self.screen.set_focus(self._list)

    async def reload(self, more: int = 0) -> None:
        desk = self._desk
        filters = desk.filters
        limit = max(len(self.entries) + more if desk.selected else 0, _PAGE)
        reply = await desk.service.run(replace(filters, limit=limit))
        if filters is not desk.filters or not self.is_attached:
            return
        self.total, self._damaged = reply.total or 0, reply.damaged
        if (entries := reply.entries or ()) != self.entries:
            self.entries = entries
            self._list.set_options(map(_row, entries))
        place = (n for n, entry in enumerate(entries) if entry.id == desk.selected)
        self._list.highlighted = next(place, 0 if entries else None)
        count = ngettext("{count:,} entry", "{count:,} entries", self.total)
        self._list.border_title = Content(count.format(count=self.total))
        damage = ngettext(
            "! {count} entry was altered or is damaged, and is not shown",
            "! {count} entries were altered or are damaged, and are not shown",
            len(self._damaged),
        ).format(count=len(self._damaged))
        self._warning.show([piece(damage, "$text-warning", self.action_damage)])
        self._warning.display = bool(self._damaged)
        self._filters.refresh()
        self._show_entry()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "entry":
            entry = self.entry
            return entry is not None and (entry.trashed or parameters != ("restore",))
        return action != "damage" or bool(self._damaged)

    def action_errand(self, name: str) -> None:
        self.post_message(self.ErrandWanted(name))

    def action_entry(self, name: str) -> None:
        if entry := self.entry:
            self._desk.app.attempt(errands.ON_AN_ENTRY[name], self._desk, entry)

    def action_filter(self, name: str) -> None:
        self._desk.app.attempt(choose_filter, self._desk, name)

    def action_search(self) -> None:
        self.screen.set_focus(self._search)

    def action_to_list(self) -> None:
        self.take_focus()

    def action_damage(self) -> None:
        self._desk.app.attempt(errands.list_damage, self._desk, self._damaged)

    def action_clear(self) -> None:
        self._search.value, self._desk.filters = "", Call("list")
        self._desk.filter_by()
        self.take_focus()

    def on_input_changed(self) -> None:
        if self._search.value != (self._desk.filters.query or ""):
            self._desk.filter_by(query=self._search.value or None)

    def on_input_submitted(self) -> None:
        self.take_focus()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._show_entry()
        if event.option_index >= len(self.entries) - 5 and len(self.entries) < self.total:
            self._desk.app.attempt(self.reload, len(self.entries))

    def on_option_list_option_selected(self) -> None:
        self.screen.set_focus(self._text)

    def _show_entry(self) -> None:
        entry = self.entry
        self._about.display = entry is not None
        self._page.border_title = Content(one_line(entry.title) if entry else "")
        past = len(entry.revisions) if entry else 0
        revisions = ngettext("{count} revision", "{count} revisions", past).format(count=past)
        self._page.border_subtitle = Content(revisions if past else "")
        if entry:
            self._desk.selected = entry.id
            self._about.update(_about(entry))
            self._text.show(plain(entry.text))
        elif self._desk.filters == Call("list"):
            self._text.show(
                _(
                    "How was today?\n\n"
                    "Press **n** to write, or **a** to talk it through with an agent."
                )
            )
        else:
            self._text.show(_("No entry matches.\n\nPress **Esc** to see them all again."))
        self.refresh_bindings()


def _row(entry: Entry) -> Content:
    sign, style = mood_sign(entry.mood)
    return Content.assemble(
        (f"{entry.day} ", "$foreground 60% not bold"),
        (f"{sign} ", style),
        ("▲ " if entry.pinned else "", "$text-accent"),
        one_line(entry.heading),
    )


def _about(entry: Entry) -> Content:
    sign, style = mood_sign(entry.mood)
    parts = [
        (f"{entry.created:%Y-%m-%d %H:%M}", "$foreground 60%"),
        (entry.mood and f"{sign} {mood_label(entry.mood)}", style),
        *((f"#{tag}", "$text-secondary") for tag in entry.tags),
    ]
    return Content("  ").join(
        Content.styled(one_line(text), style) for text, style in parts if text
    )
