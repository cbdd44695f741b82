"""Which file, heading or block a link leads to. Aliases never resolve a link."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from echoink_tui.vault.links import split_target
from echoink_tui.vault.names import fold, folder_of, name_of, without_md

_PUNCTUATION = re.compile(r"[\s!-/:-@\[-`{-~]+")


def name_key(path: str) -> str:
    """What a link and the file that it leads to always have in common."""
    return fold(name_of(path))


def choose(path: str, source: str, namesakes: Iterable[str]) -> str | None:
    """The file that `path`, written in `source`, means among those with its `name_key`."""
    files = sorted(namesakes, key=lambda file: (file.count("/"), len(file), file))
    beside = posixpath.normpath(posixpath.join(folder_of(source), path))
    relative = path.startswith(("./", "../"))
    for wanted in [beside] if relative else [posixpath.normpath(path).lstrip("/"), beside]:
        spellings = (f"{wanted}.md", wanted)
        folded = tuple(map(fold, spellings))
        if found := [file for file in files if fold(file) in folded]:
            return next((file for file in spellings if file in found), found[0])
    if relative or path.startswith("/"):
        return None
    endings = (fold(f"/{path}.md"), fold(f"/{path}"))
    return next((file for file in files if fold(file).endswith(endings)), None)


class Resolver:
    """Resolves links among any list of files, such as a vault as it would be after a change."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[name_key(path)].append(path)

    def resolve(self, target: str, source: str = "") -> str | None:
        path = split_target(target)[0]
        if not path:
            return source or None
        return choose(path, source, self._by_name.get(name_key(path), ()))

    def shortest_target(self, path: str, source: str = "") -> str:
        """What to write between `[[` and `]]` in `source` to reach `path`."""
        name = name_of(path)
        alone = self._by_name.get(fold(name)) == [path]
        return name if alone and self.resolve(name, source) == path else without_md(path)


def find_heading(headings: Sequence[Sequence[str | int]], anchor: str) -> int | None:
    """The place of `Heading` or `Heading#Sub` among pairs of text and level."""
    wanted = [_heading_key(part) for part in anchor.split("#") if part.strip()]
    whole, above = _heading_key(anchor), 0
    for index, (text, level) in enumerate(headings):
        key = _heading_key(str(text))
        if wanted and key == wanted[0] and int(level) > above:
            wanted, above = wanted[1:], int(level)
        if not wanted or key == whole:
            return index
    return None


def _heading_key(text: str) -> str:
    return _PUNCTUATION.sub(" ", fold(text)).strip()
