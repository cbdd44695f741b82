"""Which file and place a link in a note or an answer stands for."""

import os
import re

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.vault.links import split_target
from echoink_tui.vault.vault import Vault

_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[-:]L?\d+)?")


def is_web_address(target: str) -> bool:
    return bool(re.match(r"(?i)[a-z][a-z0-9+.-]+://|mailto:", target))


def locate_target(vault: Vault, target: str, source: str) -> tuple[str, int, str]:
    """The path, a line and an anchor. Answers also write `path:12` and absolute paths."""
    name, anchor = split_target(target)
    readings = [(name, 0, anchor)]
    if with_line := _LINE.fullmatch(target):
        readings.insert(0 if "#L" in target else 1, (with_line[1], int(with_line[2]), ""))
    for written, line, place in readings:
        if path := vault.resolve(written, source) or _on_disk(vault, written):
            return path, line, place
    if path := _on_disk(vault, target):  # a file with `#` in its name
        return path, 0, ""
    raise EchoInkError(
        _("There is no note called {name} in this vault.").format(name=name or target),
        _("It may have been renamed; look for it by name or search for its words."),
    )


def _on_disk(vault: Vault, written: str) -> str | None:
    """Also for a file that is newer than the index."""
    for name in (written, f"{written}.md"):
        file = os.path.expanduser(name)
        if os.path.isabs(file) and os.path.isfile(file):
            file = os.path.relpath(os.path.realpath(file), vault.root)
        if os.path.isfile(vault.root / file):
            return os.path.normpath(file).replace(os.sep, "/")
    return None
