"""The one way to list a folder tree."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _

MAX_FILES = 250_000

Entry = os.DirEntry[str]


class TooManyFiles(EchoInkError):
    def __init__(self, root: Path) -> None:
        super().__init__(
            _("{path} holds more than {limit:,} files.").format(path=root, limit=MAX_FILES),
            _("Open a smaller folder."),
        )


def walk(
    root: Path,
    start: str = "",
    *,
    enter: Callable[[str, Entry], bool] = lambda path, entry: not entry.is_symlink(),
    unreadable: Callable[[str, OSError], None] = lambda path, error: None,
) -> Iterator[tuple[str, Entry]]:
    """Everything below `start` but folders, each with its path from `root`, joined by `/`.

    `enter` is asked about each folder and each link to one. A link that is not entered is
    listed like a file. A folder that vanishes on the way is skipped.
    """
    folders, count = [start], 0
    while folders:
        folder = folders.pop()
        prefix = f"{folder}/" if folder else ""
        try:
            with os.scandir(os.path.join(root, folder)) as entries:
                for entry in entries:
                    path = prefix + entry.name
                    if _is_folder(entry):
                        if enter(path, entry):
                            folders.append(path)
                            continue
                        if not entry.is_symlink():
                            continue
                    count += 1
                    if count > MAX_FILES:
                        raise TooManyFiles(root)
                    yield path, entry
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            unreadable(folder, error)


def _is_folder(entry: Entry) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads to itself, or somewhere forbidden
        return False
