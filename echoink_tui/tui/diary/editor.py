"""Writing an entry. It saves itself as it is typed."""

from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input, TextArea

from echoink_tui.diary.errors import DiaryError
from echoink_tui.diary.moods import MOODS, mood_label
from echoink_tui.diary.sitting import Sitting
from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line, plain
from echoink_tui.tui.diary.desk import Desk, mood_sign
from echoink_tui.tui.diary.partner import show_partner
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.segments import PieceLine, piece
from echoink_tui.tui.styles import stylesheet

_SAVE_SECONDS = 0.8


class Editor(Vertical):
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+s", "done", N_("done"), priority=True, tooltip=N_("Back to the list")),
        Binding("alt+m", "mood", N_("mood"), priority=True, tooltip=N_("Choose the mood")),
        Binding("alt+a", "partner", N_("agent"), priority=True, tooltip=N_("Write with an agent")),
    ]

    def __init__(self, desk: Desk, sitting: Sitting) -> None:
        super().__init__()
        self._desk = desk
        self._sitting = sitting
        self._timer: Timer | None = None
        self._title = Input(placeholder=_("Title"), compact=True, select_on_focus=False)
        self._tags = Input(placeholder=_("Tags"), compact=True, select_on_focus=False)
        self._mood = PieceLine()
        self.area = TextArea(highlight_cursor_line=False, placeholder=_("How do you feel?"))
        self._fill()

    def compose(self) -> ComposeResult:
        yield Horizontal(self._mood, self._title, self._tags)
        yield self.area

    def on_mount(self) -> None:
        is_template = self._sitting.entry is None and self.area.text.startswith("#")
        self.area.move_cursor((1, 0) if is_template else self.area.document.end)

    def take_focus(self) -> None:
        self.screen.set_focus(self.area)

    async def reload(self) -> None:
        with suppress(DiaryError):  # the next save deals with an entry that is gone
            if await self._sitting.catch_up() and self.is_attached:
                self._fill()
                self.area.move_cursor(self.area.document.end)
        self._show_state()

    def on_text_area_changed(self) -> None:
        self._edit(text=self.area.text)

    def on_input_changed(self) -> None:
        self._edit(title=self._title.value, tags=self._tags.value)

    def on_input_submitted(self) -> None:
        self.take_focus()

    def action_done(self) -> None:
        self._edit(text=self.area.text, title=self._title.value, tags=self._tags.value)
        self._desk.app.attempt(self._finish)

    def action_mood(self) -> None:
        self._desk.app.attempt(self._choose_mood)

    def action_partner(self) -> None:
        self._desk.app.attempt(show_partner, self._desk)

    def _fill(self) -> None:
        page = self._sitting.page
        self._title.value, self._tags.value = one_line(page.title), one_line(page.tags)
        self.area.load_text(plain(page.text))

    def _edit(self, **changes: str) -> None:
        sitting = self._sitting
        sitting.page = replace(sitting.page, **changes)
        if not sitting.is_saved and self._timer is None:
            self._timer = self.set_timer(_SAVE_SECONDS, self._save)
        self._show_state()

    def _save(self) -> None:
        self._timer = None
        self._desk.app.attempt(self._sitting.save)

    def _show_state(self) -> None:
        sitting = self._sitting
        sign, style = mood_sign(sitting.page.mood)
        label = one_line(mood_label(sitting.page.mood)) or _("Mood")
        self._mood.show([piece(f"{sign} {label} ▾", style, self._choose_mood)])
        entry = sitting.entry
        heading = f"{entry.created:%Y-%m-%d %H:%M}" if entry else _("New entry")
        saved = _("saved, encrypted") if self._desk.service.diary.is_encrypted else _("saved")
        self.area.border_title = Content(heading)
        self.area.border_subtitle = Content(saved if entry and sitting.is_saved else "")

    async def _choose_mood(self) -> None:
        current = self._sitting.page.mood
        items = [
            Item(
                mood,
                f"{mood_sign(mood)[0]} " + (mood_label(mood) or _("No mood")),
                is_current=mood == current,
            )
            for mood in (*MOODS, "")
        ]
        picker = Picker(_("Mood"), items, typed=lambda word: Item(word, word, _("your own word")))
        if (mood := await self._desk.ask(picker)) is not None:
            self._edit(mood=mood)

    async def _finish(self) -> None:
        desk = self._desk
        await desk.service.end_sitting()
        desk.selected = self._sitting.entry.id if self._sitting.entry else desk.selected
        desk.service.changed()
