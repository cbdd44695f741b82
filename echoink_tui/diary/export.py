"""Entries as one Markdown document."""

import os
from collections.abc import Iterable
from pathlib import Path

from echoink_tui.diary.entry import Entry
from echoink_tui.diary.errors import DiaryError
from echoink_tui.diary.moods import mood_label
from echoink_tui.errors import reason
from echoink_tui.i18n import _


def describe(entry: Entry) -> str:
    """When it was written, its mood and its tags, on one line."""
    tags = " ".join(f"#{tag}" for tag in entry.tags)
    return " · ".join(
        filter(None, [f"{entry.created:%Y-%m-%d %H:%M}", mood_label(entry.mood), tags])
    )


def as_markdown(entries: Iterable[Entry]) -> str:
    """Oldest first."""
    return "\n---\n\n".join(
        f"# {entry.title or entry.day}\n\n{describe(entry)}\n\n{entry.text.strip()}\n"
        for entry in sorted(entries, key=lambda entry: entry.created)
    )


def export_to(typed: str, entries: Iterable[Entry], vault: Path) -> Path:
    """Write a new file that only the user can read. A relative path starts at their home."""
    path = (Path.home() / os.path.expanduser(typed.strip())).resolve()
    if path.is_relative_to(vault):
        raise DiaryError(
            _("Inside the vault, the export would be indexed and agents could read it."),
            _("Choose a place outside it."),
        )
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(as_markdown(entries).encode())
    except OSError as error:
        raise DiaryError(
            _("{path} cannot be written: {error}.").format(path=path, error=reason(error)),
            _("Choose a new name in a folder that exists."),
        ) from error
    return path
