"""Markdown highlighting, a line at a time, so that only what is on screen is looked at."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import Literal

from echoink_tui.vault.properties import body_start

Block = Literal["prose", "code", "properties"]
Span = tuple[int, int, str]
"""From, to, and the name of a style."""

_LONGEST_LINE = 20_000
_PROPERTY_LINES = 500
_FENCE = re.compile(r"[\s>]*(`{3,}(?!.*`)|~{3,})(.*)")
_LINE_START = re.compile(
    r"(?P<heading>#{1,6}(?: .*)?$)"
    r"|(?P<mark>\s*(?:[-*_] *){3,}$|[\s>]*(?:(?:[-*+]|\d+[.)]) (?:\[.\] )?|\[![\w-]+\]|(?<=>)))"
)
_INLINE = re.compile(
    r"\\.|(?P<code>(?P<ticks>`++).{1,500}?(?P=ticks))"
    r"|(?P<link>!?\[\[[^\[\]]+\]\]|!?\[[^\[\]]*\]\([^()]*\)|https?://[^\s<>)]+)"
    r"|(?P<quiet>%%.{0,500}?%%|<!--.{0,500}?-->|(?<= )\^[\w-]+$)"
    r"|(?P<strong>\*\*[^*]+\*\*|\b__[^_]+__\b|==[^=]+==)"
    r"|(?P<emphasis>\*[^\s*][^*]*\*|\b_[^_]+_\b)"
    r"|(?P<struck>~~[^~]+~~)"
    r"|(?P<tag>(?<!\S)#\d*[^\W\d][\w/-]*)"
)
_PROPERTY_NAME = re.compile(r"[^\s:#-][^:]*:")


class Blocks:
    """Which lines are code or properties. It looks again only after an edit that can change it."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._edges: list[int] | None = None
        self._properties_end = 0

    def replacing(self, row: int, old: list[str], new: list[str]) -> None:
        touched, added = "".join(old + new), len(new) - len(old)
        is_near_properties = row < _PROPERTY_LINES and self._lines[0].startswith("---")
        if (added and is_near_properties) or any(mark in touched for mark in ("```", "~~~", "---")):
            self._edges = None
        elif added and self._edges:
            self._edges = [edge + added * (edge > row) for edge in self._edges]

    def at(self, row: int) -> Block:
        if self._edges is None:
            self._edges = self._find_edges()
        if row < self._properties_end:
            return "properties"
        return "code" if bisect_right(self._edges, row) % 2 else "prose"

    def first_of_body(self) -> int:
        self.at(0)
        return self._properties_end

    def _find_edges(self) -> list[int]:
        lines, edges, opening = self._lines, [], ""
        head = "\n".join(lines[:_PROPERTY_LINES]) if lines[0].startswith("---") else ""
        properties = head[: body_start(head)].removesuffix("\n")
        self._properties_end = properties.count("\n") + 1 if properties else 0
        for row in [row for row, line in enumerate(lines) if "```" in line or "~~~" in line]:
            if not (fence := _FENCE.match(lines[row])):
                continue
            if not opening:
                opening = fence[1]
                edges.append(row)
            elif fence[1].startswith(opening) and not fence[2].strip():
                opening = ""
                edges.append(row + 1)
        return edges


@lru_cache(256)
def highlights(line: str, block: Block) -> list[Span]:
    if block == "code":
        return [(0, len(line), "quiet" if _FENCE.match(line[:200]) else "code")]
    if block == "properties":
        name = _PROPERTY_NAME.match(line)
        return [(0, len(line) if line.rstrip() == "---" else name.end() if name else 0, "quiet")]
    if len(line) > _LONGEST_LINE:
        return []
    found = filter(None, [_LINE_START.match(line), *_INLINE.finditer(line)])
    return [(*each.span(), each.lastgroup) for each in found if each.lastgroup]
