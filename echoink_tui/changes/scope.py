"""Which folders a turn's snapshots cover, and what in them is left out."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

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
        self._skipped: dict[str, set[str]] = {}
        # A root may well contain the vault or our own data: a home folder does.
        for key in _our_folders(home) | {home.root.as_posix()}:
            folder, _slash, name = key.rpartition("/")
            self._skipped.setdefault(folder, set()).add(name)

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


def _our_folders(home: VaultHome) -> set[str]:
    folders = (data_dir(), cache_dir(), config_dir())
    keys = {path_key(home.root, os.path.realpath(folder)) for folder in folders}
    return keys - {""}


def _is_code_project(folder: Path) -> bool:
    """In a folder of notes, what is kept out of Git is often what matters most."""
    if (folder / ".obsidian").is_dir() or not (folder / ".gitignore").is_file():
        return False
    return any((folder / name).is_file() for name in _MANIFESTS)
