"""The records as they stand, and finding the few that bear on a question."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import log

from echoink_tui.memory.records import STANDING_KINDS, Confirmation, Record, now
from echoink_tui.protocol.json_object import Json
from echoink_tui.vault.words import query_terms, terms

MOST_RECALLED = 8
_KEPT_FOR_STANDING_RULES = 3
_QUERY_CHARACTERS = 4_000
_QUERY_TERMS = 32
_SPARE_CANDIDATES = 300
_FILLERS = frozenset("的了是在和与吗呢吧啊我你他她它们这那什么有一个不要请のはがをにでと")


class Memories:
    """One revision of the index. It never changes, so threads may share it."""

    def __init__(self, memories: Sequence[Json], confirmations: Sequence[Json]) -> None:
        every = sorted(map(Record.of, reversed(memories)), key=lambda record: -record.updated_at)
        self.records = [record for record in every if record.ending != "deleted"]
        """Newest first, with those that are superseded or expired."""
        self.deleted = [record for record in every if record.ending == "deleted"]
        self.waiting = [Confirmation.of(stored) for stored in confirmations]

    def active(self) -> list[Record]:
        at = now()
        return [record for record in self.records if record.state(at) == "active"]

    def count_active(self) -> int:
        return len(self._expiries) - bisect_right(self._expiries, now())

    def search(self, query: str, limit: int, *, inactive_too: bool = False) -> list[Record]:
        """Records that share a word with `query`. Rare words count most, then confidence."""
        if not self.records:
            return []
        wanted = set(query_terms(query[:_QUERY_CHARACTERS])) - _FILLERS
        found = sorted((len(self._places[term]), term) for term in wanted & self._places.keys())
        scores: dict[int, float] = defaultdict(float)
        enough = limit + _SPARE_CANDIDATES
        for count, term in found[:_QUERY_TERMS]:
            weight = log(1 + len(self.records) / count)
            if len(term) == 1 and not term.isascii():
                weight /= 3  # one character of a longer word
            # Once rarer words have found enough, a common one only ranks what they found.
            places = self._places[term]
            for place in places if len(scores) < enough else places.intersection(scores):
                scores[place] += weight
        records, at = self.records, now()
        ranked = [(-score - records[p].confidence / 10, p) for p, score in scores.items()]
        heapq.heapify(ranked)
        best: list[Record] = []
        while ranked and len(best) < limit:
            record = records[heapq.heappop(ranked)[1]]
            if inactive_too or record.state(at) == "active":
                best.append(record)
        return best

    def recall(self, question: str) -> list[Record]:
        """The best matches, and then standing rules, which need no word in common."""
        matches, at = self.search(question, MOST_RECALLED), now()
        rules: list[Record] = []
        for record in self._standing:
            if len(rules) == max(_KEPT_FOR_STANDING_RULES, MOST_RECALLED - len(matches)):
                break
            if record.state(at) == "active" and record not in matches:
                rules.append(record)
        return matches[: MOST_RECALLED - len(rules)] + rules

    @cached_property
    def _expiries(self) -> list[float]:
        return sorted(record.expires_at for record in self.records if record.ending == "active")

    @cached_property
    def _standing(self) -> list[Record]:
        return [record for record in self.records if record.kind in STANDING_KINDS]

    @cached_property
    def _places(self) -> dict[str, set[int]]:
        places = defaultdict(list)
        for place, record in enumerate(self.records):
            for term in terms(record.statement):
                places[term].append(place)
        return {term: set(found) for term, found in places.items()}
