"""Cuts a note into the passages that search ranks."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from echoink_tui.vault.names import name_of
from echoink_tui.vault.note import Note
from echoink_tui.vault.words import spaced

_LONGEST = 3000
_as_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True, slots=True)
class Passage:
    heading: str
    line: int
    text: str
    """The note's own words, from `line` on."""


def passages(note: Note) -> Iterator[Passage]:
    """One for each heading, and more for a long section. Even an empty note has one."""
    text = note.text
    start, line, heading = note.frontmatter.end, note.body_line, ""
    for following in note.headings:
        end = max(start, text.rfind("\n", 0, following.start) + 1)
        section = text[start:end]
        # A heading with nothing under it stays with the next one.
        if (section.partition("\n")[2] if heading else section).strip():
            yield from _pieces(section, heading, line)
            start, line = end, following.line
        heading = following.text
    yield from _pieces(text[start:], heading, line)


def searchable(path: str, title: str, note: Note) -> Iterator[tuple[list[str], bytes]]:
    """For each passage, the texts that find it and what a hit on it is made of."""
    names = spaced("\n".join(dict.fromkeys([name_of(path), title])))
    about = [*note.aliases, *_values(note.properties.values())]
    if note.frontmatter.error:
        about.append(note.text[: note.frontmatter.end])
    for passage in passages(note):
        # Names and headings count twice. Separate fields with boosts rank worse.
        heading = spaced(passage.heading) if passage.heading != title else ""
        texts = [names, heading, spaced(passage.text), spaced("\n".join(about))]
        stored = _as_json([path, title, passage.heading, passage.line, passage.text])
        yield [text for text in texts if text], stored.encode()
        about = []


def _values(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, list | dict):
            yield from _values(value.values() if isinstance(value, dict) else value)
        else:
            yield str(value)


def _pieces(text: str, heading: str, line: int) -> Iterator[Passage]:
    start = 0
    while len(text) - start > _LONGEST:
        window = (start + _LONGEST // 3, start + _LONGEST * 2 // 3)
        breaks = (text.rfind(mark, *window) for mark in ("\n\n", "\n\r\n", "\n", "。", " "))
        end = next((at + 1 for at in breaks if at >= 0), window[1])
        yield Passage(heading, line, text[start:end])
        line += text.count("\n", start, end)
        start = end
    yield Passage(heading, line, text[start:])
