"""The bar under the note where a writing action is chosen, waited for, refined and accepted."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar, get_args

import anyio
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Static

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import plain
from echoink_tui.tui.access import app_of
from echoink_tui.tui.editor.candidate import flags_of, preview_of
from echoink_tui.tui.editor.document import selection_in
from echoink_tui.tui.editor.text import NoteText
from echoink_tui.tui.settings.keeping import keep_setting
from echoink_tui.tui.shell.segments import Piece, PieceLine, key_piece, piece
from echoink_tui.writing.settings import Mode, WritingSettings
from echoink_tui.writing.task import Candidate, Kind, Task, stretch_for, task_at
from echoink_tui.writing.writer import Subject, Writer

_ACTIONS: dict[Kind, str] = {
    "rewrite": N_("Rewrite"),
    "expand": N_("Expand"),
    "continue": N_("Continue"),
    "translate": N_("Translate"),
}
_MODES: dict[Mode, str] = {"fast": N_("Fast"), "quality": N_("Quality"), "strict": N_("Strict")}


class AssistBar(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,down", "choose(1)", N_("action")),
        Binding("shift+tab,up", "choose(-1)", show=False),
        Binding("ctrl+t", "next_mode", N_("mode")),
    ]

    class Answered(Message):
        """The model has finished, and may have read the note anew."""

    def __init__(
        self, area: NoteText, writer: Writer, subject: Callable[[Callable[[str], object]], Subject]
    ) -> None:
        super().__init__()
        self.display = False
        self.candidate: Candidate | None = None
        self._area = area
        self._writer = writer
        self._subject = subject
        self._input = Input(select_on_focus=False)
        self._input.cursor_blink = False
        self._remark = Static(classes="remark")
        self._choices = PieceLine()
        self._chosen: Kind = "rewrite"
        self._waiting: tuple[Task, anyio.CancelScope] | None = None

    def compose(self) -> ComposeResult:
        yield from (self._remark, self._input, self._choices)

    def open(self) -> None:
        self.display = True
        self._show()
        self.screen.set_focus(self._input, scroll_visible=False)
        if not self.candidate:
            self.call_after_refresh(self._area.scroll_cursor_visible)

    def close(self) -> None:
        """Drops the candidate, or the wait for it."""
        self._stop()
        self.candidate, self.display, self._input.value = None, False, ""
        self._remark.display, self._area.target = False, None
        self._area.show_preview(None)
        if self.has_focus_within or self.screen.focused is None:
            self.screen.set_focus(self._area, scroll_visible=False)

    def start(self, kind: Kind, instruction: str = "") -> None:
        task = task_at(kind, self._area.text, *self._area.selected_range, instruction)
        self.candidate = None
        self._area.target = selection_in(task.note, task.start, task.end)
        self._area.show_preview(None)
        self._run(task, "")

    def note_changed(self) -> None:
        task = self._waiting[0] if self._waiting else self.candidate and self.candidate.task
        if task and task.note != self._area.text:
            self.close()
            app_of(self).tell(_("The note changed meanwhile, so the suggestion was dropped."))

    def show_target(self) -> None:
        if self.display and not (self._waiting or self.candidate):
            text = self._area.text
            stretch = stretch_for(self._kind, text, *self._area.selected_range)
            self._area.target = selection_in(text, *stretch)
            self._area.refresh()

    def on_unmount(self) -> None:
        self._stop()

    def on_input_changed(self) -> None:
        self._show()

    def on_input_submitted(self) -> None:
        app_of(self).attempt(self._submit)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "choose" or not (self.candidate or self._waiting)

    def action_choose(self, step: int) -> None:
        kinds = list(_ACTIONS)
        self._chosen = kinds[(kinds.index(self._chosen) + step) % len(kinds)]
        self._show()

    def action_next_mode(self) -> None:
        modes = get_args(Mode)
        app_of(self).attempt(self.set_mode, modes[(modes.index(self._mode) + 1) % len(modes)])

    async def set_mode(self, mode: Mode) -> None:
        await keep_setting(app_of(self), WritingSettings, "mode", mode)
        self._show()

    @property
    def _mode(self) -> Mode:
        return self._writer.settings.mode

    @property
    def _kind(self) -> Kind:
        return "instruct" if self._input.value.strip() else self._chosen

    def _submit(self) -> None:
        typed, candidate = self._input.value.strip(), self.candidate
        if self._waiting:
            return
        if candidate and typed:
            wishes = (*candidate.task.refinements, typed)
            self._run(replace(candidate.task, refinements=wishes), candidate.text)
        elif candidate:
            self._accept(candidate)
        else:
            self.start(self._kind, typed)

    def _accept(self, candidate: Candidate) -> None:
        self.note_changed()
        if self.candidate:
            self.close()
            task = candidate.task
            self._area.put(candidate.text, *selection_in(task.note, task.start, task.end))

    def _run(self, task: Task, earlier: str) -> None:
        self._stop()
        self._waiting = task, anyio.CancelScope()
        self._say(Content.styled(_("Starting…"), "$text-muted"))
        self.open()
        app_of(self).attempt(self._wait, *self._waiting, earlier, self._input.value)

    async def _wait(self, task: Task, scope: anyio.CancelScope, earlier: str, typed: str) -> None:
        subject = self._subject(lambda step: self._say(Content.styled(step, "$text-muted")))
        with scope:
            try:
                candidate = await self._writer.write(subject, task, earlier)
                await anyio.lowlevel.checkpoint()
            except EchoInkError as error:
                if not scope.cancel_called:
                    self._say(Content.styled(plain(str(error)), "$text-error"))
            else:
                self._waiting, self.candidate = None, candidate
                self._input.value = self._input.value.removeprefix(typed)
                self._present(candidate)
            finally:
                if not scope.cancel_called:
                    self._waiting = None
                    self._show()
                    self.post_message(self.Answered())

    def _present(self, candidate: Candidate) -> None:
        self.note_changed()
        if not self.candidate:
            return
        if candidate.text == candidate.task.original:
            self._say(Content.styled(_("The model changed nothing."), "$text-muted"))
        else:
            self._say(flags_of(candidate) if self._mode == "strict" else Content())
        self._area.show_preview(preview_of(self._area.note, candidate))
        if self._area.has_focus:
            self.open()

    def _stop(self) -> None:
        if self._waiting:
            self._waiting[1].cancel()
            self._waiting = None

    def _say(self, remark: Content) -> None:
        self._remark.update(remark)
        self._remark.display = bool(remark)
        if not self.candidate:  # the bar may have grown over the cursor's line
            self.call_after_refresh(self._area.scroll_cursor_visible)

    def _show(self) -> None:
        typed = self._input.value.strip()
        cancel = key_piece("esc", _("cancel"), self.close)
        if self._waiting:
            placeholder, pieces = "", [cancel]
        elif self.candidate:
            placeholder = _("Type a further instruction to refine it")
            pieces = [key_piece("⏎", _("refine") if typed else _("accept"), self._submit), cancel]
        else:
            placeholder = _("Type an instruction, or choose with Tab")
            ask = [key_piece("⏎", _("send the instruction"), self._submit), cancel]
            pieces = ask if typed else [*map(self._action_piece, _ACTIONS)]
        mode = piece(f" ◆ {_(_MODES[self._mode])}", "$text-accent", self.action_next_mode)
        self._input.placeholder = placeholder
        self._choices.show([*pieces, mode])
        self.refresh_bindings()
        self.show_target()

    def _action_piece(self, kind: Kind) -> Piece:
        is_chosen = kind == self._chosen
        style = "bold $text on $primary 28%" if is_chosen else "$text-muted"
        label = f"{'▸' if is_chosen else ' '}{_(_ACTIONS[kind])} "
        return piece(label, style, partial(self.start, kind))
