"""Which files belong to a vault, and whether each has changed."""

import os
import stat
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.names import is_hidden, lineage
from echoink_tui.vault.walk import Entry, walk

MAX_NOTE_BYTES = 20 * 2**20


class UnreadableNote(EchoInkError):
    """A file is missing, too large, forbidden or not part of the vault."""


@dataclass
class Scan:
    stamps: dict[str, int] = field(default_factory=dict)
    """For each path, a number that changes whenever the file does."""
    skipped: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The kind of finding and its detail, for those paths that must not or cannot be read."""

    def skip(self, path: str, kind: str, detail: str) -> None:
        path, detail = _storable(path), _storable(detail)
        self.skipped[path] = (kind, detail)
        self.stamps[path] = zlib.crc32(detail.encode()) + 1


def stamp_of(status: os.stat_result) -> int:
    # The change time shows a write that kept the size and the modification time.
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def scan(home: VaultHome, only: Collection[str] | None = None) -> Scan:
    """The whole vault, or only some files and folders. No file is opened."""
    found = Scan()
    on_the_way = {folder for path in only or () for folder in lineage(path)}
    followed = [home.root]

    def wanted(path: str) -> bool:
        return only is None or any(part in only for part in lineage(path))

    def follows(path: str, entry: Entry) -> bool:
        target = Path(os.path.realpath(entry))
        inside_or_loop = (
            target.is_relative_to(top) or top.is_relative_to(target) for top in followed
        )
        if any(inside_or_loop) or not os.path.exists(target):
            return False
        if not is_link_approved(home, path):
            found.skip(path, "outside_link", str(target))
            return False
        followed.append(target)
        return True

    def enter(path: str, entry: Entry) -> bool:
        if entry.name[0] == "." or not (path in on_the_way or wanted(path)):
            return False
        return not entry.is_symlink() or follows(path, entry)

    def unreadable(path: str, error: OSError) -> None:
        found.skip(path or ".", "unreadable", error.strerror or str(error))

    for path, entry in walk(home.root, enter=enter, unreadable=unreadable):
        if entry.name[0] == "." or (only is not None and not wanted(path)):
            continue
        try:
            if entry.is_symlink() and (os.path.isdir(entry) or not follows(path, entry)):
                continue
            status = entry.stat()
        except FileNotFoundError:
            continue
        except OSError as error:
            unreadable(path, error)
            continue
        if not path.isprintable() and _storable(path) != path:
            found.skip(path, "bad_name", "")
        elif stat.S_ISREG(status.st_mode):
            found.stamps[path] = stamp_of(status)
    # Checked last: a vault that went during the scan has not lost its files either.
    if not os.path.isdir(home.root):
        raise EchoInkError(
            _("The vault {path} is no longer there.").format(path=home.root),
            _("Plug its drive back in, or open it in its new place."),
        )
    return found


def is_link_approved(home: VaultHome, path: str) -> bool:
    from echoink_tui.store.trust import Trust

    return Trust(home).is_approved(*link_approval(home, path))


def approve_link(home: VaultHome, path: str, shown_target: str = "") -> None:
    """Let a symbolic link lead out of the vault, to the target shown or else its present one."""
    from echoink_tui.store.trust import Trust

    subject, target = link_approval(home, path)
    Trust(home).approve(subject, os.fsencode(shown_target) or target)


def locate(home: VaultHome, path: str) -> Path:
    """Where a vault's file is on disk. Refuses hidden files and whatever leaves the vault."""
    if "\0" not in path and not os.path.isabs(path) and not is_hidden(path):
        top = place = home.root
        for part in lineage(path):
            place = home.root / part
            if os.path.islink(place):
                target = Path(os.path.realpath(place))
                if not target.is_relative_to(top) and is_link_approved(home, part):
                    top = target
        real = Path(os.path.realpath(place))
        if real.is_relative_to(top) and not any(p[0] == "." for p in real.relative_to(top).parts):
            return real
    raise UnreadableNote(
        _("{path} is hidden, or lies outside the vault.").format(path=path),
        _("Name a file in the vault. A link that leads out of it can be approved on Home."),
    )


def read_bytes(file: str | Path) -> tuple[bytes | None, os.stat_result]:
    """The content, or None past the limit for a note."""
    status = os.stat(file)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, _("Not a regular file"))
    if status.st_size > MAX_NOTE_BYTES:
        return None, status
    with open(file, "rb", buffering=0) as stream:
        return stream.read(), status


def is_utf16(data: bytes) -> bool:
    """Read as UTF-8, such a note would show its words and hide its tags, `#private` too."""
    return data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))


def link_approval(home: VaultHome, path: str) -> tuple[str, bytes]:
    return f"link:{path}", os.fsencode(os.path.realpath(home.root / path))


def _storable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")
