"""The reader's widget: one note, with its keys."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widget import Widget

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.tui.access import app_of
from echoink_tui.tui.browse.intents import SearchNotes
from echoink_tui.tui.editor.intents import EditNote, RenameNote
from echoink_tui.tui.intents import Attach, OpenNote
from echoink_tui.tui.markdown.reader import MarkdownView
from echoink_tui.tui.reader import outside
from echoink_tui.tui.reader.page import Page
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.vault.links import split_target
from echoink_tui.vault.names import folder_of, is_note, name_of
from echoink_tui.vault.prose import strip_markup

if TYPE_CHECKING:
    from echoink_tui.tui.reader.reading import Reading

_MOST_BACKLINKS = 1000


class ReaderPane(Container):
    DEFAULT_CSS = "ReaderPane > MarkdownView { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("backspace,alt+left", "back", N_("back"), key_display="⌫"),
        Binding("f,alt+right", "forward", N_("forward")),
        Binding("e", "edit", N_("edit")),
        Binding("r", "rename", N_("rename or move"), show=False),
        Binding("o", "outline", N_("outline")),
        Binding("b", "backlinks", N_("backlinks")),
        Binding("a", "attach", N_("attach")),
        Binding("c", "copy_link", N_("copy link"), show=False),
        Binding("x", "external_editor", N_("open in $EDITOR"), show=False),
        Binding("O", "obsidian", N_("open in Obsidian"), show=False),
    ]

    def __init__(self, reading: "Reading", page: Page) -> None:
        super().__init__()
        self.page = page
        self.view = MarkdownView(
            embed=lambda target: self.page.embeds.get(target.strip()),
            is_broken=lambda target: self.page.destinations.get(target.strip(), "") is None,
        )
        self._reading = reading

    def compose(self) -> Iterable[Widget]:
        yield self.view

    def on_unmount(self) -> None:
        self._reading.pane_closed(self)

    def show(self, page: Page, *, keep_position: bool = False) -> None:
        self.page = page
        self.view.show(
            page.body,
            first_line=page.note.body_line,
            header=page.header,
            properties=page.properties,
            footer=page.footer,
            keep_position=keep_position,
        )
        count = len({link.path for link in page.backlinks})
        linked = ngettext("{count:,} backlink", "{count:,} backlinks", count).format(count=count)
        app_of(self).side.set_title(page.path, linked if count else "")
        self.refresh_bindings()

    def go_to(self, line: int, anchor: str = "") -> None:
        lines = self.page.note.lines_of(anchor) if anchor else None
        if line := lines.start if lines else line:
            self.view.scroll_to_line(line)
        elif anchor and is_note(self.page.path) and not self.view.scroll_to_heading(anchor):
            app_of(self).tell(_("This note has no {anchor}.").format(anchor=f"#{anchor}"))

    def selection(self) -> Attach | None:
        selected = self.view.text_selection and self.view.get_selection(self.view.text_selection)
        if not selected or not selected[0].strip():
            return None
        return Attach(self.page.path, selected[0], *self.view.selected_lines)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        possible = {
            "back": self._reading.behind,
            "forward": self._reading.ahead,
            "edit": is_note(self.page.path),
        }
        return bool(possible.get(action, True))

    def on_markdown_view_link_followed(self, event: MarkdownView.LinkFollowed) -> None:
        app, target = app_of(self), event.link.target.strip()
        if event.link.kind == "tag":
            app.request(SearchNotes(f"tag:{target} "))
        elif path := self.page.destinations.get(target):
            anchor = split_target(target)[1]
            app.attempt(self._reading.open_link, self.page.path, event.line, path, anchor)
        else:
            app.attempt(self._reading.follow, target, self.page.path)

    def action_back(self) -> None:
        app_of(self).attempt(self._reading.step, back=True)

    def action_forward(self) -> None:
        app_of(self).attempt(self._reading.step, back=False)

    def action_edit(self) -> None:
        app_of(self).request(EditNote(self.page.path, self.view.top_line))

    def action_rename(self) -> None:
        app_of(self).request(RenameNote(self.page.path))

    def action_outline(self) -> None:
        headings, top = self.page.note.headings, self.view.top_line
        current = next((heading for heading in reversed(headings) if heading.line <= top), None)
        items = [
            Item(
                OpenNote(self.page.path, heading.line),
                "· " * (heading.level - 1) + strip_markup(heading.text),
                is_current=heading is current,
            )
            for heading in headings
        ]
        self._offer(_("Outline"), items, _("This note has no headings."))

    def action_backlinks(self) -> None:
        items = [
            Item(
                OpenNote(link.path, link.line),
                name_of(link.path),
                folder_of(link.path),
                _("line {line}").format(line=link.line),
            )
            for link in self.page.backlinks[:_MOST_BACKLINKS]
        ]
        self._offer(_("Linked from"), items, _("No other note links here."))

    def action_attach(self) -> None:
        app_of(self).request(self.selection() or Attach(self.page.path))

    def action_copy_link(self) -> None:
        app, path = app_of(self), self.page.path
        app.attempt(outside.choose_link, app, path, self.page.note.title(path))

    def action_external_editor(self) -> None:
        app_of(self).attempt(
            outside.open_in_editor, app_of(self), self.page.path, self.view.top_line
        )

    def action_obsidian(self) -> None:
        app_of(self).attempt(outside.open_in_obsidian, app_of(self), self.page.path)

    def _offer(self, heading: str, items: list[Item[OpenNote]], when_empty: str) -> None:
        app = app_of(self)

        async def choose() -> None:
            if chosen := await app.ask(Picker(heading, items)):
                app.request(chosen)

        if items:
            app.attempt(choose)
        else:
            app.tell(when_empty)
