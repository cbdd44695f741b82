"""Finds an agent's program, also where the PATH that we were given doesn't lead."""

import os
import re
import shutil
from functools import cache
from glob import glob

from echoink_tui.system import login_shell_path

_USUAL_FOLDERS = (
    "~/.local/bin",
    "~/.opencode/bin",
    "~/.grok/bin",
    "~/.npm-global/bin",
    "~/.bun/bin",
    "~/.volta/bin",
    "~/.cargo/bin",
    "~/.local/share/pnpm",
    "~/Library/pnpm",
    "~/.nvm/versions/node/*/bin",
    "~/.config/nvm/versions/node/*/bin",
    "~/.local/share/fnm/node-versions/*/installation/bin",
    "~/.local/share/mise/shims",
    "~/.asdf/shims",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/usr/local/bin",
)

_login_path = cache(login_shell_path)


def find_program(name: str, *, ask_shell: bool = True) -> str | None:
    """Asking the login shell may block for seconds, so it comes last."""
    name = os.path.expanduser(name)
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(_usual_folders()))
    if not found and ask_shell and not os.path.dirname(name):
        found = shutil.which(name, path=_login_path())
    return os.path.abspath(found) if found else None


def search_again() -> None:
    _login_path.cache_clear()


def path_for(program: str, path: str) -> str:
    """The PATH for a program. One from npm needs the `node` that lies beside it."""
    folder = os.path.dirname(program)
    return path if folder in path.split(os.pathsep) else os.pathsep.join([folder, path])


def _usual_folders() -> list[str]:
    return [
        folder
        for pattern in _USUAL_FOLDERS
        for folder in sorted(glob(os.path.expanduser(pattern)), key=_version, reverse=True)
    ]


def _version(folder: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder)]
