"""The text of a note on screen: Textual's editing keys, with our own rows and painting."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.document._document_navigator import DocumentNavigator
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import Location, Selection

from echoink_tui.changes.diff import diff_lines
from echoink_tui.tui.editor.document import NoteDocument, NoteLayout
from echoink_tui.tui.editor.highlight import Span, highlights
from echoink_tui.tui.editor.wrapping import shown
from echoink_tui.tui.frames.text_area import QuickTextArea
from echoink_tui.tui.styles import stylesheet

_STYLES = (
    *("heading", "mark", "code", "link", "quiet", "strong", "emphasis", "struck", "tag"),
    *("match", "target", "selection", "removed", "added", "cursor"),
)
_LIST_ITEM = re.compile(r"([\s>]*)(?:([-*+] )|(\d{1,9})([.)] ))(\[.\] )?")


@dataclass(frozen=True)
class Preview:
    """What is shown in place of the note, which itself stays as it is."""

    document: NoteDocument
    spans: dict[int, list[Span]]
    """By line."""


class NoteText(QuickTextArea, inherit_bindings=False):
    DEFAULT_CSS = stylesheet(__file__)
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"note-text--{name}" for name in _STYLES}
    BINDINGS: ClassVar[list[BindingType]] = [
        *(b for b in TextArea.BINDINGS if isinstance(b, Binding) and b.key not in ("f6", "f7")),
        Binding("ctrl+home", "jump(False)", show=False),
        Binding("ctrl+end", "jump(True)", show=False),
    ]

    def __init__(self, text: str, take_key: Callable[[str], Awaitable[bool]]) -> None:
        """`take_key` may claim a key first, for a list of completions."""
        self.preview: Preview | None = None  # first, since Textual measures the text at once
        super().__init__(highlight_cursor_line=False, max_checkpoints=1000)
        self.cursor_blink = self.match_cursor_bracket = False
        self.document = self.note = NoteDocument(text)
        self.wrapped_document = NoteLayout(self.note)
        self.navigator = DocumentNavigator(self.wrapped_document)
        self.sought: re.Pattern[str] | None = None
        self.target: Selection | None = None
        """What a writing action is about to work on."""
        self._take_key = take_key
        self._strips: LRUCache[object, Strip] = LRUCache(512)
        self._palette: dict[str, Style] = {}

    @property
    def before_cursor(self) -> str:
        row, column = self.cursor_location
        return self.note[row][max(column - 200, 0) : column]

    @property
    def selected_range(self) -> tuple[int, int]:
        start, end = map(self.note.get_index_from_location, sorted(self.selection))
        return start, end

    def take(self, text: str) -> None:
        """Become `text` by one edit, with the cursor and the view staying by their lines."""
        lines = text.split("\n")
        if not (edits := diff_lines(self.note.lines, lines)):
            return

        def moved(row: int) -> int:
            above = (e for e in reversed(edits) if e.old_end <= row)
            return row + next((e.new_end - e.old_end for e in above), 0)

        start, end = ((moved(row), column) for row, column in self.selection)
        top_line, section = self.note.line_at(round(self.scroll_y))
        # From the line before the first change, since a last line has no line feed of its own.
        first = max(edits[0].old_start - 1, 0)
        kept = max(self.note.line_count - edits[-1].old_end - 1, 0)
        last = self.note.line_count - kept - 1
        self.history.checkpoint()
        new = "\n".join(lines[first : len(lines) - kept])
        self.replace(new, (first, 0), (last, len(self.note[last])))
        self.selection = Selection(start, end)
        top = self.note.tops[min(moved(top_line), len(lines) - 1)] + section
        self.scroll_to(y=top, animate=False, immediate=True)

    def put(self, text: str, start: Location, end: Location) -> None:
        """Replace a stretch as one step of undo, and stand after it."""
        self.history.checkpoint()
        self.move_cursor(self.replace(text, start, end).end_location)
        self.scroll_cursor_visible()

    def show_preview(self, preview: Preview | None) -> None:
        self.preview = preview
        self._refresh_size()
        self.refresh()
        self.call_after_refresh(self._reveal)

    def action_jump(self, to_end: bool) -> None:
        self.move_cursor(self.note.end if to_end else (0, 0))

    def action_copy(self) -> None:
        if self.selected_text:
            self.app.copy_to_clipboard(self.selected_text.encode(errors="replace").decode())

    def action_cut(self) -> None:
        if self.selection.is_empty:
            row = self.cursor_location[0]
            self.selection = Selection((row, 0), min((row + 1, 0), self.note.end))
        self.action_copy()
        self.put("", *self.selection)

    def notify_style_update(self) -> None:
        self._strips.clear()
        self._palette.clear()
        super().notify_style_update()

    def find_matching_bracket(self, bracket: str, search_from: Location) -> None:
        """Never: in prose an open bracket would send the search through the whole note."""

    def render_line(self, y: int) -> Strip:
        note = self.preview.document if self.preview else self.note
        width, y = self.size.width, y + self.scroll_offset.y
        if y >= note.tops[-1]:
            return Strip.blank(width, self.rich_style)
        row, section = note.line_at(y)
        line, (start, end) = note[row], note.section(row, section)
        text = line[start:end] + " " * (end == len(line))
        spans = tuple(
            (max(a - start, 0), min(b - start, len(text)), style)
            for a, b, style in self._spans(note, row, start, end)
            if b > start and a < start + len(text)
        )
        if (strip := self._strips.get((text, spans, width))) is None:
            strip = self._strips[text, spans, width] = self._paint(text, spans, width)
        return strip

    def _spans(self, note: NoteDocument, row: int, start: int, end: int) -> list[Span]:
        line = note[row]
        if self.preview and row in self.preview.spans:
            return self.preview.spans[row]
        spans = highlights(line, note.blocks.at(row)).copy()
        if self.preview:
            return spans
        if self.sought:
            reach = len(self.sought.pattern)
            nearby = self.sought.finditer(line, max(start - reach, 0), end + reach)
            spans += [(*found.span(), "match") for found in nearby]
        for stretch, style in ((self.target, "target"), (self.selection, "selection")):
            if stretch and not stretch.is_empty:
                (top, left), (bottom, right) = sorted(stretch)
                if top <= row <= bottom:
                    last = right if row == bottom else len(line) + 1
                    spans.append((left * (row == top), last, style))
        if self.has_focus and row == self.cursor_location[0]:
            spans.append((self.cursor_location[1], self.cursor_location[1] + 1, "cursor"))
        return spans

    def _paint(self, text: str, spans: tuple[Span, ...], width: int) -> Strip:
        base, segments = self.rich_style, []
        for start, end in pairwise(sorted({0, len(text), *(at for s in spans for at in s[:2])})):
            styles = (self._style(name) for a, b, name in spans if a <= start < b)
            segments.append(Segment(shown(text[start:end]), sum(styles, base)))
        return Strip(segments).adjust_cell_length(width, base)

    def _style(self, name: str) -> Style:
        if name not in self._palette:
            rules = self.get_component_styles(f"note-text--{name}")
            whole = self.get_component_rich_style(f"note-text--{name}")
            self._palette[name] = rules.text_style + Style.from_color(
                whole.color if rules.has_rule("color") else None,
                whole.bgcolor if rules.has_rule("background") else None,
            )
        return self._palette[name]

    def _refresh_size(self) -> None:
        super()._refresh_size()
        if self.preview:
            self.preview.document.wrap(self.wrap_width)
            self.virtual_size = Size(0, self.preview.document.tops[-1])

    def _reveal(self) -> None:
        if self.preview and self.preview.spans:
            tops, rows = self.preview.document.tops, self.preview.spans
            top, bottom = tops[min(rows)], tops[max(rows) + 1]
            self.scroll_to_region(Region(0, top, 1, bottom - top), animate=False, force=True)
        else:
            self.scroll_cursor_visible()

    def _new_line(self) -> None:
        """Carries a list on; on an empty item it ends the list."""
        row, column = min(self.selection)
        item = _LIST_ITEM.match(self.note[row], 0, column)
        if not item or self.note.blocks.at(row) == "code":
            self.put("\n", *self.selection)
        elif item.end() == len(self.note[row]) and self.selection.is_empty:
            self.put("", (row, 0), (row, column))
        else:
            indent, bullet, number, dot, box = item.groups()
            mark = bullet or f"{int(number) + 1}{dot}"
            self.put(f"\n{indent}{mark}{'[ ] ' if box else ''}", *self.selection)

    async def _on_key(self, event: events.Key) -> None:
        if self.preview:
            event.prevent_default()
        elif not event.is_printable and await self._act_on(event.key):
            event.stop()
            event.prevent_default()

    async def _act_on(self, key: str) -> bool:
        if await self._take_key(key):
            return True
        if key == "enter":
            self._new_line()
        elif key == "tab":
            self._indent()
        elif key == "shift+tab":
            self._replace_in_lines(r"(?m)^(?:\t| {1,4})", "")
        elif bindings := self._bindings.key_to_bindings.get(key):
            # Left to bubble up to the app, a Backspace would act after the keys that follow it.
            return await self.app.run_action(bindings[0].action, self)
        else:
            return False
        return True

    def _indent(self) -> None:
        if self.selection.is_empty and not _LIST_ITEM.match(self.note[self.cursor_location[0]]):
            self.put("\t", *self.selection)
        else:
            self._replace_in_lines(r"(?m)^(?=.)", "\t")

    def _replace_in_lines(self, pattern: str, replacement: str) -> None:
        """Changes the starts of the selected lines, and keeps the selection on its text."""
        (top, _left), (bottom, right) = sorted(self.selection)
        bottom -= bottom > top and not right
        from_the_ends = [(row, len(self.note[row]) - column) for row, column in self.selection]
        old = "\n".join(self.note.lines[top : bottom + 1])
        if (new := re.sub(pattern, replacement, old)) != old:
            self.put(new, (top, 0), (bottom, len(self.note[bottom])))
            ends = ((row, max(len(self.note[row]) - rest, 0)) for row, rest in from_the_ends)
            self.selection = Selection(*ends)

    async def _on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        if event.text and not self.preview:
            self.put(event.text.replace("\r\n", "\n").replace("\r", "\n"), *self.selection)

    async def _on_mouse_down(self, event: events.MouseDown) -> None:
        if self.preview:
            event.prevent_default()
