"""What a vault's files would have us run. None of it runs until the user approves it here."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path

from echoink_tui.backends.profile import Profile
from echoink_tui.i18n import _
from echoink_tui.store.trust import Trust

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".zsh", ".rb", ".pl", ".jar")
_WORD = re.compile(r"""[^\s"'`,;=:()\[\]{}|&<>\\\0]+""")
_QUOTED = re.compile(r""""([^"\n\0]+)"|'([^'\n\0]+)'""")
_SHOWN_BYTES = 20_000
# OpenCode adds this line to settings that it has read, which must not end their approval.
_SCHEMA_LINE = re.compile(rb'\A\s*\{(\n  "\$schema": "https://opencode\.ai/config\.json",)?')
# OpenCode installs these beside an approved plugin. Nothing but such a plugin loads them.
_INSTALLED = {"node_modules", "package-lock.json", "bun.lock", ".gitignore", ".DS_Store"}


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
    folder = Path(os.path.realpath(folder))
    scripts = _described(folder, ((file, folder) for file in _scripts_named(text, folder)))
    content = "\n".join([exact or text, *(digest for _shown, digest in scripts)])
    shown = "\n\n".join([text, *(shown for shown, _digest in scripts)])
    return Supply(subject, title, _visible(shown), content.encode(errors="backslashreplace"))


def project_supply(agent: str, profile: Profile, folder: Path, root: Path) -> Supply | None:
    """The files that an agent would load by itself in a working folder, if there are any."""
    files = _described(folder, _project_files(profile, folder, root))
    if not files:
        return None
    text = "\n\n".join(shown for shown, _digest in files)
    heading = _("Project settings for {agent}").format(agent=profile.title)
    digests = "\n".join(digest for _shown, digest in files)
    if folder == root:
        return supply_of(f"agent:{agent}", heading, text, folder, digests)
    return supply_of(f"agent:{agent}:{folder}", f"{heading} · {folder}", text, folder, digests)


def can_go_without(profile: Profile, folder: Path, root: Path) -> bool:
    """Whether the agent can be started so that it uses none of its project files."""
    if (is_loaded := profile.loads_regardless) is None:
        return True
    try:
        return not any(
            not Path(os.path.realpath(file)).is_relative_to(within)
            or (file.is_file() and is_loaded(file))
            for file, within in _project_files(profile, folder, root)
        )
    except OSError:
        return False


def _project_files(profile: Profile, folder: Path, root: Path) -> Iterator[tuple[Path, Path]]:
    """Each with the folder in which links are followed.

    Agents also look in the folders above, but what is in the user's home is the user's own.
    """
    home = Path(os.path.realpath(Path.home()))
    places = [place for place in (folder, *folder.parents) if not home.is_relative_to(place)]
    for place, name in product(places, profile.project_files):
        within = root if place.is_relative_to(root) else Path(os.path.realpath(place))
        yield from ((file, within) for file in sorted(_files(place / name, within, set())))


def _visible(text: str) -> str:
    """Control characters are spelled out, or the screen would drop what stands between them."""
    return re.sub(
        r"[^\n\t -~]",
        lambda found: found[0] if found[0].isprintable() else ascii(found[0])[1:-1],
        text.replace("\r\n", "\n"),
    )


def _files(path: Path, within: Path, entered: set[str]) -> Iterator[Path]:
    """Links are followed as the agent would follow them, but not out of `within`."""
    real = os.path.realpath(path)
    if not (os.path.isdir(real) and Path(real).is_relative_to(within)):
        yield path
    elif real not in entered:
        entered.add(real)
        with suppress(OSError):
            for name in set(os.listdir(real)) - _INSTALLED:
                yield from _files(path / name, within, entered)


def _scripts_named(text: str, folder: Path) -> list[Path]:
    words = {*_WORD.findall(text), *map("".join, _QUOTED.findall(text))}
    found = set()
    for word in words:
        # A hook may spell the folder as a variable: "$CLAUDE_PROJECT_DIR"/hook.sh.
        path = re.sub(r"^(\$\w+)?/", "", word.removeprefix(str(folder)))
        file = os.path.join(folder, path)
        if os.path.isfile(file) and (path.lower().endswith(_SCRIPTS) or _is_program(file)):
            found.add(Path(os.path.normpath(file)))
    return sorted(found)


def _is_program(file: str) -> bool:
    # Some disks mark every file as executable, notes included.
    return os.access(file, os.X_OK) and not os.path.splitext(file)[1]


def _described(folder: Path, files: Iterable[tuple[Path, Path]]) -> list[tuple[str, str]]:
    """For each file that holds anything: its text to show, and a line that changes with it.

    Of a link that leads out of the folder given with it, only its target's name counts.
    """
    described = []
    for file, within in files:
        with suppress(OSError):
            status = os.stat(file)
            name, real = os.path.relpath(file, folder), os.path.realpath(file)
            if not Path(real).is_relative_to(within):
                described.append((f"── {name} → {real}", f"{real} {name}"))
            elif status.st_size and stat.S_ISREG(status.st_mode):
                start, digest = _contents(file, status.st_ino, status.st_ctime_ns)
                more = "\n…" if status.st_size > _SHOWN_BYTES else ""
                described.append((f"── {name}\n{start.rstrip()}{more}", f"{digest} {name}"))
    return described


@lru_cache(1024)
def _contents(file: Path, _inode: int, _changed_at: int) -> tuple[str, str]:
    with open(file, "rb") as stream:
        start = _SCHEMA_LINE.sub(b"{", stream.read(_SHOWN_BYTES))
        digest = hashlib.file_digest(stream, lambda: hashlib.sha256(start))
    return start.decode(errors="replace"), digest.hexdigest()
