"""From what the user types to the path of a note, and from there to its bytes."""

import posixpath
import re

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.names import UNLINKABLE, folder_of
from echoink_tui.vault.obsidian import obsidian_settings
from echoink_tui.vault.scan import read_bytes
from echoink_tui.vault.vault import Vault

_BREAKS_LINKS = re.compile(rf"[{UNLINKABLE}\x00-\x1f]|%%")


def typed_path(typed: str, ending: str = ".md") -> str:
    path = "/".join(part.strip() for part in typed.strip().strip("/").split("/") if part.strip())
    if not path or typed.rstrip().endswith("/"):
        raise EchoInkError(_("The note has no name."), _("Type one, such as Ideas/Kyoto."))
    if found := _BREAKS_LINKS.search(path):
        raise EchoInkError(
            _("A name with {character} cannot be linked to.").format(character=found[0]),
            _("Choose another name."),
        )
    if any(part.startswith(".") for part in path.split("/")):
        raise EchoInkError(
            _("A name that starts with a dot would be hidden."), _("Choose another name.")
        )
    return path if path.lower().endswith(ending.lower()) else path + ending


def folder_for_new_note(home: VaultHome, current: str) -> str:
    """By Obsidian's "Default location for new notes"; empty, or ending in a slash."""
    settings = obsidian_settings(home, "app.json")
    place = settings.get("newFileLocation")
    folder = folder_of(current) if place == "current" else ""
    if place == "folder":
        folder = str(settings.get("newFileFolderPath") or "").strip("/")
    return posixpath.join(folder, "")


def taken(path: str) -> EchoInkError:
    return EchoInkError(_("{path} already exists.").format(path=path), _("Choose another name."))


def read_note(vault: Vault, path: str) -> bytes | None:
    """The exact bytes, or None where there is no file."""
    try:
        data, _status = read_bytes(vault.locate(path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        data = None
    # The vault knows how to explain a file that is too large or cannot be read.
    return vault.read_text(path).encode() if data is None else data
