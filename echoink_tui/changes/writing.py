"""The one way to write into a vault. Everything here blocks, so call it in a worker thread.

A write is atomic, all or nothing over several files even across a crash, and refuses to
replace a version that its caller has not seen. No content is kept outside the vault; for a
change that can be undone, see `changes.history`.
"""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from echoink_tui.changes.entries import Entry, parents, read_entry
from echoink_tui.changes.journal import Journal, Step, fingerprint, flush, is_open
from echoink_tui.changes.running import note_own_write
from echoink_tui.changes.scope import SCRATCH_PREFIX
from echoink_tui.changes.text import as_bytes
from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.store.home import VaultHome

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LOCKS: dict[Path, "BaseFileLock"] = {}


class WriteError(EchoInkError):
    """The vault cannot be read or written there."""


class ChangedMeanwhile(WriteError):
    """Files are not as the caller saw them. Nothing was written."""

    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(
            _("Changed meanwhile, so nothing was written: {paths}.").format(paths=", ".join(paths)),
            _("Look at the newer version, then try again."),
        )
        self.paths = tuple(paths)


@dataclass(frozen=True, slots=True)
class Write:
    """None stands for no file. Plain bytes keep the file's mode and go through a link that
    stays in the vault; an `Entry` is exactly what the path itself holds."""

    path: str
    new: bytes | Entry | None
    seen: bytes | Entry | None


def read_file(home: VaultHome, path: str) -> bytes | None:
    """The bytes to pass as `seen` later; None where there is no file."""
    with _explaining_errors():
        entry = read_entry(os.path.join(home.root, resolve(home.root, path)))
    if entry and not entry.is_file:
        raise WriteError(_("{path} is not a file.").format(path=path), _("Choose another name."))
    return entry.data if entry else None


def write_file(home: VaultHome, path: str, new: bytes | None, *, seen: bytes | None) -> None:
    write_files(home, [Write(path, new, seen)])


def write_text(home: VaultHome, path: str, text: str, *, seen: bytes | None) -> bytes:
    """Write with the BOM and line ends that the file had. Returns the bytes now in it."""
    data = as_bytes(text, like=seen)
    write_file(home, path, data, seen=seen)
    return data


def write_files(
    home: VaultHome,
    writes: Sequence[Write],
    root: Path | None = None,
    receipt: Path | None = None,
    *,
    as_agent: bool = False,
) -> None:
    """Write all or none. Missing folders are made; a folder is removed only when it is empty.

    Paths are relative to `root`, by default the vault. The file `receipt` comes to exist if
    and only if the write takes effect, which tells a caller that crashed what happened.
    Unless it is made `as_agent`, no running turn is held to account for it.
    """
    root = root or home.root
    with write_lock(home), _explaining_errors():
        Journal.settle_all(home)
        planned = _plan(root, writes)
        journal = Journal.begin(home, root, [step for step, _new in planned], receipt)
        try:
            staged = [
                (f"{root}/{step.scratch}", new) for step, new in planned if new and step.scratch
            ]
            for scratch, new in staged:
                _stage(scratch, new)
            flush(scratch for scratch, new in staged if not stat.S_ISLNK(new.mode))
            _plan(root, writes)  # staging takes time, in which someone may have saved
            if not as_agent:
                note_own_write(home, ((str(root / step.path), new) for step, new in planned))
            journal.commit()
        finally:
            is_settled = journal.settle()
        if not is_settled:
            raise WriteError(
                _("{path} went away during a write.").format(path=root),
                _("Bring it back, and EchoInk finishes the write."),
            )


def recover(home: VaultHome) -> None:
    """Finish or roll back a write that a crash cut short. Costs one listing when there is none."""
    if is_open(home):
        with write_lock(home), _explaining_errors():
            Journal.settle_all(home)


def write_lock(home: VaultHome) -> "BaseFileLock":
    """Hold it around reading and writing to keep our other threads and processes out."""
    return process_lock(home.data / "write.lock")


def resolve(
    root: Path, path: str, *, follow: bool = True, real: Callable[[str], str] = os.path.realpath
) -> str:
    """`path` relative to `root` with links resolved, its last part only with `follow`."""
    full = os.path.join(root, path)
    folder, name = os.path.split(full)
    if "\0" in path or name in ("", ".", ".."):
        raise WriteError(
            _("{path} is not a file name.").format(path=path), _("Choose another name.")
        )
    found = real(full) if follow and os.path.islink(full) else os.path.join(real(folder), name)
    inside = os.path.join(root, "")
    if not found.startswith(inside):
        raise WriteError(
            _("{path} leads out of {root}.").format(path=path, root=root),
            _("Choose a place inside it."),
        )
    return found[len(inside) :].replace(os.sep, "/")


def process_lock(path: Path) -> "BaseFileLock":
    """Excludes other threads and processes; the thread that holds it may take it again."""
    from filelock import FileLock

    # Not `cache`, which gives two threads that come together a lock each.
    return _LOCKS.get(path) or _LOCKS.setdefault(path, FileLock(path))


def _plan(root: Path, writes: Sequence[Write]) -> list[tuple[Step, Entry | None]]:
    leaving = {write.path for write in writes if _vacates(write)}
    leaving_folded = {path.casefold(): path for path in leaving}
    planned: dict[str, tuple[Step, Entry | None]] = {}
    stale, token = [], os.urandom(4).hex()
    # Thousands of files share a few folders, and finding those is most of the cost.
    real_folder = cache(os.path.realpath)
    holder = cache(lambda folder: _nearest_folder(root, folder, leaving))
    for number, write in enumerate(writes):
        if write.seen is None and _is_cleared(root, write.path, leaving_folded):
            path, now = write.path, None
        else:
            exact = isinstance(write.new, Entry) or isinstance(write.seen, Entry)
            path = resolve(
                root, write.path, follow=not exact and write.new is not None, real=real_folder
            )
            now = read_entry(os.path.join(root, path))
        if path in planned or not _is_as_seen(root, write, now):
            stale.append(write.path)
            continue
        new = write.new
        if isinstance(new, bytes):
            new = Entry(now.mode if now and now.is_file else 0, new)
        if new == now:
            continue
        if now is None:
            _check_name_length(path)
        scratch = f"{holder(path.rpartition('/')[0])}{SCRATCH_PREFIX}{token}-{number}"
        planned[path] = (_step(path, now, new, scratch), new)
    if stale:
        raise ChangedMeanwhile(stale)
    return list(planned.values())


def _vacates(write: Write) -> bool:
    """Whether what is at the path has to go before anything else can be there."""
    if write.seen is None or write.new is None:
        return write.seen is not None
    return _is_folder(write.seen) != _is_folder(write.new)


def _is_folder(content: bytes | Entry | None) -> bool:
    return isinstance(content, Entry) and content.is_folder


def _is_cleared(root: Path, path: str, leaving: dict[str, str]) -> bool:
    """Whether this write itself removes what is in the way: a file or link where a folder
    will be, or the same name in other letter case on a disk that ignores case."""
    if not leaving or ".." in path.split("/"):
        return False
    for place in [path, *parents(path)]:
        if (other := leaving.get(place.casefold())) and os.path.lexists(root / place):
            here, there = os.lstat(root / place), os.lstat(root / other)
            if os.path.samestat(here, there) and not stat.S_ISDIR(here.st_mode):
                return True
    return False


def _is_as_seen(root: Path, write: Write, now: Entry | None) -> bool:
    if not isinstance(write.seen, bytes):
        return write.seen == now
    if now and stat.S_ISLNK(now.mode):
        now = read_entry(os.path.join(root, resolve(root, write.path)))
    return now is not None and now.is_file and now.data == write.seen


def _nearest_folder(root: Path, start: str, leaving: set[str]) -> str:
    """Where the temporary file goes: in the closest folder that exists and will stay."""
    for folder in [start, *parents(start), ""]:
        place = os.path.join(root, folder)
        if folder in leaving or not os.path.lexists(place):
            continue
        if leaving.isdisjoint(parents(folder)):
            if not os.path.isdir(place):
                raise NotADirectoryError(0, _("Not a folder"), folder)
            if not os.access(place, os.W_OK):
                raise PermissionError(0, _("Permission denied"), place)
            return f"{folder}/" if folder else ""
    raise FileNotFoundError(0, _("No such folder"), root)


def _check_name_length(path: str) -> None:
    # The disk would only say so after the write is committed, when it makes the folders.
    if max(map(len, os.fsencode(path).split(b"/"))) > 255:
        raise OSError(0, _("The name is too long"), path)


def _step(path: str, now: Entry | None, new: Entry | None, scratch: str) -> Step:
    remove = now is not None and (new is None or new.is_folder != now.is_folder)
    if new and new.is_folder:
        return Step(path, fingerprint(now), remove, folder_mode=stat.S_IMODE(new.mode))
    return Step(path, fingerprint(now), remove, scratch if new else "")


def _stage(scratch: str, new: Entry) -> None:
    if stat.S_ISLNK(new.mode):
        os.symlink(os.fsdecode(new.data), scratch)
        return
    # A new file has no mode yet and gets the user's usual one; any other is never more open.
    mode = 0o600 if new.mode else 0o666
    with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(new.data)
    if new.mode:
        os.chmod(scratch, stat.S_IMODE(new.mode))


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = os.fspath(error.filename2 or error.filename or "")
        if SCRATCH_PREFIX in place:
            place = os.path.dirname(place)
        raise WriteError(
            _("{path} cannot be used: {error}.").format(
                path=place or _("The vault"), error=reason(error)
            ),
            _("Check its name and permissions, and that the disk has room."),
        ) from error
