"""One note in the editor. It wires the text and its bars to the file."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.timer import Timer

from echoink_tui.i18n import N_, _
from echoink_tui.tui.access import Subscriptions
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.editor.assist import AssistBar
from echoink_tui.tui.editor.completions import NoteCompletions
from echoink_tui.tui.editor.find import FindBar
from echoink_tui.tui.editor.insight import UnderstandingPanel
from echoink_tui.tui.editor.pending import keys_handled
from echoink_tui.tui.editor.questions import Conflict, save_before_leaving
from echoink_tui.tui.editor.text import NoteText
from echoink_tui.tui.home.offers import RefreshHome
from echoink_tui.tui.intents import NoteShown, OpenNote
from echoink_tui.tui.shell.segments import PieceLine, key_piece, piece
from echoink_tui.tui.styles import stylesheet
from echoink_tui.vault.names import lineage
from echoink_tui.workspace.editing import Editing
from echoink_tui.workspace.notes import Notes
from echoink_tui.writing.session import EditSession
from echoink_tui.writing.writer import Subject

_DRAFT_SECONDS = 0.4


class EditorPane(Vertical):
    DEFAULT_CSS = stylesheet(__file__)
    HELP = N_(
        "Type [[ to link a note and # to add a tag. Ctrl+Z undoes, Ctrl+Y redoes. Unsaved text is "
        "kept even if the app closes, and changes made by other programs are merged in."
    )
    # These move the focus, so they act at once: later keys must not land in the note.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", N_("close"), priority=True),
        Binding("ctrl+f", "find", N_("find"), priority=True),
    ]

    def __init__(self, app: EchoInkApp, session: EditSession, text: str, line: int) -> None:
        super().__init__(classes="editor")
        editing = app.workspace.part(Editing)
        self.session = session
        self.vault, self.writer = editing.vault, editing.writer
        self.area: NoteText = NoteText(text, lambda key: self._completions.take_key(key))
        self.find = FindBar(self.area)
        self.assist = AssistBar(self.area, self.writer, self._subject)
        self.understanding = UnderstandingPanel(self.area, self.writer, self._subject)
        self._echoink = app
        self._completions = NoteCompletions(editing.vault, session, self.area)
        self._conflict = PieceLine(
            piece(_("⚠ Changed on disk in lines that you changed.") + "  ", "$text-warning"),
            key_piece(app.keys.label_for("editor.save"), _("choose"), self.save),
        )
        self._conflict.display = False
        self._line = line
        self._subscriptions = Subscriptions()
        self._draft_timer: Timer | None = None
        self._state = ""
        self._is_discarded = False

    @property
    def is_unsaved(self) -> bool:
        return self.session.is_unsaved(self.area.text)

    def compose(self) -> ComposeResult:
        yield from (self._conflict, self.area, self._completions)
        yield from (self.understanding, self.find, self.assist)

    def on_mount(self) -> None:
        app = self._echoink
        self._subscriptions.append(app.workspace.part(Notes).changed.listen(self._vault_changed))
        self.go_to(self._line)
        app.request(NoteShown(self.session.path))
        app.attempt(self._follow_disk)
        if self.writer.settings.warm:
            self._warm_up()

    def on_unmount(self) -> None:
        self._subscriptions.end()
        if not self._is_discarded:
            self.session.keep_draft(self.area.text)
        self._echoink.request(RefreshHome())
        if self._echoink.side.content is None:
            self._echoink.request(NoteShown(None))

    def go_to(self, line: int) -> None:
        """Without a line, to the first one after the properties."""
        row = line - 1 if line else self.area.note.blocks.first_of_body()
        self.area.move_cursor((row, 0))
        self.call_after_refresh(self.area.scroll_cursor_visible, center=True)

    async def follow_rename(self, path: str) -> None:
        """The cursor, the steps of undo and whatever was typed meanwhile all stay."""
        self.session.follow_rename(path)
        self._state = ""
        self._echoink.request(NoteShown(path))
        await self._follow_disk()

    def take_focus(self) -> None:
        if self.assist.candidate:
            self.assist.open()
        else:
            self.screen.set_focus(self.area, scroll_visible=False)

    def open_assist(self) -> None:
        self._completions.dismiss()
        self.assist.open()
        self._warm_up()

    def action_find(self) -> None:
        self._completions.dismiss()
        self.find.open()

    def action_back(self) -> None:
        """Closes one thing at a time, and last the editor."""
        if self._completions.display:
            self._completions.dismiss()
        elif self.assist.display and not self.find.has_focus_within:
            self.assist.close()
        elif self.find.display:
            self.find.close()
        elif self.understanding.has_focus_within:
            self.understanding.close()
        else:
            self._echoink.attempt(self.leave)

    async def save(self) -> bool:
        await keys_handled(self.area)
        while not await self.session.save(self.area):
            self._show_state()
            on_disk, mine = await self.session.conflicting(self.area.text)
            side = await self._echoink.ask(Conflict(self.session.path, on_disk, mine))
            if side is None:
                return False
            await self.session.follow_disk(self.area, side)
        self._show_state()
        return True

    async def leave(self) -> None:
        """To the reader, after asking what becomes of unsaved text."""
        app, session = self._echoink, self.session
        await keys_handled(self.area)
        if self.is_unsaved:
            wants_saving = await app.ask(save_before_leaving(session.path))
            if wants_saving is None or (wants_saving and not await self.save()):
                return
            if not wants_saving:
                self._is_discarded = True
                session.discard_draft()
        if session.seen is None:
            await app.side.action_close()
        else:
            top_line, _section = self.area.note.line_at(self.area.scroll_offset.y)
            app.request(OpenNote(session.path, top_line + 1 if top_line else 0))

    def on_text_area_changed(self) -> None:
        self._is_discarded = False
        self.assist.note_changed()
        if self.area.has_focus:
            self._completions.text_changed()
        if self._draft_timer is None:
            megabytes = len(self.session.seen or b"") / 1e6
            self._draft_timer = self.set_timer(_DRAFT_SECONDS * max(megabytes, 1), self._keep_draft)
            self._show_state()

    def on_text_area_selection_changed(self) -> None:
        self.assist.show_target()
        if self._completions.display:
            self._completions.text_changed()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.area and self.assist.candidate:
            self.assist.open()

    def on_assist_bar_answered(self) -> None:
        self._echoink.attempt(self.understanding.update)

    def _keep_draft(self) -> None:
        self._draft_timer = None
        if not self._is_discarded:
            self.session.keep_draft(self.area.text)
        self._show_state()
        self._echoink.attempt(self.understanding.update)

    def _vault_changed(self, paths: frozenset[str] | None) -> None:
        if paths is None or not paths.isdisjoint(lineage(self.session.path)):
            self._echoink.attempt(self._follow_disk)

    async def _follow_disk(self) -> None:
        await self.session.follow_disk(self.area)
        self._show_state()

    def _show_state(self) -> None:
        if self.session.seen is None:
            state = _("● Gone from the disk; saving brings it back")
        else:
            state = _("● Unsaved") if self.is_unsaved else _("Saved")
        self._conflict.display = self.session.in_conflict
        if state != self._state and self._echoink.side.content is self:
            self._state = state
            self._echoink.side.set_title(title_for(self.session.path), state)
            self._echoink.request(RefreshHome())

    def _subject(self, progress: Callable[[str], object]) -> Subject:
        agent = usual_agent(self._echoink)
        return Subject(self.session.path, self.session.saved_text, agent, progress)

    def _warm_up(self) -> None:
        app = self._echoink
        app.attempt(self.writer.model.warm_up, usual_agent(app), self.session.path)


def title_for(path: str) -> str:
    return _("Edit · {path}").format(path=path)


def usual_agent(app: EchoInkApp) -> str:
    chat = app.chats.current
    setup = chat.conversation.setup if chat else app.workspace.conversations.default_setup()
    return setup.agent
