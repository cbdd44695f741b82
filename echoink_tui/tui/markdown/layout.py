"""Lays a chunk of Markdown out as lines of a given width."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby

from rich.cells import cell_len

from echoink_tui.tui.markdown import inline
from echoink_tui.tui.markdown.chunks import Chunk
from echoink_tui.tui.markdown.code import code_lines
from echoink_tui.tui.markdown.lines import Line, Span, hang, indent, shorten, wrap
from echoink_tui.tui.markdown.tables import table_lines
from echoink_tui.tui.markdown.tree import Node, parse

_BLOCKS = frozenset(
    "Paragraph Heading BlockQuote CodeBlock HtmlBlock List Table Rule FootnoteDefinition".split()  # noqa: SIM905
)
_HEADING_ROLES = {"H1": "strong primary", "H2": "strong primary", "H3": "strong accent"}
_BULLETS = "•◦▪"
_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]? *")
_CALLOUT_LOOKS = {
    name: look
    for look, names in {
        ("success", "✓"): "tip hint important success check done",
        ("warning", "!"): "warning caution attention",
        ("warning", "?"): "question help faq",
        ("error", "✗"): "failure fail missing danger error bug",
        ("muted", "❝"): "quote cite",
    }.items()
    for name in names.split()
}
_COMMENT = re.compile(r"\s*<!--(?:(?!-->).)*-->\s*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Options:
    roles: str = ""
    """Added to all running text."""
    is_broken: Callable[[str], bool] | None = None
    embed: Callable[[str, int], list[Line] | None] | None = None
    """The lines of an embedded note at a width, or None to show the embed as a link."""
    hides_comments: bool = False


def lay_out(chunk: Chunk, width: int, options: Options, definitions: str = "") -> list[Line]:
    """`definitions` are those of the whole text's reference links."""
    start = chunk.start
    text = start.lead + chunk.text
    if definitions and start.kind != "fence" and not chunk.is_open:
        text += "\n\n" + definitions
    nodes = parse(text, -start.lead.count("\n"))
    if start.number is not None and nodes and nodes[0].kind == "List":
        nodes[0].value = start.number
    lines = _Layout(options, chunk).blocks(nodes, width)
    return [Line(source=-1), *lines] if start.spaced and lines else lines


@dataclass(frozen=True, slots=True)
class _Layout:
    options: Options
    chunk: Chunk
    list_depth: int = 0

    def blocks(self, nodes: list[Node], width: int, *, tight: bool = False) -> list[Line]:
        lines: list[Line] = []
        # The text of a tight list item stands outside any paragraph.
        for is_block, group in groupby(nodes, lambda node: node.kind in _BLOCKS):
            for node in group if is_block else [Node("Paragraph", children=list(group))]:
                block = self._block(node, max(width, 4))
                if lines and block and not tight:
                    lines.append(Line(source=lines[-1].source))
                lines += block
        return lines

    def _block(self, node: Node, width: int) -> list[Line]:
        match node.kind:
            case "Heading":
                return self._heading(node, width)
            case "List":
                return self._list(node, width)
            case "BlockQuote":
                return self._quote(node, width)
            case "CodeBlock":
                return self._code(node, width)
            case "Table":
                return self._table(node, width)
            case "Rule":
                return [Line([Span("─" * width, "faint")], source=node.line)]
            case "FootnoteDefinition":
                marker = Span(shorten(f"[^{node.value}]", width // 2) + " ", "muted")
                return hang(marker, self.blocks(node.children, width - cell_len(marker.text)))
            case "HtmlBlock":
                if self.options.hides_comments and _COMMENT.fullmatch(node.text):
                    return []
                return self._text([Node("InlineHtml", node.text.rstrip(), node.line)], width)
            case _:
                return self._paragraph(node.children, width)

    def _text(self, nodes: list[Node], width: int, roles: str = "") -> list[Line]:
        rows = inline.rows(nodes, roles or self.options.roles, self.options.is_broken)
        return [line for source, spans in rows for line in wrap(spans, width, source=source)]

    def _paragraph(self, nodes: list[Node], width: int) -> list[Line]:
        lines: list[Line] = []
        done = 0
        for index, node in enumerate(nodes if self.options.embed else ()):
            if node.kind == "Image" and (embedded := self._embed(node, width)):
                lines += self._text_between(nodes[done:index], width) + embedded
                done = index + 1
        return lines + self._text_between(nodes[done:], width)

    def _text_between(self, nodes: list[Node], width: int) -> list[Line]:
        lines = self._text(nodes, width)
        shown = [index for index, line in enumerate(lines) if line.spans]
        return lines[shown[0] : shown[-1] + 1] if shown else []

    def _embed(self, node: Node, width: int) -> list[Line]:
        link = inline.link_to(node)
        embed = self.options.embed
        body = embed(link.target, width - 2) if embed and link.kind != "url" else None
        if body is None:
            return []
        lines = [*wrap([Span(link.target, "link strong", link)], width - 2), *body]
        return indent([replace(line, source=node.line) for line in lines], Span("┃ ", "primary"))

    def _heading(self, node: Node, width: int) -> list[Line]:
        level = node.value["level"]
        lines = self._text(node.children, width, _HEADING_ROLES.get(level, "strong"))
        if level == "H1":
            lines.append(Line(margin=[Span("━" * width, "faint")], source=node.line))
        return [replace(line, source=node.line) for line in lines]

    def _list(self, node: Node, width: int) -> list[Line]:
        inner = replace(self, list_depth=self.list_depth + 1)
        lines: list[Line] = []
        for index, item in enumerate(node.children):
            is_loose = any(child.kind == "Paragraph" for child in item.children)
            first = item.children[0] if item.children else item
            task = first.children[0] if first.kind == "Paragraph" and first.children else first
            layout = inner
            text = _BULLETS[self.list_depth % 3] if node.value is None else f"{node.value + index}."
            marker = Span(f"{text} ", "primary")
            if task.kind == "TaskListMarker":
                box = ("" if node.value is None else marker.text) + ("☑ " if task.value else "☐ ")
                marker = Span(box, "success" if task.value else "primary")
                if task.value:
                    layout = replace(inner, options=replace(self.options, roles="muted"))
            body = layout.blocks(item.children, width - len(marker.text), tight=not is_loose)
            if lines and is_loose:
                lines.append(Line(source=lines[-1].source))
            lines += hang(marker, body or [Line(source=item.line)])
        return lines

    def _quote(self, node: Node, width: int) -> list[Line]:
        first = node.children[0] if node.children else node
        words = first.children if first.kind == "Paragraph" else []
        callout = _CALLOUT.match(words[0].value) if words and words[0].kind == "Text" else None
        if not callout:
            quoted = replace(self, options=replace(self.options, roles="muted em"))
            body = quoted.blocks(node.children, width - 2) or [Line(source=node.line)]
            return indent(body, Span("▎ ", "faint"))
        colour, icon = _CALLOUT_LOOKS.get(callout[1].lower(), ("primary", "●"))
        end = next((i for i, word in enumerate(words) if word.kind.endswith("Break")), len(words))
        title = [Node("Text", words[0].value[callout.end() :], node.line), *words[1:end]]
        if len(title) == 1 and not title[0].value:
            title[0].value = callout[1].capitalize()
        head = hang(Span(f"{icon} ", colour), self._text(title, width - 4, f"strong {colour}"))
        body = self.blocks([*words[end + 1 :], *node.children[1:]], width - 2)
        return indent([*head, *body], Span("▎ ", colour))

    def _code(self, node: Node, width: int) -> list[Line]:
        is_fenced = isinstance(node.value, dict)
        language = "".join(
            re.findall(r"^\{?\.?([\w+#-]+)", node.value["Fenced"] if is_fenced else "")
        )
        code = "".join([child.text for child in node.children])
        first_line = node.line + is_fenced
        lines = code_lines(code, language, width, first_line, is_open=self.chunk.is_open)
        if language and node.line >= 0:
            label = Span(shorten(f" {language}", width), "panel muted em")
            lines.insert(0, Line((), [label], "", node.line, "panel"))
        return lines

    def _table(self, node: Node, width: int) -> list[Line]:
        rows = [
            [
                inline.rows(cell.children, "" if index else "strong", self.options.is_broken)
                for cell in row.children
            ]
            for index, row in enumerate(node.children)
        ]
        return table_lines(rows, node.value, width) if rows and all(rows) else []
