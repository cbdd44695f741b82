"""The two spellings of a link: `[[Note#Heading|text]]` and `[text](Note.md#Heading)`."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

Span = tuple[int, int]
"""Offsets into the text that was parsed, in characters."""

WIKILINK = re.compile(r"\[\[(?!\[)((?:[^\[\]\n]++|\[(?!\[)|\](?!\]))++)\]\]")
_DESTINATION = re.compile(
    r"""\]\(\s*(?:<([^<>\n]*)>|((?:\\.|[^\s()\\]|\([^\s()]*\))*+))"""
    r"""(?:\s+(?:"[^"]*"|'[^']*'|\([^()]*\)))?\s*\)\Z"""
)
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:|//")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


@dataclass(frozen=True, slots=True)
class Link:
    target: str
    """Decoded, with any `#heading` or `#^block`."""
    display: str
    style: Literal["wiki", "markdown"]
    embed: bool
    line: int
    span: Span
    path_span: Span
    """Where the file's name is written: what a rename replaces."""
    in_property: bool = False
    in_comment: bool = False

    @property
    def path(self) -> str:
        return split_target(self.target)[0]

    @property
    def anchor(self) -> str:
        return split_target(self.target)[1]


def split_target(target: str) -> tuple[str, str]:
    """The file, which is empty for the same note, and what follows the first `#`."""
    path, _hash, anchor = target.partition("#")
    return path.strip(), anchor.strip()


def wikilink(text: str, span: Span, line: int, **place: bool) -> Link | None:
    """The link written `[[...]]` at `span`."""
    start, end = span
    inner = text[start + 2 : end - 2]
    bar = inner.find("|")
    target, display = (inner[:bar].removesuffix("\\"), inner[bar + 1 :]) if bar > 0 else (inner, "")
    if not target.strip():
        return None
    path_start = start + 2 + len(target) - len(target.lstrip())
    path_span = (path_start, path_start + len(split_target(target)[0]))
    embed = text[start - 1 : start] == "!"
    span = (start - embed, end)
    return Link(target.strip(), display.strip(), "wiki", embed, line, span, path_span, **place)


def markdown_link(text: str, span: Span, line: int, **place: bool) -> Link | None:
    """The link written `[...](...)` at `span`, unless it leads to a URL."""
    start, end = span
    found = _DESTINATION.search(text, start, end)
    if not found:
        return None
    group = 2 if found[1] is None else 1
    written = found[group]
    if written in ("", "#") or is_url(written):
        return None
    embed = text[start] == "!"
    display = text[start + 1 + embed : found.start()]
    path_span = (found.start(group), found.start(group) + len(written.partition("#")[0]))
    target = unquote(_ESCAPE.sub(r"\1", written)).strip()
    return Link(target, display, "markdown", embed, line, span, path_span, **place)


def is_url(destination: str) -> bool:
    return bool(_URL.match(destination))
