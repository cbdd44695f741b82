"""Turns English, Chinese, Japanese, Korean and mixed text into search terms.

Words are stemmed. Scripts without spaces give each character and each pair of neighbours,
in reading order, so that a phrase is a run of terms in any script.
"""

import re
import unicodedata
from functools import cache
from itertools import chain
from operator import add
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tantivy import TextAnalyzer

_UNSPACED = re.compile(
    "[\u0e01-\u0e30\u3005\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff"
    "\uac00-\ud7a3\U00020000-\U000323af]+"
)
_WORD = re.compile(r"[^\W_]+")
_LONGEST_TERM = 80
_STOP_WORDS = """
    a about after all also am an and any anyone are as at be because been before being between
    both but by can could did do does doing done each either for from had has have having he her
    here him his how i if in into is it its just may me might more most much must my no nor not of
    on onto or other our please s shall she should so some such t than that the their them then
    there these they this those through to too under until upon us very was we were what when where
    whether which while who whom whose why will with within would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def spaced(text: str) -> str:
    """`text` in the form that `analyzer` expects."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).encode(errors="replace").decode()
    return _UNSPACED.sub(_characters_and_pairs, text)


def terms(text: str) -> list[str]:
    """The terms to store for a text, in order."""
    return analyzer().analyze(spaced(text))


def query_terms(text: str) -> list[str]:
    """The terms to look for: no stop words unless that leaves nothing. Repeats are kept."""
    return analyzer().analyze(" ".join(query_words(text)))


def query_words(text: str) -> list[str]:
    """`query_terms` before stemming."""
    words = spaced(text).lower()
    telling = _WORD.sub(lambda word: "" if word[0] in STOP_WORDS else word[0], words)
    return (telling if _WORD.search(telling) else words).split()


@cache
def analyzer() -> "TextAnalyzer":
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    return (
        TextAnalyzerBuilder(Tokenizer.simple())
        .filter(Filter.remove_long(_LONGEST_TERM))
        .filter(Filter.lowercase())
        .filter(Filter.ascii_fold())
        .filter(Filter.stemmer("english"))
        .build()
    )


def _characters_and_pairs(found: re.Match[str]) -> str:
    run = found[0]
    steps = chain.from_iterable(zip(run, map(add, run, run[1:]), strict=False))
    return f" {' '.join(steps)} {run[-1]} "
