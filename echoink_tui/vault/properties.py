"""The YAML block at the top of a note. Every scalar stays text, so `21:30` is not 1290."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from echoink_tui.vault.links import WIKILINK, Link, markdown_link, wikilink

_BLOCK = re.compile(r"\ufeff?---[ \t]*\r?\n((?:.*\n)*?)---[ \t]*(?:\r?\n|\Z)")
_MARKDOWN_LINK = re.compile(r"\[[^\n]*\]\([^\n]*\)")
_TAGS_ENTRY = re.compile(
    r"""(?im)^[ \t{]*["']?tags?["']?[ \t]*[:：](.*(?:\n[ \t\-\]].*|\n\r?$)*)"""
)
_DEEPEST = 50


@dataclass(frozen=True)
class Frontmatter:
    end: int = 0
    """Where the body starts."""
    values: dict[str, Any] = field(default_factory=dict)
    links: tuple[Link, ...] = ()
    tag_words: tuple[str, ...] = ()
    """Every word written under `tags`, however badly."""
    error: str = ""
    error_line: int = 0

    def strings(self, key: str) -> list[str]:
        """A property that may be one text or a list of them. The key's case is ignored."""
        value = next((value for name, value in self.values.items() if name.lower() == key), "")
        items = value if isinstance(value, list) else [value]
        return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def body_start(text: str) -> int:
    found = _BLOCK.match(text)
    return found.end() if found else int(text.startswith("\ufeff"))


def read_frontmatter(text: str) -> Frontmatter:
    found = _BLOCK.match(text)
    if not found:
        return Frontmatter(body_start(text))
    import yaml

    block = found[1]
    words = tuple(re.findall(r"""[^\s,，、;\[\]"'#]+""", " ".join(_TAGS_ENTRY.findall(block))))
    scalars: list[str] = []
    try:
        values = _load(block, scalars)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        line = min(mark.line, block.count("\n") - 1) + 2 if mark else 2
        return Frontmatter(found.end(), {}, tuple(_salvage(text, found)), words, problem, line)
    return Frontmatter(found.end(), values, tuple(_links(text, found, scalars)), words)


def _load(block: str, scalars: list[str]) -> dict[str, Any]:
    """Built from events, because the library's loader recurses in C without a limit."""
    import yaml

    stack: list[list[Any]] = [[]]
    anchors: dict[str, str] = {}
    for event in yaml.parse(block, yaml.CBaseLoader):
        if isinstance(event, yaml.ScalarEvent):
            stack[-1].append(event.value)
            scalars.append(event.value)
            anchors[event.anchor or ""] = event.value
        elif isinstance(event, yaml.AliasEvent):
            stack[-1].append(anchors.get(event.anchor or "", ""))
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append([])
            if len(stack) > _DEEPEST:
                raise yaml.YAMLError("nested too deeply")
        elif isinstance(event, yaml.SequenceEndEvent):
            stack[-2].append(stack.pop())
        elif isinstance(event, yaml.MappingEndEvent):
            stack[-2].append(_mapping(stack.pop()))
    values = stack[0][0] if stack[0] else {}
    if not isinstance(values, dict):
        raise yaml.YAMLError("expected lines of the form name: value")
    return values


def _mapping(items: list[Any]) -> dict[str, Any] | str:
    if len(items) == 2 and isinstance(items[0], dict):  # a template's `{{date}}`
        return "{{" + ", ".join(items[0]) + "}}"
    return dict(zip(map(str, items[::2]), items[1::2], strict=True))


def _links(text: str, block: re.Match[str], scalars: list[str]) -> Iterator[Link]:
    """A property is a link only when its whole value is one."""
    position, line = block.start(1), 2
    for value in scalars:
        if not value.startswith("["):
            continue
        is_wiki = WIKILINK.fullmatch(value)
        if not is_wiki and not _MARKDOWN_LINK.fullmatch(value):
            continue
        read = wikilink if is_wiki else markdown_link
        spellings = (value, value.replace("'", "''"), value.replace('"', '\\"'))
        for written in spellings:
            if (start := text.find(written, position, block.end(1))) >= 0:
                line += text.count("\n", position, start)
                position = start + len(written)
                link = read(text, (start, position), line, in_property=True)
                if link and (meant := read(value, (0, len(value)), line)):
                    yield replace(link, target=meant.target, display=meant.display)
                break


def _salvage(text: str, block: re.Match[str]) -> Iterator[Link]:
    position, line = 0, 1
    for found in WIKILINK.finditer(text, *block.span(1)):
        line += text.count("\n", position, found.start())
        position = found.start()
        if link := wikilink(text, found.span(), line, in_property=True):
            yield link
