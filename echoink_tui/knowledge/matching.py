"""Finds a quote in a text, ignoring only white space, markup, quote marks and Unicode form."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice

from echoink_tui.vault.links import Span
from echoink_tui.vault.properties import body_start

BLANK = "\u200b"
SUBSTANCE = 5
"""The words that a quote needs to be evidence."""

_UNSPACED = (
    r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
)
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+(?:['’.-][^\W_{_UNSPACED}]+)*")
_WORDS_PER_LETTER = 0.625
# One character of a word or number that goes on; a match must not begin or end inside one.
_JOINED = re.compile(rf"[^\W_{_UNSPACED}]{{2}}|\w[\u0300-\u036f]")
_DECIMAL = re.compile(r"\d[.,]\d")
_IGNORED = re.compile(r"[\s`'\"‘’‚‛“”„‟«»‹›「」『』〝〞〟\xad\u200b-\u200f\u2060\ufeff\ufe0f]+")
_MARKUP = re.compile(
    r"^(?:[ \t]*(?:>|#{1,6}(?=[ \t])|[-+](?=[ \t])))+"
    r"|\*(?<!\d\*)(?<!\d\\\*)\**|\*+(?!\d)|_+|~~|==(?! )|==(?<! ==)"
    r"|\\(?=[!-/:-@\[-`{-~])"
    r"|</?(?:b|i|u|em|strong|mark|span|code|br)\b(?: \w+=\"[^\"<>\n]*\")* ?/?>"
    r"|!?\[\[(?:[^\[\]|\n]{1,300}\|)?|\]\]"
    r"|!?\[|\]\((?:[^()\s]|\([^()\s]*\)){0,2000}+(?: \"[^\"\n]*\")?\)",
    re.MULTILINE,
)
_LEFT_OUT = re.compile(r"\A\s*(?:\[?(?:\.{3}|…+)\]?)?|(?:\[?(?:\.{3}|…+)\]?)?[\s\"”」]*\Z")
_CHUNK = 2048
_MATCHES_TRIED = 200


def words_in(text: str) -> float:
    """Letters of scripts without spaces count as a part of a word each."""
    return len(_WORD.findall(text)) + _WORDS_PER_LETTER * len(_UNSPACED_LETTER.findall(text))


def without_markup(text: str) -> str:
    """Of the same length, so that offsets still hold."""
    return _MARKUP.sub(lambda found: BLANK * len(found[0]), text)


def essence(quote: str) -> str:
    """What must be in the source, letter for letter."""
    return _squeezed(without_markup(_LEFT_OUT.sub("", quote.strip().lstrip('"“「'))))


class SourceText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._found: dict[str, Span | None] = {}

    def find(self, quote: str) -> Span | None:
        """Where the quote stands, in running text if it is there too."""
        # Each part of a long source has all of a page's earlier quotes checked again.
        if quote not in self._found:
            self._found[quote] = self._search(quote)
        return self._found[quote]

    def _search(self, quote: str) -> Span | None:
        first = None
        for span in islice(self._spans(essence(quote)), _MATCHES_TRIED):
            if self._is_running_text(span):
                return span
            first = first or span
        return first

    def has_substance(self, span: Span) -> bool:
        """A title is no evidence of having read, nor are a few words, unless they are all."""
        words = words_in(self.bare[span[0] : span[1]])
        if words >= SUBSTANCE and self._is_running_text(span):
            return True
        if len(self.text) - self._body > _CHUNK:
            return False
        running = re.sub(r"(?m)^#{1,6} .*", "", self.text[self._body :])
        is_all = not running.strip() or self._is_running_text(span)
        return is_all and words > 0 and words >= words_in(without_markup(running))

    def line_of(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    @cached_property
    def _body(self) -> int:
        return body_start(self.text)

    @cached_property
    def bare(self) -> str:
        """With `BLANK` in place of markup."""
        return without_markup(self.text)

    @cached_property
    def _index(self) -> tuple[str, list[int]]:
        """The squeezed text, and where in it each chunk of the original begins."""
        starts = range(0, len(self.bare), _CHUNK)
        chunks = [_squeezed(self.bare[start : start + _CHUNK]) for start in starts]
        return "".join(chunks), [0, *accumulate(map(len, chunks))]

    def _spans(self, wanted: str) -> Iterator[Span]:
        squeezed = self._index[0]
        at = squeezed.find(wanted) if wanted else -1
        while at >= 0:
            start, end = self._offset(at + 1) - 1, self._offset(at + len(wanted))
            whole = len(_squeezed(self.bare[start:end])) == len(wanted)
            if whole and not self._cuts_a_word(start) and not self._cuts_a_word(end):
                yield start, end
            at = squeezed.find(wanted, at + 1)

    def _offset(self, length: int) -> int:
        """The shortest start of the text that squeezes to at least `length`."""
        starts = self._index[1]
        chunk = bisect_right(starts, length - 1) - 1
        base = chunk * _CHUNK
        return base + bisect_left(
            range(_CHUNK + 1),
            length - starts[chunk],
            key=lambda size: len(_squeezed(self.bare[base : base + size])),
        )

    def _cuts_a_word(self, at: int) -> bool:
        """`safe` is not in `unsafe`, nor `5 mg` in `2.5 mg`, nor `can` in `can't`."""
        text = self.bare
        if at == 0:
            return False
        if text[at - 1].isalpha() and text[at : at + 2] in ("'t", "’t"):
            return True
        decimal = _DECIMAL.search(text, max(0, at - 2), at + 2)
        return bool(decimal or _JOINED.match(text, at - 1))

    def _is_running_text(self, span: Span) -> bool:
        line = self.text.rfind("\n", 0, span[0]) + 1
        is_heading = re.match(r"#{1,6} ", self.text[line : line + 7])
        return span[0] >= self._body and not (is_heading and "\n" not in self.text[slice(*span)])


def _squeezed(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text))
