"""Inline Markdown as spans, with the links, tags and marks that Obsidian finds in plain text."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from echoink_tui.plaintext import one_line
from echoink_tui.tui.markdown.lines import Link, Span
from echoink_tui.tui.markdown.tree import Node

Row = tuple[int, list[Span]]
"""One line of a paragraph before wrapping, after its line in the source."""

_NESTED_ROLES = {"Emphasis": " em", "Strong": " strong", "Strikethrough": " strike"}
_MAY_HOLD_MARKS = re.compile(r"[#^]|==|%%|://|\.md|\.canvas")
_MARKS = re.compile(
    r"(?P<url>https?://[^\s<>\u3000-\u303f\uff00-\uffef]*[^\s<>\u3000-\u303f\uff00-\uffef.,;:!?)'\"])"
    r"|(?<![\w./~-])(?P<path>[\w./~-]{1,300}\.(?:md|canvas)(?::\d+)?)(?![A-Za-z0-9_])"
    r"|(?<!\S)(?P<tag>#(?!\d+(?![\w/-]))[\w/-]+)"
    r"|==(?P<mark>[^\s=](?:[^=]*[^\s=])?)=="
    r"|(?P<aside>%%.*?%%|(?<!\S)\^[A-Za-z0-9-]+$)"
)
_NOTE_PATH = re.compile(r"[^*?<>|$`]+\.(?:md|canvas)(?::\d+)?")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:(?!\d+$)")
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)


def link_to(node: Node) -> Link:
    target, link_type = one_line(node.value["dest_url"]), node.value["link_type"]
    if isinstance(link_type, dict):
        # In a table, the bar before an alias is written with a backslash.
        return Link(target.removesuffix("\\"), "wiki")
    if link_type == "Email":
        return Link(f"mailto:{target}", "url")
    if _SCHEME.match(target) and not target.startswith("file://"):
        return Link(target, "url")
    return Link(one_line(unquote(target.removeprefix("file://"))), "path")


def rows(
    nodes: list[Node], roles: str = "", is_broken: Callable[[str], bool] | None = None
) -> list[Row]:
    reader = _Reader(nodes[0].line if nodes else 0, is_broken)
    reader.read(nodes, roles, None)
    return reader.rows


class _Reader:
    def __init__(self, line: int, is_broken: Callable[[str], bool] | None) -> None:
        self.rows: list[Row] = [(line, [])]
        self._is_broken = is_broken

    def read(self, nodes: Iterable[Node], roles: str, link: Link | None) -> None:
        for node in nodes:
            kind, value = node.kind, node.value
            if kind == "Text":
                self._text(value, roles, link)
            elif kind in _NESTED_ROLES:
                self.read(node.children, roles + _NESTED_ROLES[kind], link)
            elif kind == "Code":
                if link is None and _NOTE_PATH.fullmatch(value):
                    self._add(value, roles + " code link", Link(value, "path"))
                else:
                    self._add(value, roles + " code", link)
            elif kind in ("SoftBreak", "HardBreak"):
                self.rows.append((node.line + 1, []))
            elif kind in ("Link", "Image"):
                self._link(node, roles)
            elif kind == "InlineHtml" and _LINE_BREAK.fullmatch(value):
                self.rows.append((node.line, []))
            elif kind == "InlineHtml":
                self._add(value, roles + " muted", link)
            elif kind == "InlineMath":
                self._add(f"${value}$", roles + " em", link)
            elif kind == "DisplayMath":
                self._add(value.strip(), roles + " em", link)
            elif kind == "FootnoteReference":
                self._add(f"[^{value}]", roles, link)

    def _link(self, node: Node, roles: str) -> None:
        link = link_to(node)
        broken = link.kind != "url" and self._is_broken and self._is_broken(link.target)
        roles += " broken" if broken else " link"
        if node.kind == "Image":
            self._add("▣ ", roles, link)
        # What follows the bar of an embed is a size, not a name.
        if node.children and not (node.kind == "Image" and link.kind == "wiki"):
            self.read(node.children, roles, link)
        else:
            self._add(link.target, roles, link)

    def _text(self, text: str, roles: str, link: Link | None) -> None:
        done = 0
        if link is None and _MAY_HOLD_MARKS.search(text):
            for found in _MARKS.finditer(text):
                self._add(text[done : found.start()], roles, None)
                done = found.end()
                if found["url"] or found["path"]:
                    target = Link(found[0], "url" if found["url"] else "path")
                    self._add(found[0], roles + " link", target)
                elif found["tag"]:
                    self._add(found[0], roles + " tag", Link(found[0][1:], "tag"))
                elif found["mark"]:
                    self._add(found["mark"], roles + " mark", None)
                else:
                    self._add(found[0], roles + " faint", None)
        self._add(text[done:], roles, link)

    def _add(self, text: str, roles: str, link: Link | None) -> None:
        first, *others = text.replace("\t", "    ").split("\n")
        if first:
            self.rows[-1][1].append(Span(first, roles, link))
        for other in others:
            self.rows.append((self.rows[-1][0] + 1, [Span(other, roles, link)]))
