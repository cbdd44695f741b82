"""The transcript: every turn of a conversation in one view that paints only what is visible."""

import asyncio
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message

from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import plain
from echoink_tui.protocol.turn import Turn
from echoink_tui.tui.frames.screen import paint_now
from echoink_tui.tui.markdown.document import Block, Position, Section
from echoink_tui.tui.markdown.lines import Line, Link, Span
from echoink_tui.tui.markdown.links import LinkedView
from echoink_tui.tui.markdown.text import MarkdownText
from echoink_tui.tui.transcript import parts
from echoink_tui.tui.transcript.style import TranscriptStyle
from echoink_tui.tui.transcript.turn import TIMELINE, TurnSection

# Seconds between frames of a stream. Each frame can keep a key waiting, so typing slows them.
_FRAME, _FRAME_WHILE_TYPING, _TYPING_LASTS = 1 / 12, 1 / 6, 1.0
_CLOCK_TICK = 1.0


class TranscriptView(LinkedView):
    """Its document is a heading section, a section a turn, and a closing blank line."""

    # Someone who opens a fold or selects some text goes on typing in the composer.
    FOCUS_ON_CLICK = False
    HELP = N_(
        "The conversation. Left and Right move between links and folds, and Enter opens one. "
        "Drag to select text, and press Ctrl+C to copy it. Tab goes back to the composer."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left_square_bracket", "step_turn(-1)", N_("Previous turn"), show=False),
        Binding("right_square_bracket", "step_turn(1)", N_("Next turn"), show=False),
        Binding("t", "toggle_steps", N_("steps"), tooltip=N_("Show or hide the turn's steps")),
        Binding("y", "copy", N_("copy"), tooltip=N_("Copy the selection or the answer")),
        Binding("r", "review", N_("review"), tooltip=N_("Review the turn's changes")),
    ]

    class NeedsEarlier(Message):
        """The top is in sight. Sent once, until `prepend` or `show` answers it."""

    @dataclass
    class LinkOpened(Message):
        target: str
        turn_id: str
        """Empty for a link in the welcome text."""
        kind: str = "path"
        """`wiki`, `path`, `url` or `tag`."""

    @dataclass
    class ReviewRequested(Message):
        turn_id: str

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.follows = self.at_end = True
        self.turns_added: Signal[[]] = Signal()
        """By `show` or `prepend`."""
        self._style = TranscriptStyle()
        self._turns: dict[str, TurnSection] = {}
        self._welcome = ""
        self._has_earlier = self._asked_for_earlier = False
        self._next_frame: asyncio.TimerHandle | None = None
        self._timed_frame = partial(self._frame)  # Textual inspects a bound method at each call.
        self._next_frame_at = self._drawn_at = self._typed_at = 0.0
        self._arrange()

    def show(self, turns: Sequence[Turn], has_earlier: bool = False) -> None:
        """Replace every turn, and go to the end."""
        self._turns = {turn.id: TurnSection(turn, self._style) for turn in turns}
        self._has_earlier, self._asked_for_earlier = has_earlier, False
        self.cursor = self.found = None
        self._arrange()
        self.go_to_end()
        self.turns_added()

    def prepend(self, turns: Sequence[Turn], has_earlier: bool) -> None:
        """Add earlier turns without moving what is on the screen."""
        earlier = {t.id: TurnSection(t, self._style) for t in turns if t.id not in self._turns}
        self._turns = earlier | self._turns
        self._has_earlier, self._asked_for_earlier = has_earlier, False
        top, heading_rows = self.top, sum(position.section == 0 for position, _line in self.rows)
        top = top if top.section else Position(1)
        self.cursor = self.found = None
        if self.is_attached and self.text_selection:
            self.screen.clear_selection()
        self._arrange()
        self.go_to(top._replace(section=top.section + len(earlier)), heading_rows)
        self.turns_added()

    @property
    def turns(self) -> list[Turn]:
        return [section.turn for section in self._turns.values()]

    def correct(
        self, chips: Mapping[str, Sequence[parts.FileChip]], decided: Container[str]
    ) -> None:
        """What became of turns after their end. One without `chips` shows its own files."""
        for turn_id, section in self._turns.items():
            now = chips.get(turn_id, ()), turn_id in decided
            if now != (section.corrected_files, section.is_decided):
                section.corrected_files, section.is_decided = now
                section.changed()
                self._draw_within(0)

    @property
    def turns_in_use(self) -> int:
        """How many of the last turns it needs: all, while the user reads back or selects."""
        if not self.at_end or self.visible_cursor or (self.is_attached and self.text_selection):
            return len(self._turns)
        return len({position.section for position, _line in self.rows}) + 1

    def drop_earlier(self, turns: Sequence[Turn]) -> None:
        """Forget the first turns, which `NeedsEarlier` asks for again."""
        for turn in turns:
            self._turns.pop(turn.id, None)
        self.document.forget_layout()
        self._has_earlier, self._asked_for_earlier = True, False
        self.cursor = self.found = None
        self._arrange()
        self.go_to_end()

    def update_turn(self, turn: Turn) -> None:
        """Take a turn's new state. It is drawn with the next frame."""
        section = self._turns.get(turn.id)
        if section is None:
            self._turns[turn.id] = TurnSection(turn, self._style)
            self._arrange()
            self._draw_within(0)
            return
        is_first_text = bool(turn.answer) and not section.turn.answer
        section.turn = turn
        section.changed()
        if turn.end or (is_first_text and not turn.steps):
            self._draw_within(0)
        else:
            now = monotonic()
            frame = _FRAME_WHILE_TYPING if now - self._typed_at < _TYPING_LASTS else _FRAME
            self._draw_within(self._drawn_at + frame - now)

    def show_welcome(self, markdown: str) -> None:
        """What to show while there is no turn."""
        self._welcome = markdown
        self._arrange()
        self.redraw()

    def configure(self, style: TranscriptStyle) -> None:
        self._style, self.inset = style, 1 if style.compact else 2
        self.follows = style.auto_scroll
        self.at_end &= style.auto_scroll
        for section in self._turns.values():
            section.restyle(style)
        self.repaint()

    def user_is_typing(self) -> None:
        self._typed_at = monotonic()

    def scroll_to_turn(self, turn_id: str) -> None:
        if section := self._turns.get(turn_id):
            index = self.document.sections.index(section)
            self.cursor, self.found = None, (Position(index, 1), Position(index, 1))
            self.go_to(Position(index))

    @property
    def current_turn(self) -> Turn | None:
        """The turn under the keyboard's cursor, or else the last."""
        section = self._current_section()
        return section.turn if section else None

    def _current_section(self) -> TurnSection | None:
        marked = self.visible_cursor or self.found
        if marked and any(position.section == marked[0].section for position, _line in self.rows):
            section = self.document.sections[marked[0].section]
            if isinstance(section, TurnSection):
                return section
        return next(reversed(self._turns.values()), None)

    def action_step_turn(self, direction: int) -> None:
        if current := self.current_turn:
            ids = list(self._turns)
            # The first step back goes to the start of the turn that the user is in.
            index = ids.index(current.id) + (direction if self.found or self.cursor else 0)
            if index < len(ids):
                self.scroll_to_turn(ids[max(index, 0)])
            else:
                self.cursor = self.found = None
                self.go_to_end()

    def action_toggle_steps(self) -> None:
        if section := self._current_section():
            section.toggle(TIMELINE)
            self.redraw()

    def action_copy(self) -> None:
        turn = self.current_turn
        if text := self.screen.get_selected_text() or (plain(turn.answer) if turn else ""):
            self.app.copy_to_clipboard(text)
            self.notify(_("Copied."), markup=False, timeout=2)

    def action_review(self) -> None:
        if turn := self.current_turn:
            self.post_message(self.ReviewRequested(turn.id))

    def follow(self, position: Position, link: Link) -> None:
        section = self.document.sections[position.section]
        turn_id = section.turn.id if isinstance(section, TurnSection) else ""
        if link.kind != "action":
            self.post_message(self.LinkOpened(link.target, turn_id, link.kind))
        elif link == parts.REVIEW:
            self.post_message(self.ReviewRequested(turn_id))
        elif isinstance(section, TurnSection):
            section.toggle(link.target)
            # What opens must grow downwards from the line that was chosen.
            self.go_to(self.top)

    def redrawn(self) -> None:
        self._drawn_at = monotonic()
        if self._has_earlier and not self._asked_for_earlier and self.top.section == 0:
            self._asked_for_earlier = True
            self.post_message(self.NeedsEarlier())
        last = next(reversed(self._turns.values()), None)
        if last and last.turn.end is None:
            self._draw_within(_CLOCK_TICK)

    def on_show(self) -> None:
        self._frame()

    def on_unmount(self) -> None:
        if self._next_frame:
            self._next_frame.cancel()

    def _arrange(self) -> None:
        heading: Sequence[Block] = ()
        if not self._turns:
            heading = MarkdownText(self._welcome).blocks
        elif self._has_earlier:
            heading = [Block(lambda _width: [Line([Span(_("Loading earlier turns…"), "muted")])])]
        closing = [] if self._style.compact else [Block(parts.blank)]
        self.document.sections = [Section(heading), *self._turns.values(), Section(closing)]

    def _draw_within(self, seconds: float) -> None:
        # The loop's own timer costs a fraction of Textual's, which starts a task each time.
        due = monotonic() + seconds
        if self._next_frame:
            if self._next_frame_at <= due + 0.001:
                return
            self._next_frame.cancel()
        self._next_frame_at = due
        self._next_frame = asyncio.get_running_loop().call_later(
            max(seconds, 0), self.call_next, self._timed_frame
        )

    def _frame(self) -> None:
        if self._next_frame:
            self._next_frame.cancel()
            self._next_frame = None
        last = next(reversed(self._turns.values()), None)
        if last and last.turn.end is None:
            last.changed()
        self.redraw()
        if self.rows and self.is_attached:
            paint_now(self)
