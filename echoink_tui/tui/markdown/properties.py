"""A note's properties in two columns."""

from collections.abc import Mapping

from rich.cells import cell_len

from echoink_tui.i18n import _
from echoink_tui.tui.markdown.layout import Options
from echoink_tui.tui.markdown.lines import Line, Span, hang, indent, wrap
from echoink_tui.tui.markdown.text import MarkdownText

_WIDEST_NAME = 16


def property_lines(properties: Mapping[str, str], options: Options, width: int) -> list[Line]:
    """The values are Markdown. A name that is too long for its column stands above its value."""
    column = min(max(map(cell_len, properties)), _WIDEST_NAME, width // 3) + 2
    lines = [Line([Span("● ", "primary"), Span(_("Properties"), "strong primary")])]
    for name, value in properties.items():
        if cell_len(name) + 2 > column:
            lines += wrap([Span(name, "strong")], width - 2)
            name = ""
        blocks = MarkdownText(value, options).blocks
        shown = [line for block in blocks for line in block.lines(width - column - 2) if line.spans]
        lines += hang(Span(name + " " * (column - cell_len(name)), "strong"), shown)
    return [Line(source=-1), *indent(lines, Span("▎ ", "primary"))]
