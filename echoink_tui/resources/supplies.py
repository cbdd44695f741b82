"""What a vault's files would have us run. None of it runs until the user approves it here."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from echoink_tui.backends.profile import Profile
from echoink_tui.i18n import _
from echoink_tui.store.trust import Trust
from echoink_tui.vault.walk import Entry, walk

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".zsh", ".rb", ".pl", ".jar")
_WORD = re.compile(r"""[^\s"'`,;=:()\[\]{}|&<>\\\0]+""")
_QUOTED = re.compile(r""""([^"\n\0]+)"|'([^'\n\0]+)'""")
_SHOWN_BYTES = 20_000


@dataclass(frozen=True)
class Supply:
    subject: str
    title: str
    shown: str
    """What the user is asked to approve, as they should read it."""
    content: bytes

    def is_approved(self, trust: Trust) -> bool:
        return trust.is_approved(self.subject, self.content)

    def approve(self, trust: Trust) -> None:
        trust.approve(self.subject, self.content)


def supply_of(subject: str, title: str, text: str, folder: Path, exact: str = "") -> Supply:
    """`exact`, if given, is what `text` describes. Scripts that it names are part of it."""
    scripts = _described(folder, _scripts_named(text, folder))
    content = "\n".join([exact or text, *(digest for _shown, digest in scripts)])
    shown = "\n\n".join([text, *(shown for shown, _digest in scripts)])
    return Supply(subject, title, _visible(shown), content.encode(errors="backslashreplace"))


def project_supply(agent: str, profile: Profile, folder: Path, root: Path) -> Supply | None:
    """The files that an agent would load by itself in a working folder, if there are any.

    Agents also look in the folders above, but what is in the user's home is the user's own.
    """
    home = Path(os.path.realpath(Path.home()))
    places = [place for place in (folder, *folder.parents) if not home.is_relative_to(place)]
    names = [os.path.relpath(p / name, folder) for p in places for name in profile.project_files]
    files = _described(folder, sorted({path for name in names for path in _files(folder, name)}))
    if not files:
        return None
    text = "\n\n".join(shown for shown, _digest in files)
    heading = _("Project settings for {agent}").format(agent=profile.title)
    digests = "\n".join(digest for _shown, digest in files)
    if folder == root:
        return supply_of(f"agent:{agent}", heading, text, folder, digests)
    return supply_of(f"agent:{agent}:{folder}", f"{heading} · {folder}", text, folder, digests)


def _visible(text: str) -> str:
    """Control characters are spelled out, or the screen would drop what stands between them."""
    return re.sub(
        r"[^\n\t -~]",
        lambda found: found[0] if found[0].isprintable() else ascii(found[0])[1:-1],
        text.replace("\r\n", "\n"),
    )


def _files(folder: Path, name: str) -> Iterator[str]:
    """Links are followed, as the agent would follow them."""
    entered: set[str] = set()

    def enter(_path: str, entry: Entry) -> bool:
        real = os.path.realpath(entry)
        is_new = real not in entered
        entered.add(real)
        return is_new

    for found in folder.glob(name) if "*" in name else [folder / name]:
        path = os.path.relpath(found, folder)
        if os.path.isdir(found):
            yield from (below for below, _entry in walk(folder, path, enter=enter))
        else:
            yield path


def _scripts_named(text: str, folder: Path) -> list[str]:
    words = {*_WORD.findall(text), *map("".join, _QUOTED.findall(text))}
    found = set()
    for word in words:
        # A hook may spell the folder as a variable: "$CLAUDE_PROJECT_DIR"/hook.sh.
        path = re.sub(r"^(\$\w+)?/", "", word.removeprefix(str(folder)))
        file = os.path.join(folder, path)
        if os.path.isfile(file) and (path.lower().endswith(_SCRIPTS) or _is_program(file)):
            found.add(os.path.normpath(path))
    return sorted(found)


def _is_program(file: str) -> bool:
    # Some disks mark every file as executable, notes included.
    return os.access(file, os.X_OK) and not os.path.splitext(file)[1]


def _described(folder: Path, paths: Sequence[str]) -> list[tuple[str, str]]:
    """For each file that holds anything: its text to show, and a line that changes with it."""
    described = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(folder / path)
            if status.st_size and os.path.isfile(folder / path):
                start, digest = _contents(folder / path, status.st_ino, status.st_ctime_ns)
                more = "\n…" if status.st_size > _SHOWN_BYTES else ""
                described.append((f"── {path}\n{start.rstrip()}{more}", f"{digest} {path}"))
    return described


@lru_cache(256)
def _contents(file: Path, _inode: int, _changed_at: int) -> tuple[str, str]:
    with open(file, "rb") as stream:
        start = stream.read(_SHOWN_BYTES).decode(errors="replace")
        stream.seek(0)
        return start, hashlib.file_digest(stream, "sha256").hexdigest()
