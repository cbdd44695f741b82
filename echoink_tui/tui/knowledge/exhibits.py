"""Draws the claims of one file, each beside the passage that it stands on."""

from collections.abc import Iterator
from itertools import zip_longest

from textual.content import Content
from textual.widget import Widget

from echoink_tui.i18n import N_, _
from echoink_tui.knowledge.exhibits import Exhibit, FileUnderReview
from echoink_tui.plaintext import one_line, plain
from echoink_tui.tui.knowledge.passages import ALIKE, FOUND, highlighted
from echoink_tui.tui.shell.arranging import RULE

_MARKS = {
    "verified": ("✓", "$text-success", N_("verified")),
    "slight": ("✓", "$text-muted", N_("real, but too slight to be evidence")),
    "not_found": ("✗", "$text-error", N_("not in the source")),
    "no_source": ("✗", "$text-error", N_("the source cannot be read")),
    "image": ("?", "$text-warning", N_("from an image; check it yourself")),
    "linked": ("?", "$text-warning", N_("a link, but no quote")),
    "uncited": ("!", "$text-warning", N_("no citation")),
}
_SHOWN_BY_THEIR_QUOTE = ("not_found", "no_source")
_TWO_COLUMNS_FROM = 56


class Exhibits(Widget):
    DEFAULT_CSS = "Exhibits { height: auto; padding: 0 1; text-wrap: nowrap; }"

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[range] = []
        """The lines that each exhibit takes."""
        self._file: FileUnderReview | None = None
        self._cursor = 0
        self._drawn: tuple[int, Content] | None = None

    def show(self, file: FileUnderReview, cursor: int) -> None:
        self._file, self._cursor, self._drawn = file, cursor, None
        self.refresh(layout=True)

    def get_content_height(self, _container: object, _viewport: object, width: int) -> int:
        return self._content(width).plain.count("\n") + 1

    def render(self) -> Content:
        return self._content(self.size.width)

    def _content(self, width: int) -> Content:
        if not (self._drawn and self._drawn[0] == width):
            lines = [*_remarks(self._file, max(width, 8))] if self._file else []
            self.rows = []
            for place, exhibit in enumerate(self._file.exhibits if self._file else ()):
                drawn = [
                    _heading(exhibit, width, place == self._cursor),
                    *_sides(exhibit, max(width, 8)),
                ]
                self.rows.append(range(len(lines), len(lines) + len(drawn)))
                lines += [*drawn, Content("")]
            self._drawn = width, Content("\n").join(lines)
        return self._drawn[1]


def _remarks(file: FileUnderReview, width: int) -> Iterator[Content]:
    remarks = [
        (f"✗ {problem.message()}", "$text-error")
        for problem in file.problems
        if problem.kind not in _SHOWN_BY_THEIR_QUOTE
    ]
    if not file.edit:
        remarks.append((_("This edit was dropped. It cannot be accepted."), "$text-muted"))
    elif not file.exhibits:
        remarks.append((_("No new claims here. Press d for the changed text."), "$text-muted"))
    for text, style in remarks:
        yield from Content.styled(plain(text), style).wrap(width)
    if remarks:
        yield Content("")


def _heading(exhibit: Exhibit, width: int, is_current: bool) -> Content:
    mark, colour, words = _MARKS[exhibit.status]
    left = Content.assemble(
        ("▸" if is_current else " ", "bold $text-primary"),
        (f"{mark} {_(words)} ", f"bold {colour}"),
    )
    place = exhibit.source + (f":{exhibit.passage.line}" if exhibit.passage else "")
    room = max(width - left.cell_length - 2, 1)
    right = Content.styled(f" {one_line(place)}" if place else "", "$text-muted").truncate(
        room, ellipsis=True
    )
    return left + Content.styled("─" * (width - left.cell_length - right.cell_length), RULE) + right


def _sides(exhibit: Exhibit, width: int) -> Iterator[Content]:
    is_false = exhibit.status in _SHOWN_BY_THEIR_QUOTE
    claim = [Content(plain(line)) for line in exhibit.claim.split("\n") if line]
    if exhibit.quote and (not claim or not exhibit.passage or is_false):
        claim.append(
            Content.styled(f"“{plain(exhibit.quote)}”", "$text-error" if is_false else "italic")
        )
    passage = (
        [highlighted(exhibit.passage, ALIKE if is_false else FOUND)] if exhibit.passage else []
    )
    if passage and is_false:
        passage.insert(0, Content.styled(_("The most like it:"), "italic $text-muted"))
    is_beside = bool(passage) and width >= _TWO_COLUMNS_FROM
    left_width = (width - 4) * 9 // 20 if is_beside else width - 1
    right_width = width - 4 - left_width if is_beside else width - 3
    left = [line for text in claim for line in text.wrap(left_width)]
    right = [line for text in passage for line in text.wrap(right_width)]
    bar = Content.styled(" │ ", RULE)
    if is_beside:
        for words, source in zip_longest(left, right, fillvalue=Content("")):
            yield Content(" ") + words.truncate(left_width, pad=True) + bar + source
    else:
        yield from (*(Content(" ") + line for line in left), *(bar + line for line in right))
