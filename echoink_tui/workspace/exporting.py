"""Saves a conversation, or one answer, as a new note."""

from itertools import count

from echoink_tui.capture.shelf import safe_name
from echoink_tui.changes.writing import write_text
from echoink_tui.store.home import VaultHome
from echoink_tui.writing.paths import folder_for_new_note, taken, typed_path


def free_note_path(home: VaultHome, title: str, folder: str = "") -> str:
    """By default where Obsidian would put a new note, with a number if the name is taken."""
    stem = (folder or folder_for_new_note(home, "")) + safe_name(title)
    paths = (f"{stem} {number}.md" if number > 1 else f"{stem}.md" for number in count(1))
    return next(path for path in paths if not (home.root / path).exists())


def save_note(home: VaultHome, typed: str, text: str) -> str:
    """Never over an existing file. Returns the note's path."""
    path = typed_path(typed)
    if (home.root / path).exists():
        raise taken(path)
    write_text(home, path, text, seen=None)
    return path
