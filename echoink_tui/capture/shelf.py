"""Where a capture goes in `raw/`, and whether it is there already. Everything here blocks.

The notes themselves are the record, so recognition works on every device that has the vault.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Literal

from echoink_tui.capture.sources import identity
from echoink_tui.changes.writing import Write, write_files, write_lock
from echoink_tui.plaintext import folded, one_line
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.names import UNLINKABLE
from echoink_tui.vault.properties import body_start
from echoink_tui.vault.walk import Entry, walk

Kind = Literal["web", "wechat", "text", "attachment"]

# The second name is the one that vaults kept by the Obsidian plugin already have.
_FOLDERS: dict[Kind, tuple[str, ...]] = {
    "web": ("raw/articles/web", "raw/articles/网页收藏"),
    "wechat": ("raw/articles/wechat", "raw/articles/微信公众号"),
    "text": ("raw/articles/files", "raw/articles/文件收藏"),
    "attachment": ("raw/attachments",),
}
_UNSAFE_IN_NAME = re.compile(rf"[{UNLINKABLE}/]|%%")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_NAME_CHARACTERS = 80
_NAME_BYTES = 200
_HEAD_BYTES = 32_768
_MARK = re.compile(r"""^(source|url|content_hash): *["']?(\S+?)["']?\r?$""", re.MULTILINE)


def safe_name(title: str) -> str:
    """A name that every system can store and a wikilink can reach."""
    name = one_line(_UNSAFE_IN_NAME.sub(" ", unicodedata.normalize("NFC", title)))
    name = name.strip(". ")[:_NAME_CHARACTERS].encode()[:_NAME_BYTES].decode(errors="ignore")
    name = re.sub(r"\.(base|assets)$", r" \1", name.rstrip(". "))  # else it is no source
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name or "Untitled"


class Shelf:
    def __init__(self, home: VaultHome) -> None:
        self._home = home
        self._marks: dict[str, tuple[int, frozenset[str]]] = {}

    def find_page(self, url: str) -> str | None:
        return self._note_marked(identity(url))

    def add_page(
        self,
        kind: Kind,
        name: str,
        content_hash: str,
        note: Callable[[str], str],
        images: Mapping[str, bytes],
    ) -> tuple[str, bool]:
        """The path, and whether it is new. `note` writes the text, given the images' folder."""
        with write_lock(self._home):
            if known := self._note_marked(content_hash):
                return known, False
            folder, stem = self._free_place(kind, name, ".md")
            path, assets = f"{folder}/{stem}.md", f"{stem}.assets"
            files = {f"{folder}/{assets}/{name}": data for name, data in images.items()}
            files[path] = note(assets).encode()
            write_files(self._home, [Write(path, data, None) for path, data in files.items()])
            return path, True

    def add_file(self, name: str, data: bytes) -> tuple[str, bool]:
        stem, ending = os.path.splitext(name)
        if not re.fullmatch(r"\.\w{1,12}", ending):
            stem, ending = name, ""
        kind: Kind = "text" if ending.lower() in (".md", ".markdown", ".txt") else "attachment"
        with write_lock(self._home):
            for path, entry in self._sources():
                with suppress(OSError):
                    same_size = entry.stat().st_size == len(data)
                    if same_size and (self._home.root / path).read_bytes() == data:
                        return path, False
            folder, stem = self._free_place(kind, stem, ending)
            path = f"{folder}/{stem}{ending}"
            write_files(self._home, [Write(path, data, None)])
            return path, True

    def _sources(self) -> Iterator[tuple[str, Entry]]:
        def enter(path: str, entry: Entry) -> bool:
            return not (entry.is_symlink() or entry.name[0] == "." or path.endswith(".assets"))

        for path, entry in walk(self._home.root, "raw", enter=enter):
            if entry.name[0] != "." and entry.is_file(follow_symlinks=False):
                yield path, entry

    def _note_marked(self, mark: str) -> str | None:
        notes = ((path, entry) for path, entry in self._sources() if path.endswith(".md"))
        return max((path for path, entry in notes if mark in self._marks_of(entry)), default=None)

    def _marks_of(self, note: Entry) -> frozenset[str]:
        try:
            modified = note.stat().st_mtime_ns
            if self._marks.get(note.path, (None,))[0] != modified:
                with open(note, "rb") as file:
                    head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
                properties = head[: body_start(head)]
                marks = frozenset(
                    value if key == "content_hash" else identity(value)
                    for key, value in _MARK.findall(properties)
                )
                self._marks[note.path] = modified, marks
        except OSError:
            return frozenset()
        return self._marks[note.path][1]

    def _free_place(self, kind: Kind, name: str, ending: str) -> tuple[str, str]:
        root, choices = self._home.root, _FOLDERS[kind]
        folder = next((each for each in choices if (root / each).is_dir()), choices[0])
        names = os.listdir(root / folder) if (root / folder).is_dir() else []
        taken = set(map(folded, names))
        name = safe_name(name)
        # Not "Title 2", which is how a sync tool names a conflicting copy.
        stems = (name if number == 1 else f"{name} ({number})" for number in count(1))
        return folder, next(
            stem
            for stem in stems
            if taken.isdisjoint(map(folded, [stem + ending, f"{stem}.assets"]))
        )
