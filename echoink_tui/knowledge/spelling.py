"""Paths and lists as Markdown, for answers, reports and prompts."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.vault.names import markdown_link_to, name_of, wikilink_to

LISTED = 40
_NOT_IN_WIKILINKS = re.compile(r"[\[\]|^]")


def link_to(path: str, title: str = "") -> str:
    """No link can lead to a name with `#` in it, so such a file is named as code."""
    if "#" in path:
        return f"`{path}`"
    if _NOT_IN_WIKILINKS.search(path):
        return markdown_link_to(_NOT_IN_WIKILINKS.sub(lambda m: quote(m[0]), path), title or path)
    return wikilink_to(path, title)


def as_link(path: str) -> str:
    return link_to(path, name_of(path))


def as_code(text: str) -> str:
    text = one_line(text)
    return f"`` {text.replace('``', '` `')} ``" if "`" in text else f"`{text}`"


def listing(title: str, rows: Sequence[str], most: int | None = LISTED) -> list[str]:
    if not rows:
        return []
    shown = [f"- {row}" for row in rows[:most]]
    if hidden := len(rows) - len(shown):
        shown.append("- " + _("…and {count:,} more").format(count=hidden))
    return [f"**{title}**", "", *shown, ""]
