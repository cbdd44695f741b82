"""Carries a write of several files through a crash.

The journal names paths and temporary files, never content. Its file name says how far the
write got: `prepared` is rolled back, `removing` and `placing` are rolled forward.
"""

import json
import os
import stat
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from echoink_tui.changes.entries import Entry, digest, read_entry
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import data_dir, private_dir
from echoink_tui.vault.names import folder_of, lineage

T = TypeVar("T")

_FORMAT = 1
_THREADS = 32


class Step(NamedTuple):
    path: str
    expects: str
    """The `fingerprint` of what is at the path when its turn comes."""
    remove: bool = False
    scratch: str = ""
    """The temporary file that takes its place."""
    folder_mode: int | None = None


def fingerprint(entry: Entry | None) -> str:
    return f"{stat.S_IFMT(entry.mode):o}:{digest(entry.data).hex()}" if entry else ""


def journal_folder(home: VaultHome) -> Path:
    return home.data / "writes"


def is_open(home: VaultHome) -> bool:
    return any(journal_folder(home).glob("write.*"))


def is_any_open() -> bool:
    """In any vault. It is cheaper to ask this than to find out which home a vault has."""
    return any(data_dir().glob("vaults/*/writes/write.*"))


def flush(paths: Iterable[str | Path]) -> None:
    """Wait until these files and folders are on the disk. Many at once share the wait."""
    _for_each([*set(paths)], _flush_one)


def _for_each(items: Sequence[T], work: Callable[[T], None]) -> None:
    """For work that mostly waits for the disk."""

    def take(share: Sequence[T]) -> None:
        for item in share:
            work(item)

    if len(items) < 8:
        return take(items)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(take, (items[first::_THREADS] for first in range(_THREADS))))
    return None


def _flush_one(path: str | Path) -> None:
    # Windows opens no folders, and a file may have been given a mode that shuts us out.
    with suppress(PermissionError, FileNotFoundError, NotADirectoryError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Journal:
    def __init__(self, file: Path, root: Path, steps: list[Step], receipt: Path | None) -> None:
        self._file, self._root, self._steps, self._receipt = file, root, steps, receipt

    @classmethod
    def begin(
        cls, home: VaultHome, root: Path, steps: list[Step], receipt: Path | None
    ) -> "Journal":
        file = private_dir(journal_folder(home)) / "write.prepared"
        stored = {
            "format": _FORMAT,
            # Relative, so that a vault which is moved after the crash is still mended.
            "root": "." if root == home.root else str(root),
            "receipt": receipt and str(receipt),
            "steps": [step._asdict() for step in steps],
        }
        file.write_text(json.dumps(stored))
        return cls(file, root, steps, receipt)

    @classmethod
    def settle_all(cls, home: VaultHome) -> None:
        for file in journal_folder(home).glob("write.*"):
            try:
                stored = json.loads(file.read_bytes())
            except ValueError:  # cut off while it was written, before anything else was
                file.unlink()
                continue
            steps = [Step(**step) for step in stored["steps"]]
            receipt = stored["receipt"] and Path(stored["receipt"])
            cls(file, home.root / stored["root"], steps, receipt).settle()

    def commit(self) -> None:
        """From here on the write happens, now or after a crash."""
        flush([self._file])
        self._advance(".removing")

    def settle(self) -> bool:
        """False if the vault is away. The journal then stays, for when it is back."""
        if self._is_root_away():
            return False
        if self._file.suffix == ".prepared":
            for step in self._steps:
                if step.scratch:
                    (self._root / step.scratch).unlink(missing_ok=True)
            return self._close(took_effect=False)
        ordered = sorted(self._steps, key=lambda step: step.path)
        if self._file.suffix == ".removing" and any(step.remove for step in ordered):
            for step in reversed(ordered):
                if step.remove:
                    self._remove(step)
            if self._is_root_away():
                return False
            self._advance(".placing")
        self._replace_untouched(ordered)
        make_folder = lru_cache(1)(self._make_folder)  # the files of a folder come together
        for step in ordered:
            self._place(step, make_folder)
        for step in reversed(ordered):  # last, since a folder's mode may forbid writing in it
            if step.folder_mode is not None and self._is_real_folder(self._root / step.path):
                os.chmod(self._root / step.path, step.folder_mode)
        flush(self._root / folder for folder in {folder_of(step.path) for step in ordered})
        return self._close(took_effect=True)

    def _close(self, *, took_effect: bool) -> bool:
        if self._is_root_away():
            return False
        if took_effect and self._receipt:
            self._receipt.touch()
        self._file.unlink()
        return True

    def _is_root_away(self) -> bool:
        """Its files would pass for placed. A disk that is unmounted leaves an empty folder."""
        try:
            with os.scandir(self._root) as entries:
                return next(entries, None) is None and any(step.scratch for step in self._steps)
        except FileNotFoundError:
            return True

    def _advance(self, suffix: str) -> None:
        self._file = self._file.replace(self._file.with_suffix(suffix))
        flush([self._file.parent])

    def _remove(self, step: Step) -> None:
        target = self._root / step.path
        if not self._is_real_folder(target.parent):
            return
        entry = read_entry(str(target))
        if entry is None or fingerprint(entry) != step.expects:
            return
        if not entry.is_folder:
            target.unlink()
        elif not os.listdir(target):
            target.rmdir()

    def _replace_untouched(self, steps: Sequence[Step]) -> None:
        """Ahead of `_place` and side by side, since freeing an old file waits for the disk."""

        def replace(step: Step) -> None:
            target, scratch = f"{self._root}/{step.path}", f"{self._root}/{step.scratch}"
            with suppress(OSError):  # `_place` meets it again
                if fingerprint(read_entry(target)) == step.expects:
                    os.replace(scratch, target)

        is_real = cache(lambda folder: self._is_real_folder(self._root / folder))
        edits = (step for step in steps if step.scratch and step.expects and not step.remove)
        _for_each([step for step in edits if is_real(folder_of(step.path))], replace)

    def _place(self, step: Step, make_folder: Callable[[str], bool]) -> None:
        target, scratch = f"{self._root}/{step.path}", f"{self._root}/{step.scratch}"
        if step.folder_mode is not None:
            make_folder(step.path)
        elif step.scratch and os.path.lexists(scratch):
            # Someone may have written here since we looked, most likely after a crash.
            replaceable = ("", "" if step.remove else step.expects)
            if not make_folder(folder_of(step.path)):
                target = _free_name(Path(scratch).with_name(os.path.basename(target)))
            elif fingerprint(read_entry(target)) not in replaceable:
                target = _free_name(Path(target))
            os.replace(scratch, target)

    def _make_folder(self, path: str) -> bool:
        """False where a file or a link is in the way."""
        for folder in (self._root / part for part in lineage(path) if part):
            if not os.path.lexists(folder):
                folder.mkdir()
            if not stat.S_ISDIR(os.lstat(folder).st_mode):
                return False
        return True

    @staticmethod
    def _is_real_folder(folder: Path) -> bool:
        return os.path.realpath(folder) == str(folder) and folder.is_dir()


def _free_name(path: Path) -> str:
    names = (f"{path.stem[:60]} (recovered {number}){path.suffix}" for number in count(1))
    return next(str(free) for name in names if not os.path.lexists(free := path.with_name(name)))
