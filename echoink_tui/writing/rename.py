"""Plans a rename or move after which every link still leads where it did. It blocks."""

import json
import os
import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import quote

from echoink_tui.changes.entries import Entry
from echoink_tui.changes.writing import Write
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.vault.links import Link
from echoink_tui.vault.names import fold, folder_of, is_canvas, is_note, without_md
from echoink_tui.vault.note import parse_links
from echoink_tui.vault.resolve import Resolver, name_key
from echoink_tui.vault.vault import Vault
from echoink_tui.writing.paths import taken

_CANVAS_FIELD = re.compile(r'("(file|text)"\s*:\s*)("(?:[^"\\]|\\.)*+")')


@dataclass
class Rename:
    writes: list[Write] = field(default_factory=list)
    links: int = 0
    """How many are rewritten."""
    left_alone: list[str] = field(default_factory=list)
    """Raw sources, and files kept outside the vault, whose links would have needed it."""


def plan_rename(vault: Vault, old: str, new: str) -> Rename:
    vault.catch_up()
    files = vault.files()
    if old not in files or (vault.root / old).is_symlink():
        raise EchoInkError(
            _("{path} is gone, or is a link to another file.").format(path=old),
            _("Rename the file itself."),
        )
    others, name = [path for path in files if path != old], name_key(new)
    namesakes = [path for path in others if name_key(path) == name]
    is_blocked = fold(new) != fold(old) and os.path.lexists(vault.root / new)
    if is_blocked or fold(new) in map(fold, namesakes):
        raise taken(new)
    relinker = _Relinker(old, new, Resolver(files), Resolver([*others, new]))
    # The new name can also take links away from a note that has it already.
    sources = {link.path for path in (old, *namesakes) for link in vault.backlinks(path)}
    plan = Rename()
    for source in [old, *sorted(sources - {old})]:
        file = vault.locate(source)
        before = file.read_bytes()
        after, count = relinker.file(source, before)
        is_ours = file == vault.root / source
        if count and (source.startswith("raw/") or not is_ours):
            plan.left_alone.append(source)
            after, count = before, 0
        plan.links += count
        if source == old:
            moved = Entry(file.stat().st_mode, after)
            plan.writes += [Write(old, None, before), Write(new, moved, None)]
        elif count:
            plan.writes.append(Write(source, after, before))
    return plan


@dataclass
class _Relinker:
    old: str
    new: str
    before: Resolver
    after: Resolver
    _count: int = 0

    def __post_init__(self) -> None:
        self._names = {name_key(self.old), name_key(self.new)}

    def file(self, source: str, data: bytes) -> tuple[bytes, int]:
        if not (is_note(source) or is_canvas(source)):
            return data, 0
        self._count = 0
        text = data.decode(errors="surrogateescape")
        text = self._canvas(source, text) if is_canvas(source) else self._note(source, text)
        return text.encode(errors="surrogateescape"), self._count

    def _moved(self, path: str) -> str:
        return self.new if path == self.old else path

    def _canvas(self, source: str, text: str) -> str:
        def mend(found: re.Match[str]) -> str:
            value = json.loads(found[3], strict=False)
            self._count += found[2] == "file" and value == self.old
            mended = self._moved(value) if found[2] == "file" else self._note(source, value)
            return (
                found[0] if mended == value else found[1] + json.dumps(mended, ensure_ascii=False)
            )

        return _CANVAS_FIELD.sub(mend, text)

    def _note(self, source: str, text: str) -> str:
        # One stand-in for each byte that is not UTF-8, so that the offsets hold for both.
        links = parse_links(text.encode(errors="replace").decode())
        pieces, done = [], 0
        for link in sorted(links, key=lambda link: link.path_span):
            start, end = link.path_span
            if start >= done and (path := self._path_for(link, source)):
                pieces += [text[done:start], _spelled(path, link, text)]
                done = end
                self._count += 1
        return "".join([*pieces, text[done:]])

    def _path_for(self, link: Link, source: str) -> str:
        """What to write in place of the link's path; empty if it can stay."""
        if source != self.old and name_key(link.path) not in self._names:
            return ""
        target = self.before.resolve(link.target, source)
        if not link.path or target is None:
            return ""
        wanted, home = self._moved(target), self._moved(source)
        beside = posixpath.normpath(posixpath.join(folder_of(source), link.path))
        is_relative = link.path.startswith(("./", "../")) or (
            link.style == "markdown" and without_md(beside) == without_md(target)
        )
        keeps_ending = link.path.lower().endswith(".md")
        if is_relative and (wanted != target or home != source):
            path = posixpath.relpath(f"/{wanted}", f"/{folder_of(home)}")
            is_misread = self.after.resolve(path, home) != wanted
            if not path.startswith("../") and (is_misread or link.path.startswith("./")):
                path = f"./{path}"
        elif self.after.resolve(link.target, home) == wanted and (
            wanted == target or link.path.endswith(posixpath.basename(_bare(wanted, keeps_ending)))
        ):
            return ""
        elif "/" in link.path or self.after.shortest_target(wanted, home) == without_md(wanted):
            path = "/" * link.path.startswith("/") + wanted
        else:
            path = posixpath.basename(wanted)
        path = _bare(path, keeps_ending)
        return "" if path == link.path else path


def _bare(path: str, keeps_ending: bool) -> str:
    return path if keeps_ending else without_md(path)


def _spelled(path: str, link: Link, text: str) -> str:
    if link.style == "markdown":
        is_bracketed = text[link.path_span[0] - 1] == "<"
        path = re.sub("%" if is_bracketed else r"[%\s()]", lambda found: quote(found[0]), path)
    is_single_quoted = link.in_property and text[link.span[0] - 1] == "'"
    return path.replace("'", "''") if is_single_quoted else path
