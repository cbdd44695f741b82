"""Finds notes, files and folders by a few letters of a name, an alias or a path."""

from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from typing import Literal

from echoink_tui.vault.names import fold, folder_of, lineage, name_of

Kind = Literal["note", "file", "folder"]
KINDS: tuple[Kind, ...] = ("note", "file", "folder")

_MOST_TRIED = 3000
_SHORTEST_WITH_TYPO = 4


@dataclass(frozen=True)
class NameMatch:
    path: str
    kind: Kind
    alias: str = ""
    """Set when it was an alias that matched."""


class _Lines:
    """Many short texts as one, so that looking through all of them is one call into C."""

    def __init__(self, lines: Iterable[str]) -> None:
        encoded = [line.encode() for line in lines]
        self._text = b"\n".join([b"", *encoded, b""])
        self._starts = array("L", accumulate((len(line) + 1 for line in encoded), initial=0))

    def __getitem__(self, number: int) -> str:
        return self._text[self._starts[number] + 1 : self._starts[number + 1]].decode()

    def count(self, part: str) -> int:
        return self._text.count(part.encode())

    def containing(self, part: str) -> Iterator[int]:
        needle, at = part.encode(), 0
        while 0 <= (at := self._text.find(needle, at)) < self._starts[-1]:
            number = bisect_right(self._starts, at) - 1
            yield number
            at = self._starts[number + 1]


class Finder:
    def __init__(self, files: Iterable[tuple[str, str, str]]) -> None:
        """`files` holds each path, its kind in the catalogue, and its aliases, one a line."""
        entries: list[tuple[str, int, str, str]] = []
        parents = set()
        for path, kind, aliases in files:
            parents.add(folder_of(path))
            entries.append((fold(name_of(path)), kind == "other", path, ""))
            entries += [(fold(alias), 0, path, alias) for alias in aliases.split("\n") if alias]
        folders = {folder for parent in parents if parent for folder in lineage(parent)}
        entries += [(fold(folder.rpartition("/")[2]), 2, folder, "") for folder in folders]
        # Among equal matches the shortest name is best, so the first ones found are enough.
        entries.sort(key=lambda entry: (len(entry[0]), entry[1], bool(entry[3]), entry[2]))
        self._names = [entry[0] for entry in entries]
        self._kinds = bytes(entry[1] for entry in entries)
        self._name_lines = _Lines(self._names)
        self._paths = _Lines(entry[2] for entry in entries)
        self._aliases = _Lines(entry[3] for entry in entries)
        self._places = _Lines(entry[0] if entry[3] else fold(entry[2]) for entry in entries)

    def find(self, typed: str, limit: int, kinds: Collection[Kind]) -> list[NameMatch]:
        """Names that start with it, hold it, hold its words, hold its letters, or nearly do."""
        typed = " ".join(fold(typed).split()).encode(errors="replace").decode()
        if not typed:
            return []
        candidates = chain(
            self._name_lines.containing(f"\n{typed}"),
            self._name_lines.containing(f" {typed}"),
            self._name_lines.containing(typed),
            self._with_all_words(typed.split()),
            self._nearly(typed.replace(" ", ""), limit),
        )
        matches: dict[str, NameMatch] = {}
        for number in candidates:
            if (kind := KINDS[self._kinds[number]]) in kinds:
                path = self._paths[number]
                matches.setdefault(path, NameMatch(path, kind, self._aliases[number]))
                if len(matches) >= limit:
                    break
        return list(matches.values())

    def _with_all_words(self, words: list[str]) -> Iterator[int]:
        rarest = min(words[:4], key=self._places.count) if len(words) > 1 else words[0]
        for number in islice(self._places.containing(rarest), _MOST_TRIED):
            place = self._places[number]
            if all(word in place for word in words):
                yield number

    def _nearly(self, letters: str, limit: int) -> Iterator[int]:
        from rapidfuzz import fuzz, process
        from rapidfuzz.distance import LCSseq

        least = len(letters) - (len(letters) >= _SHORTEST_WITH_TYPO)
        found = process.extract(
            letters, self._names, scorer=LCSseq.similarity, score_cutoff=least, limit=limit * 10
        )
        scored = [(-size, -fuzz.partial_ratio(letters, name), at) for name, size, at in found]
        for size, closeness, number in sorted(scored):
            # A missing letter is a typo only where the others stand together.
            if -size == len(letters) or -closeness >= 70:
                yield number
