"""Says whose each change is: this turn's, or made meanwhile."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from echoink_tui.changes.activity import Window
from echoink_tui.changes.contents import Contents, Version
from echoink_tui.changes.entries import parents, path_key
from echoink_tui.changes.folding import fold
from echoink_tui.changes.records import Change, Owner
from echoink_tui.store.home import VaultHome

TRAIL_SECONDS = 0.05
_OWN_WRITE_SECONDS = 60
_FAR_SECONDS = 3
_NAMED, _MENTIONED, _POSSIBLE = 3, 2, 1


@dataclass(frozen=True, slots=True)
class Sighting:
    path: str
    at: float
    old: Version | None
    new: Version | None
    doubt: float = 0.0
    """How much earlier it may have been, where the disk's clock is not ours."""


class Claimant:
    """One turn's windows, with the paths that they name resolved."""

    def __init__(self, home: VaultHome, windows: Iterable[Window]) -> None:
        self._anywhere: list[Window] = []
        self._naming: dict[str, list[Window]] = defaultdict(list)
        keys = cache(partial(keys_of, home))  # a long turn names the same files again and again
        for window in windows:
            if window.anywhere:
                self._anywhere.append(window)
            for key in keys(tuple(window.paths)):
                self._naming[key.casefold()].append(window)

    def claim(self, sighting: Sighting) -> tuple[int, float]:
        """The stronger claim wins; of two alike, that of the call which started later."""
        name = sighting.path.rpartition("/")[2]
        claims = [(_NAMED, w.start) for w in self.naming(sighting.path) if _covers(w, sighting)]
        claims += [
            (_MENTIONED if name in window.command else _POSSIBLE, window.start)
            for window in self._anywhere
            if _covers(window, sighting)
        ]
        return max(claims, default=(0, -math.inf))

    def naming(self, path: str) -> list[Window]:
        places = [path.casefold(), *parents(path.casefold())] if self._naming else []
        return [window for place in places for window in self._naming.get(place, ())]


def keys_of(home: VaultHome, paths: Iterable[str]) -> set[str]:
    """A path stands both for itself and, if it is a link, for the file that it leads to."""
    keys = set()
    for path in set(paths):
        folder, name = os.path.split(os.path.join(home.root, path))
        itself = os.path.join(os.path.realpath(folder), name)
        keys |= {path_key(home.root, itself), path_key(home.root, os.path.realpath(itself))}
    return keys - {""}


class Attribution:
    def __init__(
        self,
        contents: Contents,
        turn: Claimant,
        others: Sequence[Claimant],
        own_writes: Mapping[tuple[str, bytes], Sequence[float]],
    ) -> None:
        self._contents, self._turn, self._others = contents, turn, others
        self._own_writes = own_writes

    def changes(self, sightings: Iterable[Sighting]) -> list[Change]:
        """At most two for a path: the turn's, and what happened to it meanwhile."""
        by_path: dict[str, list[Sighting]] = defaultdict(list)
        for sighting in sightings:
            by_path[sighting.path].append(sighting)
        found: list[Change] = []
        inside: dict[str, set[Owner]] = defaultdict(set)
        for path in sorted(by_path, reverse=True):  # so a folder comes after all that is in it
            if by_path[path][0].old == by_path[path][-1].new:
                continue
            steps = self._steps(by_path[path])
            if path in inside and all(s.is_folder and s.status != "modified" for s in steps):
                # A folder's time is that of its last entry, so it goes with its content.
                owners: tuple[Owner, ...] = ("named", "inferred", "meanwhile")
                owner = next(owner for owner in owners if owner in inside[path])
                steps = [replace(step, owner=owner) for step in steps]
            for own in (True, False):
                if part := [step for step in steps if step.is_own == own]:
                    found.append(change := fold(self._contents, part))
                    for folder in parents(path) if change.status != "modified" else ():
                        inside[folder].add(change.owner)
        return found

    def is_our_write(self, sighting: Sighting) -> bool:
        times = self._own_writes.get((sighting.path, sighting.new.key if sighting.new else b""), ())
        return any(-_FAR_SECONDS < sighting.at - at < _OWN_WRITE_SECONDS for at in times)

    def _steps(self, sightings: list[Sighting]) -> list[Change]:
        claims = [self._turn.claim(sighting) for sighting in sightings]
        reported = [w for w in self._turn.naming(sightings[0].path) if w.succeeded]
        # The agent says that it edited the file, yet nothing happened at that time.
        unplaced = bool(reported) and not any(rank for rank, _start in claims)
        steps = []
        for sighting, claim in zip(sightings, claims, strict=True):
            rival = max((other.claim(sighting) for other in self._others), default=(0, -math.inf))
            owner: Owner = "meanwhile"
            tangled = False
            if self.is_our_write(sighting):
                pass
            elif claim[0] and claim >= rival:
                owner = "named" if claim[0] == _NAMED else "inferred"
            elif unplaced and rival[0] < _NAMED:
                owner = "named"
                tangled = sighting.at > max(window.end for window in reported) + _FAR_SECONDS
            steps.append(Change(sighting.path, sighting.old, sighting.new, owner, tangled=tangled))
        return steps


def _covers(window: Window, sighting: Sighting) -> bool:
    after_start = sighting.at >= window.start
    before_end = sighting.at - sighting.doubt <= window.end + TRAIL_SECONDS
    if window.end < window.start:  # the clock was set back in between
        return after_start or before_end
    return after_start and before_end
