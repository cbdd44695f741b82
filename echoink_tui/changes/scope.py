"""Which folders a turn's snapshots cover, and what in them is left out."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISDIR
from typing import TYPE_CHECKING, NamedTuple

from echoink_tui.changes.entries import is_under, path_key
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import cache_dir, config_dir, data_dir

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SCRATCH_PREFIX = ".echoink-write-"
"""Starts the names of our temporary files in a vault."""

_SKIPPED = frozenset({".git", ".DS_Store"})
_SKIPPED_IN = {
    ".obsidian": frozenset({"workspace", "workspace.json", "workspace-mobile.json", "cache"}),
    ".echoink": frozenset({"diary"}),
}
_MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "requirements.txt", "Cargo.toml", "go.mod"),
    *("pom.xml", "build.gradle", "Gemfile", "composer.json", "CMakeLists.txt"),
)


def roots_for(home: VaultHome, folders: Iterable[str]) -> list[str]:
    """The keys of the vault and of those folders that neither it nor another contains."""
    keys = {path_key(home.root, os.path.realpath(folder)) for folder in folders} | {""}
    ours = _our_folders(home)
    return sorted(
        key
        for key in keys
        if not key or not any(is_under(f"{key}/", other) for other in (keys - {key}) | ours)
    )


def is_skipped(path: str) -> bool:
    names = path.split("/")
    return names[-1].startswith(SCRATCH_PREFIX) or any(
        name in _SKIPPED or name in _SKIPPED_IN.get(folder, ())
        for folder, name in zip(["", *names], names, strict=False)
    )


class Scope:
    def __init__(self, home: VaultHome, root: str) -> None:
        self.honours_gitignore = bool(root) or _is_code_project(home.root)
        self._prefix = "" if root else os.path.join(home.root, "")
        self._skipped: dict[str, set[str]] = {}
        # A root may well contain the vault or our own data: a home folder does.
        for key in _our_folders(home) | {home.root.as_posix()}:
            folder, _slash, name = key.rpartition("/")
            self._skipped.setdefault(folder, set()).add(name)

    def full(self, path: str) -> str:
        return self._prefix + path

    def skipped_names(self, folder: str) -> frozenset[str]:
        special = _SKIPPED_IN.get(folder.rpartition("/")[2], ())
        return _SKIPPED.union(special, self._skipped.get(folder, ()))


@dataclass(frozen=True, slots=True)
class IgnoreRules:
    """The `.gitignore` files above a place, nearest first, each with its folder."""

    specs: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()

    def with_file(self, folder: str, file: str) -> "IgnoreRules":
        from pathspec import GitIgnoreSpec

        try:
            lines = Path(file).read_text("utf-8-sig", "replace").splitlines()
            return IgnoreRules(((folder, GitIgnoreSpec.from_lines(lines)), *self.specs))
        except (OSError, ValueError):  # ignoring less only keeps more
            return self

    def ignores(self, path: str, is_folder: bool) -> bool:
        for folder, spec in self.specs:
            relative = path.removeprefix(folder).lstrip("/") + "/" * is_folder
            if (verdict := spec.check_file(relative).include) is not None:
                return verdict
        return False


class Folder(NamedTuple):
    path: str
    listing: dict[str, os.stat_result]
    ignored: set[str]
    subfolders: list[str]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def list_tree(scope: Scope, top: str) -> Iterator[Folder]:
    """Each folder before those in it. One that cannot be listed is left out, and so counts
    as unchanged."""
    waiting = [(top, IgnoreRules())]
    while waiting:
        path, rules = waiting.pop()
        try:
            listing = _list(scope, path)
        except OSError:
            continue
        if scope.honours_gitignore and ".gitignore" in listing:
            rules = rules.with_file(path, scope.full(join(path, ".gitignore")))
        ignored = {
            name
            for name, status in (listing.items() if rules.specs else ())
            if rules.ignores(join(path, name), S_ISDIR(status.st_mode))
        }
        subfolders = [
            n for n, status in listing.items() if S_ISDIR(status.st_mode) and n not in ignored
        ]
        waiting += [(join(path, name), rules) for name in subfolders]
        yield Folder(path, listing, ignored, subfolders)


def _list(scope: Scope, folder: str) -> dict[str, os.stat_result]:
    skipped, listing = scope.skipped_names(folder), {}
    with os.scandir(scope.full(folder)) as entries:
        for entry in entries:
            if (name := entry.name) not in skipped and not name.startswith(SCRATCH_PREFIX):
                try:
                    listing[name] = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
    return listing


def _our_folders(home: VaultHome) -> set[str]:
    folders = (data_dir(), cache_dir(), config_dir())
    keys = {path_key(home.root, os.path.realpath(folder)) for folder in folders}
    return keys - {""}


def _is_code_project(folder: Path) -> bool:
    """In a folder of notes, what is kept out of Git is often what matters most."""
    if (folder / ".obsidian").is_dir() or not (folder / ".gitignore").is_file():
        return False
    return any((folder / name).is_file() for name in _MANIFESTS)
