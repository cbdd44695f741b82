"""What a search asks for. Any text is a valid query."""

import re
from dataclasses import dataclass
from functools import cached_property

from echoink_tui.vault.links import Span
from echoink_tui.vault.names import fold
from echoink_tui.vault.prose import strip_markup
from echoink_tui.vault.words import analyzer, query_words

_OPERATOR = re.compile(r'(?<!\S)(-?)(tag|path):(?:"([^"]*)"?|(\S*))', re.IGNORECASE)
_PHRASE = re.compile(r'"([^"]+)"')
_LONGEST = 4000
_SNIPPET = 200
_LEAD = 40
_MOST_STEMS = 32


@dataclass(frozen=True)
class Condition:
    field: str
    """`tag` or `path`."""
    value: str
    negated: bool


@dataclass(frozen=True)
class Query:
    text: str
    """All but the conditions."""
    phrases: tuple[str, ...]
    conditions: tuple[Condition, ...]

    @cached_property
    def terms(self) -> list[str]:
        return analyzer().analyze(" ".join(self._words))

    @property
    def is_question(self) -> bool:
        """Whether there is a sentence around the phrases, not just a keyword or two."""
        return len(query_words(_PHRASE.sub("", self.text))) > 2

    def best_line(self, passage: str) -> tuple[int, str]:
        """The line that matches best, counted from 0, and a snippet of it."""
        lowered = passage.lower()
        present = [stem for stem in self._stems if stem in lowered]
        best, best_weight = 0, -1.0
        for number, line in enumerate(lowered.split("\n")):
            if line.strip():
                weight: float = sum(len(stem) for stem in present if stem in line)
                if line[0] == "#":  # the title is shown anyway
                    weight = weight / 4 - 0.1
                if weight > best_weight:
                    best, best_weight = number, weight
        text = strip_markup(passage.split("\n")[best])
        places = [at for stem in present[:3] if (at := text.lower().find(stem)) >= 0]
        start = max(0, min(min(places, default=0) - _LEAD, len(text) - _SNIPPET))
        start = (start and text.find(" ", start, start + _LEAD // 2) + 1) or start
        cut = len(text) > start + _SNIPPET
        return best, "…" * bool(start) + text[start : start + _SNIPPET] + "…" * cut

    def highlights(self, text: str) -> list[Span]:
        """Where the words asked for stand in `text`."""
        stems = (
            rf"(?<![a-z0-9]){re.escape(stem)}[a-z]*" if stem.isascii() else re.escape(stem)
            for stem in self._stems
        )
        pattern = "|".join(stems)
        return [found.span() for found in re.finditer(pattern, text, re.I)] if pattern else []

    @cached_property
    def _words(self) -> list[str]:
        return query_words(self.text)

    @cached_property
    def _stems(self) -> list[str]:
        """How matching words start, longest first. `studi` comes from `study` too."""
        stems = {term.removesuffix("i") if len(term) > 3 else term for term in self.terms}
        stems |= {fold(phrase) for phrase in self.phrases}
        stems |= {word for word in self._words if not word.isascii() and word.isalnum()}
        return sorted(stems, key=lambda stem: (-len(stem), stem))[:_MOST_STEMS]


def parse_query(text: str) -> Query:
    text = text[:_LONGEST].encode(errors="replace").decode()
    conditions = tuple(
        Condition(field.lower(), value, bool(minus))
        for minus, field, quoted, bare in _OPERATOR.findall(text)
        if (value := fold(quoted or bare).removeprefix("#"))
    )
    text = _OPERATOR.sub("", text)
    return Query(text, tuple(_PHRASE.findall(text)), conditions)
