"""Finds notes, files and folders by a few letters of a name, an alias or a path."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, islice, repeat
from string import ascii_lowercase
from typing import Literal

from echoink_tui.vault.names import fold, folder_of, lineage

Kind = Literal["note", "file", "folder"]
KINDS: tuple[Kind, ...] = ("note", "file", "folder")
Rank = tuple[float, ...]
"""Lower is better, also between two finders."""

_SHORTEST_WITH_TYPO = 4
_MOST_COMPARED = 2000
_MOST_NEAR = 200
_MOST_WORDS = 8
# UTF-8 never uses these two bytes.
_FOUND, _FOUND_IN_LINE = b"\xff", b"\xfe"
_TEXT_BYTES = bytes(range(0xFE)).replace(b"\n", b"")
_AS_FLAGS = bytes.maketrans(b"\n" + _FOUND_IN_LINE, b"\0\1")


@dataclass(frozen=True)
class NameMatch:
    path: str
    kind: Kind
    alias: str = ""
    """Set when it was an alias that matched."""


class _Lines:
    """Many short texts as one, which is small, and searched by one call into C."""

    def __init__(self, lines: Iterable[str]) -> None:
        encoded = [line.encode() for line in lines]
        self._text = b"\n".join([b"", *encoded, b""])
        self._starts = array("L", accumulate((len(line) + 1 for line in encoded), initial=0))

    def __getitem__(self, number: int) -> str:
        return self._text[self._starts[number] + 1 : self._starts[number + 1]].decode()

    def __contains__(self, part: str) -> bool:
        return part.encode() in self._text

    def all_containing(self, part: str) -> int:
        """A byte for each line: 1 if it holds `part`."""
        marks = self._text.replace(part.encode(), _FOUND).translate(None, _TEXT_BYTES)
        flags = marks.replace(_FOUND + b"\n", _FOUND_IN_LINE).translate(_AS_FLAGS, _FOUND)
        return int.from_bytes(flags)

    def containing(self, part: str) -> Iterator[int]:
        needle, at = part.encode(), 0
        while 0 <= (at := self._text.find(needle, at)) < self._starts[-1]:
            number = bisect_right(self._starts, at) - 1
            yield number
            at = self._starts[number + 1]


class Finder:
    """Sets of entries are integers with a byte for each entry. They are remembered by word and
    by letter, so that one more keystroke costs about one more pass over the names."""

    def __init__(self, files: Iterable[tuple[str, str, str, str]]) -> None:
        """`files` holds each path, its `name_key`, its kind, and its aliases, one a line."""
        entries: list[tuple[str, int, str, str]] = []
        aliased: list[tuple[str, int, str, str]] = []
        for path, name, kind, aliases in files:
            entries.append((name, kind == "other", path, ""))
            if aliases:
                aliased += [(fold(alias), 0, path, alias) for alias in aliases.split("\n")]
        parents = {folder_of(entry[2]) for entry in entries} - {""}
        folders = sorted({folder for parent in parents for folder in lineage(parent)})
        entries += aliased
        entries += [(fold(folder.rpartition("/")[2]), 2, folder, "") for folder in folders]
        # Among equal matches the shortest name is best, so the first ones found are enough.
        entries.sort(key=lambda entry: 3 * len(entry[0]) + entry[1])
        numbers = {folder: number for number, folder in enumerate(["", *folders])}
        self._folders = [fold(folder) for folder in numbers]
        self._parents = [0 if entry[3] else numbers[folder_of(entry[2])] for entry in entries]
        self._kinds = bytes(entry[1] for entry in entries)
        self._names = _Lines(entry[0].replace("\n", " ") for entry in entries)
        self._paths = _Lines(entry[2] for entry in entries)
        self._aliases = _Lines(entry[3] for entry in entries)
        self._everything = int.from_bytes(b"\1" * len(entries))
        self._letters = {letter: self._names.all_containing(letter) for letter in ascii_lowercase}
        self._others = lru_cache(64)(self._names.all_containing)
        self._placed = lru_cache(_MOST_WORDS * 2)(self._with_path_holding)

    def matches(self, typed: str) -> Iterator[tuple[Rank, NameMatch]]:
        """Best first, as far as is read. A file may come more than once."""
        typed = " ".join(fold(typed).split()).encode(errors="replace").decode()
        for rank, number in self._ranked(typed.removesuffix(".md") or typed):
            match = NameMatch(
                self._paths[number], KINDS[self._kinds[number]], self._aliases[number]
            )
            yield (*rank, len(self._names[number]), self._kinds[number]), match

    def _ranked(self, typed: str) -> Iterator[tuple[Rank, int]]:
        """Names that start with it, hold it, hold its words, hold its letters, or nearly do."""
        if typed in self._names:
            for tier, part in enumerate((f"\n{typed}", f" {typed}", typed)):
                yield from zip(repeat((tier,)), self._names.containing(part))
        with_all_words = self._everything
        for word in typed.replace("/", " ").split()[:_MOST_WORDS]:
            with_all_words = with_all_words and with_all_words & self._placed(word)
        yield from zip(repeat((3,)), self._members(with_all_words))
        yield from self._nearly(typed.replace(" ", ""))

    def _nearly(self, letters: str) -> Iterator[tuple[Rank, int]]:
        forgives = len(letters) >= _SHORTEST_WITH_TYPO
        with_all, but_one = self._everything, self._everything * forgives
        for letter in dict.fromkeys(letters):
            if with_all or but_one:
                holding = self._named(letter)
                with_all, but_one = with_all & holding, (but_one & holding | with_all) * forgives
        likely = chain(self._members(with_all), self._members(but_one & ~with_all))
        numbers = list(islice(likely, _MOST_COMPARED))
        if not numbers:
            return
        from rapidfuzz import fuzz, process
        from rapidfuzz.distance import LCSseq

        names, least = [self._names[number] for number in numbers], len(letters) - forgives
        found = process.extract(
            letters, names, scorer=LCSseq.similarity, score_cutoff=least, limit=_MOST_NEAR
        )
        scored = [(-size, -fuzz.partial_ratio(letters, name), at) for name, size, at in found]
        for size, closeness, at in sorted(scored):
            # A missing letter is a typo only where the others stand together.
            if -size == len(letters) or -closeness >= 70:
                yield (4, size, closeness), numbers[at]

    def _named(self, part: str) -> int:
        return self._letters[part] if part in self._letters else self._others(part)

    def _with_path_holding(self, word: str) -> int:
        holding = [word in folder for folder in self._folders]
        below = bytes(map(holding.__getitem__, self._parents)) if any(holding) else b""
        return int.from_bytes(below) | self._named(word)

    def _members(self, entries: int) -> Iterator[int]:
        return (found.start() for found in re.finditer(b"\1", entries.to_bytes(len(self._kinds))))
