"""How paths in a vault are named and compared. They are relative and joined by `/`."""

import re
import unicodedata

UNLINKABLE = r'\\:*?"<>|#^\[\]'
"""For a character class: what a wikilink cannot reach, or some system cannot store, in a name."""


def fold(text: str) -> str:
    """Without the differences that Obsidian ignores: case, Unicode form, no-break spaces."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").lower()


def is_note(path: str) -> bool:
    return path[-3:].lower() == ".md"


def is_canvas(path: str) -> bool:
    return path[-7:].lower() == ".canvas"


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def without_md(path: str) -> str:
    return path[:-3] if is_note(path) else path


def name_of(path: str) -> str:
    """The file's name as links spell it: a note's has no extension."""
    return without_md(path.rpartition("/")[2])


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def wikilink_to(path: str, title: str = "") -> str:
    """By the whole path, which means the same file from every note."""
    target = without_md(path)
    shown = title and title != target and not {"[", "]", "|"} & set(title)
    return f"[[{target}|{title}]]" if shown else f"[[{target}]]"


def markdown_link_to(path: str, title: str) -> str:
    label, target = re.sub(r"[\\\[\]]", r"\\\g<0>", title), re.sub("[<>]", r"\\\g<0>", path)
    return f"[{label}](<{target}>)"


def lineage(path: str) -> list[str]:
    """`a`, `a/b` and `a/b/c` for `a/b/c`; also for nested tags."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
