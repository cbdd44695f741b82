"""HTML to Markdown for a vault: a page's words never become tags, wikilinks, comments or HTML."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import quote

from lxml.html import HtmlElement

from echoink_tui.capture.sources import joined
from echoink_tui.plaintext import fence_for, plain

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li"),
    *("main", "ol", "p", "pre", "section", "summary", "table", "ul"),
}
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~"}
_SPACE = re.compile(r"[ \t\r\n\f\xa0]+")
_ACTIVE = re.compile(
    r"[\\`*\[\]$]|(?<![^\W_])_|_(?![^\W_])|<(?=[^\s\d=]|$)|&(?=#?\w+;)|(?<!\w)#(?=[^\s#]|$)"
    r"|([%=~])(?=\1)|(?<=%)%"
)
_STARTS_BLOCK = re.compile(
    r"^(?:(\d+)(?=[.)](?: |$))|(?=>|#+(?: |$)|[-+](?: |$)|[-= ]+$))", re.MULTILINE
)
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language|lang|highlight(?:-source)?|code-snippet_)[-_]([\w+#-]+)"
)
_NO_LANGUAGE = ("default", "none", "plaintext", "text", "fix")
_MAX_SPAN = 50


def escape(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", text)


def link_target(target: str) -> str:
    return re.sub(r"[\s()<>\[\]\\\"|`]", lambda found: quote(found[0], safe=""), target)


class MarkdownWriter:
    """`image` gives the link target for an `img` element, or nothing to leave it out."""

    def __init__(self, base_url: str, image: Callable[[HtmlElement], str]) -> None:
        self._base_url = base_url
        self._image = image
        self._holders: set[HtmlElement] = set()

    def write(self, root: HtmlElement) -> str:
        for block in root.iter(*_BLOCKS):
            while (block := block.getparent()) is not None and block not in self._holders:
                self._holders.add(block)
        return "\n\n".join(self._block(root))

    def _blocks(self, parent: HtmlElement) -> Iterator[str]:
        run = [_words(parent.text)]
        for child in parent:
            if child.tag in _BLOCKS or child in self._holders:
                yield from _paragraph("".join(run))
                yield from self._block(child)
                run = []
            else:
                run.append(self._inline(child))
            run.append(_words(child.tail))
        yield from _paragraph("".join(run))

    def _block(self, element: HtmlElement) -> Iterator[str]:
        match element.tag:
            case "pre":
                yield from _code_block(element)
            case "ul" | "ol":
                yield from filter(None, [self._list(element)])
            case "table":
                yield from self._table(element)
            case "hr":
                yield "***"
            case "blockquote":
                if quoted := "\n\n".join(self._blocks(element)):
                    yield "\n".join(f"> {line}".rstrip() for line in quoted.split("\n"))
            case tag if tag in _HEADINGS:
                if title := " ".join(self._contents(element).split()):
                    yield f"{'#' * _HEADINGS[tag]} {title}"
            case _:
                yield from self._blocks(element)

    def _list(self, element: HtmlElement) -> str:
        start = element.get("start", "")
        number = int(start) if start.isdecimal() and len(start) < 9 else 1
        lines: list[str] = []
        marker = ""
        for item in element:
            text = ""
            for block in self._block(item):
                is_list = re.match(r"- |1\. ", block)
                text += ("" if not text else "\n" if is_list else "\n\n") + block
            if not text:
                continue
            # A list that stands directly in a list belongs to the item before it.
            if item.tag in ("ul", "ol") and lines:
                marker = " " * len(marker)
            else:
                marker = f"{number}. " if element.tag == "ol" else "- "
                number += 1
            first, *rest = text.split("\n")
            lines += [marker + first, *(" " * len(marker) * bool(line) + line for line in rest)]
        return "\n".join(lines)

    def _table(self, table: HtmlElement) -> Iterator[str]:
        for caption in table.findall("caption"):
            yield from self._blocks(caption)
        rows = [row.xpath("td|th") for row in table.xpath("tr|*/tr")]
        holds_layout = table.xpath(".//table|.//h1|.//h2|self::*[.//pre and not(.//th)]")
        if holds_layout or sum(map(len, rows)) < 2:
            for row in rows:
                for cell in row:
                    yield from self._blocks(cell)
            return
        grid: dict[tuple[int, int], str] = {}
        rows = [row for row in rows if row]
        for y, row in enumerate(rows):
            x = 0
            for cell in row:
                while (y, x) in grid:
                    x += 1
                for down in range(_span(cell, "rowspan")):
                    for across in range(_span(cell, "colspan")):
                        grid[y + down, x + across] = ""
                lines = (" ".join(line.split()) for line in self._contents(cell).split("\n"))
                grid[y, x] = "<br>".join(filter(None, lines)).replace("|", "\\|")
        columns = range(1 + max(x for _y, x in grid))
        cells = [[grid.get((y, x), "") for x in columns] for y in range(len(rows))]
        cells.insert(1, ["---" for _x in columns])
        yield "\n".join(f"| {' | '.join(row)} |" for row in cells)

    def _contents(self, element: HtmlElement) -> str:
        parts = (self._inline(child) + _words(child.tail) for child in element)
        return _words(element.text) + "".join(parts)

    def _inline(self, element: HtmlElement) -> str:
        match element.tag:
            case "br":
                return "\n"
            case "img":
                label, target = _words(element.get("alt")).strip(), self._image(element)
                return f"![{label}]({target})" if target else label
            case "code" | "kbd" | "samp" | "tt" | "pre":
                return _code_span(_SPACE.sub(" ", element.text_content()))
            case "math":
                tex = element.findtext(".//annotation") or element.get("alttext")
                if tex and not re.search(r"[$`]|<[a-zA-Z/!]|\[\[|\]\(", tex):
                    return f"${' '.join(tex.split())}$"
                return _words(element.text_content())
        text = self._contents(element)
        if element.tag in _BLOCKS:
            return f"\n{text}\n"
        if element.tag == "a" and (target := self._web_link(element.get("href", ""))):
            return _wrapped(text.replace("\n", " "), "[", f"]({target})")
        if (mark := _EMPHASIS.get(element.tag)) and not text.strip().startswith(mark):
            return "\n".join(_wrapped(line, mark, mark) for line in text.split("\n"))
        return text

    def _web_link(self, href: str) -> str:
        url = joined(self._base_url, href)
        leads_away = href.strip()[:1] not in ("", "#")
        is_safe = url.lower().startswith(("http://", "https://", "mailto:"))
        return link_target(url) if leads_away and is_safe else ""


def _words(text: str | None) -> str:
    return escape(_SPACE.sub(" ", plain(text).replace("\u200b", ""))) if text else ""


def _paragraph(text: str) -> Iterator[str]:
    # Editors split one bold phrase into many elements.
    text = re.sub(r"(?<!\\)\*{4}", "", text)
    lines = "\n".join(re.sub("  +", " ", line).strip() for line in text.split("\n"))
    for paragraph in filter(None, re.split(r"\n{2,}", lines.strip())):
        yield _STARTS_BLOCK.sub(r"\1\\", paragraph).replace("\n", "  \n")


def _wrapped(text: str, before: str, after: str) -> str:
    """Spaces stay outside the marks, where Markdown needs them."""
    inner = text.strip()
    return text.replace(inner, before + inner + after, 1) if inner else text


def _code_span(code: str) -> str:
    fence, pad = fence_for(code, 1), " " * ("`" in code)
    return _wrapped(code, fence + pad, pad + fence)


def _code_block(pre: HtmlElement) -> Iterator[str]:
    one_element_a_line = pre.findall("code") if len(pre.findall("code")) > 1 else []
    for line in [*pre.iter("br", "div"), *one_element_a_line]:
        ended = line.text_content().endswith("\n") or (line.tail or "").startswith("\n")
        if not ended and line.find(".//br") is None and line.find(".//div") is None:
            line.tail = "\n" + (line.tail or "")
    code = pre.text_content().replace("\xa0", " ").replace("\r\n", "\n").strip("\n").rstrip()
    if code:
        fence = fence_for(code)
        yield f"{fence}{_language(pre)}\n{code}\n{fence}"


def _language(pre: HtmlElement) -> str:
    for element in [*pre.findall("code")[:1], pre, *pre.xpath("parent::*|../parent::*")]:
        named = element.get("data-lang") or element.get("data-language") or ""
        found = _LANGUAGE.search(f"lang-{named} {element.get('class', '')}")
        if found and found[1] not in _NO_LANGUAGE:
            return found[1].lower()
    return ""


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")[:4]
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() else 1
