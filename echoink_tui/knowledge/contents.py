"""Adds new pages to the wiki's index. It only ever adds lines, so what people wrote stays."""

import re
from collections.abc import Mapping

from echoink_tui.i18n import _
from echoink_tui.knowledge.spelling import link_to
from echoink_tui.vault.names import fold
from echoink_tui.vault.note import parse_links, parse_note
from echoink_tui.vault.resolve import Resolver

INDEX = "wiki/index.md"

_LIVE_MARKS = re.compile(r"[\[\]#<%]")


def empty_index() -> str:
    return f"---\ntype: index\n---\n# {_('Wiki')}\n"


def with_pages(index: str, pages: Mapping[str, str], resolver: Resolver) -> str:
    """`pages` holds the text of each. One that the index links to already is left alone."""
    listed = {resolver.resolve(link.target, INDEX) for link in parse_links(index)}
    groups: dict[str, list[str]] = {}
    for path, text in sorted(pages.items()):
        if path not in listed:
            note = parse_note(text)
            summary = _LIVE_MARKS.sub("", note.summary())
            entry = f"- {link_to(path, note.title(path))}" + (f" — {summary}" if summary else "")
            groups.setdefault(_group(path), []).append(entry)
    for group, entries in groups.items():
        index = _added(index if index.strip() else empty_index(), group, entries)
    return index


def _group(path: str) -> str:
    top, *folders, _name = path.split("/")
    name = (
        folders[0] if folders and top == "wiki" else _("Pages") if top == "wiki" else _("Projects")
    )
    return name[:1].upper() + name[1:].replace("-", " ")


def _added(index: str, group: str, entries: list[str]) -> str:
    lines, headings = index.rstrip("\n").split("\n"), parse_note(index).headings
    place = next((n for n, heading in enumerate(headings) if fold(heading.text) == fold(group)), -1)
    if place < 0:
        return "\n".join([*lines, "", f"## {group}", "", *entries, ""])
    end = headings[place + 1].line - 1 if place + 1 < len(headings) else len(lines)
    while not lines[end - 1].strip():
        end -= 1
    gap = [] if lines[end - 1].startswith("- ") else [""]
    return "\n".join([*lines[:end], *gap, *entries, *lines[end:], ""])
