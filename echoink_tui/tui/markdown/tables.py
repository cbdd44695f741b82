"""Tables that fit the width they are given."""

from collections.abc import Sequence
from itertools import zip_longest

from echoink_tui.tui.markdown.inline import Row
from echoink_tui.tui.markdown.lines import Line, Span, width_of, wrap

Cell = list[Row]
_NARROWEST = 8
_BAR, _LEFT, _RIGHT = Span(" │ ", "faint"), Span("│ ", "faint"), Span(" │", "faint")


def table_lines(rows: Sequence[Sequence[Cell]], aligns: Sequence[str], width: int) -> list[Line]:
    """The first of `rows` is the head. Too many columns for `width` become a list of records."""
    wanted = [max(map(_cell_width, column)) for column in zip(*rows, strict=False)]
    room = width - 3 * len(wanted) - 1
    if sum(min(cells, _NARROWEST) for cells in wanted) > room:
        return _records(rows, width)
    widths = _share(wanted, room)
    body = [_row_lines(row, widths, aligns) for row in rows]
    is_wrapped = any(len(lines) > 1 for lines in body[1:])

    def rule(left: str, middle: str, right: str, beside: Line) -> Line:
        text = left + middle.join("─" * (cells + 2) for cells in widths) + right
        return Line([Span(text, "faint")], source=beside.source)

    result = [rule("╭", "┬", "╮", body[0][0])]
    for index, lines in enumerate(body):
        if index == 1 or (index and is_wrapped):
            result.append(rule("├", "┼", "┤", result[-1]))
        result += lines
    return [*result, rule("╰", "┴", "╯", result[-1])]


def _cell_width(cell: Cell) -> int:
    return max(2, *(width_of(spans) for _line, spans in cell))


def _share(wanted: list[int], room: int) -> list[int]:
    """Narrow columns get what they want, and wide ones share the rest."""
    widths = [0] * len(wanted)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], room // (len(wanted) - done))
        room -= widths[index]
    return widths


def _row_lines(row: Sequence[Cell], widths: list[int], aligns: Sequence[str]) -> list[Line]:
    columns = [
        [line.spans for _line, spans in cell for line in wrap(spans, cells)]
        for cell, cells in zip(row, widths, strict=False)
    ]
    source = max(cell[0][0] for cell in row)
    lines = []
    for pieces in zip_longest(*columns, fillvalue=()):
        spans = [_LEFT]
        for piece, cells, align in zip(pieces, widths, aligns, strict=False):
            spare = cells - width_of(piece)
            before = spare if align == "Right" else spare // 2 if align == "Center" else 0
            spans += [Span(" " * before), *piece, Span(" " * (spare - before)), _BAR]
        lines.append(Line([*spans[:-1], _RIGHT], source=source))
    return lines


def _records(rows: Sequence[Sequence[Cell]], width: int) -> list[Line]:
    lines = []
    for row in rows[1:] or rows:
        source = max(cell[0][0] for cell in row)
        lines.append(Line([Span("─" * width, "faint")], source=source))
        for head, cell in zip(rows[0], row, strict=False):
            label = [*head[0][1], Span(": ", "muted")]
            for index, (_line, spans) in enumerate(cell):
                lines += wrap(spans if index else [*label, *spans], width, source=source)
    return lines
