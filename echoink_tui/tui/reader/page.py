"""All that the reader shows of one file, gathered on a thread so that drawing reads nothing."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from urllib.parse import quote

from echoink_tui.i18n import _
from echoink_tui.plaintext import fence_for, literal, one_line
from echoink_tui.tui.markdown.text import MarkdownText
from echoink_tui.vault.links import WIKILINK, Link, is_url
from echoink_tui.vault.names import folder_of, is_canvas, is_note, name_of
from echoink_tui.vault.note import Note, parse_note
from echoink_tui.vault.scan import UnreadableNote
from echoink_tui.vault.vault import Backlink, Vault

_BACKLINKS_LISTED = 30
_MOST_EMBEDS = 100
_LONGEST_VALUE = 2000
_LONGEST_ADDRESS = 44


@dataclass(frozen=True)
class Page:
    path: str
    note: Note
    body: MarkdownText = field(compare=False)
    header: str
    properties: dict[str, str]
    """The values are Markdown."""
    footer: str
    backlinks: list[Backlink]
    destinations: dict[str, str | None] = field(default_factory=dict)
    """For each link's target as written, also in embedded notes: the file, or None."""
    embeds: dict[str, str] = field(default_factory=dict)


def load_page(vault: Vault, path: str) -> Page:
    note = vault.read(path) if is_note(path) or is_canvas(path) else _as_note(vault, path)
    backlinks = vault.backlinks(path)
    body = MarkdownText(note.body)
    page = Page(path, note, body, _header(note), _properties(note), _footer(backlinks), backlinks)
    resolve, read = cache(vault.resolve), cache(vault.read)
    waiting: list[tuple[str, Iterable[Link]]] = [(path, note.links)]
    for source, links in waiting:
        for link in links:
            found = page.destinations.setdefault(link.target, resolve(link.path, source))
            is_new = link.target not in page.embeds and len(page.embeds) < _MOST_EMBEDS
            if link.embed and found and is_note(found) and is_new:
                with suppress(UnreadableNote):
                    embedded = read(found)
                    if (text := embedded.excerpt(link.anchor)) is not None:
                        page.embeds[link.target] = text
                        waiting.append((found, parse_note(f"\n{text}").links))
    return page


def reload_page(vault: Vault, page: Page) -> Page:
    """A file that has gone keeps its last text, under a warning."""
    try:
        return load_page(vault, page.path)
    except UnreadableNote as error:
        return replace(page, header=_warning(_("No longer on disk as shown"), error.cause))


def _as_note(vault: Vault, path: str) -> Note:
    text = vault.read_text(path)
    if "\0" in text or "\ufffd" in text[:1000] or not text:
        remark = literal(_("This file is not text. Press O to open it in Obsidian."))
        return parse_note(f"*{remark}*")
    fence = fence_for(text)
    language = re.sub(r"\W", "", path.rpartition(".")[2])
    return parse_note(f"{fence}{language}\n{text.rstrip()}\n{fence}\n")


def _header(note: Note) -> str:
    if error := note.frontmatter.error:
        title = _("The properties are not valid YAML (line {line})")
        return _warning(title.format(line=note.frontmatter.error_line), error)
    if not note.text.strip("\ufeff \r\n"):
        remark = literal(_("This note is empty."))
        return f"*{remark}*\n"
    return ""


def _properties(note: Note) -> dict[str, str]:
    return {
        one_line(key): re.sub(r"^(\d*)([-+.)])", r"\1\\\2", shown)  # or it would start a list
        for key, value in note.properties.items()
        if key.strip() and (shown := _value(value, is_tag=key.lower() == "tags"))
    }


def _value(value: object, *, is_tag: bool = False) -> str:
    if isinstance(value, list):
        return (" " if is_tag else ", ").join(
            filter(None, (_value(v, is_tag=is_tag) for v in value))
        )
    if isinstance(value, dict):
        return ", ".join(f"{literal(key)}: {_value(inner)}" for key, inner in value.items())
    text = one_line(str(value))[:_LONGEST_VALUE]
    if WIKILINK.fullmatch(text) or re.fullmatch(r"\[[^\[\]]*\]\([^()]*\)", text):
        return text
    if is_url(text) and re.fullmatch(r"https?://[^\s<>]+", text):
        shown = text.partition("//")[2]
        shown = shown if len(shown) <= _LONGEST_ADDRESS else shown[:_LONGEST_ADDRESS] + "…"
        return f"[{literal(shown)}](<{text}>)"
    return f"#{text.lstrip('#')}" if is_tag and re.fullmatch(r"#?[\w/-]+", text) else literal(text)


def _footer(backlinks: list[Backlink]) -> str:
    first_lines = {link.path: link.line for link in reversed(backlinks)}
    if not first_lines:
        return ""
    rows = [
        f"- [{literal(name_of(path))}]({quote(path)}#L{line}) {literal(folder_of(path))}"
        for path, line in sorted(first_lines.items())[:_BACKLINKS_LISTED]
    ]
    if (more := len(first_lines) - len(rows)) > 0:
        rows.append("- " + literal(_("{count:,} more: press b").format(count=more)))
    return "\n".join(["***", "", f"**{literal(_('Linked from'))}**", "", *rows, ""])


def _warning(title: str, text: str) -> str:
    return f"> [!warning] {literal(title)}\n> {literal(text)}\n"
