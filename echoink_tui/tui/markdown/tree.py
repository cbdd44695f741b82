"""One chunk of Markdown as a tree."""

import re
from dataclasses import dataclass, field
from typing import Any

import pyromark

from echoink_tui.plaintext import plain

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_WIKILINKS
)
# Deeper nesting is flattened: it would leave no room for text, and exhaust Python's stack.
_DEEPEST = 32
# CommonMark sees no bold in `**注意：**后面`, since it wants a space where Chinese has none. A
# noncharacter beside the punctuation counts as a letter to the parser, and is taken out again.
_FILLER = "\ufdd0"
_PUNCTUATION = "[，。、；：！？（）【】《》「」『』“”‘’…]"
_CRAMPED_BOLD = re.compile(rf"(?<=\w\*\*)(?={_PUNCTUATION})|(?<={_PUNCTUATION})(?=\*\*\w)")


@dataclass(slots=True)
class Node:
    kind: str
    """As pulldown-cmark names its tags and events."""
    value: Any = None
    line: int = 0
    children: list["Node"] = field(default_factory=list)

    @property
    def text(self) -> str:
        if isinstance(self.value, str):
            return self.value
        return "".join([child.text for child in self.children])


def parse(markdown: str, first_line: int = 0) -> list[Node]:
    markdown = plain(markdown)
    fillers = 0
    if "**" in markdown and not markdown.isascii():
        markdown, fillers = _CRAMPED_BOLD.subn(_FILLER, markdown)
    data = markdown.encode()
    # The parser turns `&#27;` back into a control character.
    has_entities = "&" in markdown
    stack: list[list[Node]] = [[]]
    line, counted = first_line, 0
    events: Any = pyromark.events_with_range(markdown, options=_OPTIONS)
    for event, where in events:
        kind, value = _unpack(event)
        if kind == "End":
            stack.pop()
            continue
        if (start := where["start"]) > counted:
            line += data.count(b"\n", counted, start)
            counted = start
        siblings = stack[-1]
        if kind == "Start":
            if len(stack) < _DEEPEST:
                siblings.append(Node(*_unpack(value), line))
                siblings = siblings[-1].children
            stack.append(siblings)
            continue
        if fillers and isinstance(value, str):
            value = value.replace(_FILLER, "")
        if kind == "Text" and has_entities:
            value = plain(value)
        if kind == "Text" and siblings and siblings[-1].kind == "Text":
            siblings[-1].value += value
        else:
            siblings.append(Node(kind, value, line))
    return stack[0]


def _unpack(tagged: str | dict[str, Any]) -> tuple[str, Any]:
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))
