"""The list of a review's files, or of a note's versions. It paints only the rows in view."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from echoink_tui.changes.labels import LETTERS, moment, name_of, state_of
from echoink_tui.changes.review import Row
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line

_COLOURS = {
    "added": "$text-success",
    "modified": "$text-warning",
    "deleted": "$text-error",
    "renamed": "$text-accent",
}


class FileList(ScrollView, can_focus=False):
    DEFAULT_CSS = "FileList { max-height: 25%; overflow: hidden auto; }"

    class Clicked(Message):
        def __init__(self, index: int) -> None:
            super().__init__()
            self.index = index

    def __init__(self) -> None:
        super().__init__()
        self._rows: Sequence[Row] = ()
        self._lines: list[int | None] = []
        """The row on each line; None for the heading above what changed meanwhile."""
        self._current = 0
        self._as_versions = False

    def show(self, rows: Sequence[Row], current: int, as_versions: bool) -> None:
        if rows is not self._rows:
            self._rows, self._as_versions, self._lines = rows, as_versions, [*range(len(rows))]
            own = sum(row.change.is_own for row in rows)
            if own < len(rows) and not as_versions:
                self._lines.insert(own, None)
            self.styles.height = len(self._lines)
            self.virtual_size = Size(1, len(self._lines))
        self._current = current
        self.on_resize()
        self.refresh()

    def on_resize(self) -> None:
        if self._rows and self.size.height:
            line = self._lines.index(self._current)
            self.scroll_to_region(Region(0, line, 1, 1), animate=False, immediate=True, force=True)

    def on_click(self, event: events.Click) -> None:
        line = event.y + self.scroll_offset.y
        if line < len(self._lines) and (index := self._lines[line]) is not None:
            self.post_message(self.Clicked(index))

    def render_line(self, y: int) -> Strip:
        line, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if line >= len(self._lines):
            return Strip.blank(width, self.rich_style)
        index = self._lines[line]
        if index is None:
            content = Content.styled(f"  {_('Changed meanwhile')}", "italic $text-muted")
        else:
            content = self._describe(self._rows[index], index == self._current, width)
        content = content.truncate(width, ellipsis=True)
        return Visual.to_strips(self, content, width, 1, self.visual_style, pad=True)[0]

    def _describe(self, row: Row, is_current: bool, width: int) -> Content:
        change, state = row.change, state_of(row.change)
        aside = Content.assemble(
            (f" {state}" if state else "", "italic $text-muted"),
            (f" +{change.added}" if change.added else "", "$text-success"),
            (f" −{change.removed}" if change.removed else "", "$text-error"),
            " ",
        )
        room = max(width - aside.cell_length - 4, 8)
        name = Content(_version_name(row) if self._as_versions else _fitted(name_of(change), room))
        letter = LETTERS[change.status] if row.record or row.parts else " "
        content = Content.assemble(
            ("▸ " if is_current else "  ", "$text-primary"),
            (f"{letter} ", _COLOURS[change.status]),
            name.truncate(room, ellipsis=True, pad=True),
            aside,
        )
        return content.stylize_before("bold on $primary 20%") if is_current else content


def _version_name(row: Row) -> str:
    if row.record is None:
        return _("Before the first recorded change")
    title = row.record.title if row.change.is_own else _("Changed meanwhile")
    return f"{moment(row.record.at)}  {one_line(title)}"


def _fitted(path: str, room: int) -> str:
    """Folders give way before the file's name does."""
    parts, shown = path.split("/"), path
    while Content(shown).cell_length > room and len(parts) > 1 and parts[1]:
        parts.pop(0)
        shown = "/".join(["…", *parts])
    return shown
