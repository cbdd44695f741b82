"""Digests sources by extraction: a note of each one's most telling sentences, word for word."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from echoink_tui.backends.builtin.turn import Turn
from echoink_tui.i18n import _

OPENING = "Digest these sources into the wiki."
"""How a Knowledge run's request begins."""

_BLOCK = re.compile(
    r"^\[file: (.+?), cited as ([\[`].+[\])`])(?:, part .*)?\]\n((?:>.*\n?)*)", re.M
)
_SENTENCE = re.compile(r"\S.*?(?:[.!?][\"”’)]*(?=\s|\Z)|[。！？][”」]*|\Z)", re.DOTALL)
_NOT_PROSE = re.compile(
    r"```.*?(?:```|\Z)|%%.*?%%|<!--.*?(?:-->|\Z)|^[ \t]*[#|!<][^\n]*", re.M | re.DOTALL
)
_BLOCK_MARKS = re.compile(r"^[ \t]*(?:>[ \t]*)+", re.MULTILINE)
_NEXT_BLOCK = re.compile(r"\n\s*\n|(?:\n|\A)[ \t]*(?:[-*+]|\d+[.)])[ \t]+")
_LIVE_MARKUP = re.compile(r"\[\[|\]\(|\[\^|(?<!\S)#\w|(?:raw|inbox|outputs)/")
_TERM = re.compile(r"[\u3400-\u9fff]{2}|[^\W\d_\u3400-\u9fff]{4,}")
_WORD = re.compile(r"[\u3400-\u9fff]{2}|[^\W\u3400-\u9fff]+")
_QUOTES = 4
_WORDS = range(6, 90)


class Source(NamedTuple):
    path: str
    link: str
    text: str


def label_of(path: str, link: str, number: int, total: int) -> str:
    """How a run names a source, in its request and above its text."""
    return f"{path}, cited as {link}" + (f", part {number} of {total}" if total > 1 else "")


def respond(turn: Turn) -> bool:
    if OPENING not in turn.request.split("\n", 1)[0]:
        return False
    for path, link, quoted in _BLOCK.findall(turn.references):
        source = Source(path, link, re.sub(r"(?m)^> ?", "", quoted))
        turn.say(_digest(turn, source) + "\n\n")
    return True


def telling_sentences(text: str) -> list[str]:
    """Those richest in the words that the text comes back to, in their own order."""
    from echoink_tui.vault.properties import body_start

    found = list(dict.fromkeys(_sentences(text[body_start(text) :])))
    whole = [sentence for sentence in found if len(_WORD.findall(sentence)) in _WORDS] or found
    terms = {sentence: set(_TERM.findall(sentence.lower())) for sentence in whole}
    counts = Counter(term for used in terms.values() for term in used)

    def weight(sentence: str) -> float:
        return sum(counts[term] for term in terms[sentence]) / (len(terms[sentence]) + 4)

    best = set(sorted(whole, key=weight, reverse=True)[:_QUOTES])
    return [sentence for sentence in whole if sentence in best]


def _sentences(text: str) -> Iterator[str]:
    for block in _NEXT_BLOCK.split(_NOT_PROSE.sub("\n\n", _BLOCK_MARKS.sub("", text))):
        for sentence in _SENTENCE.findall(block):
            if _WORD.search(sentence) and not _LIVE_MARKUP.search(sentence):
                yield " ".join(sentence.split())


def _digest(turn: Turn, source: Source) -> str:
    from echoink_tui.changes.text import as_text

    path, title = _page_for(source.path)
    file = turn.session.cwd / path
    seen = file.read_bytes() if file.is_file() else None
    lead = _("Passages from {link}, picked by code.").format(link=source.link)
    before = as_text(seen) if seen else f"# {title}\n\n{lead}\n"
    quotes = [quote for quote in telling_sentences(source.text) if quote not in before]
    if not quotes:
        return _("I found no new sentence to quote in {link}.").format(link=source.link)
    blocks = "".join(f"\n> {quote}\n> — {source.link}\n" for quote in quotes)
    if not turn.write(path, before + blocks, seen=seen):
        return _("That was not allowed, so I wrote nothing.")
    return _("Quoted {link}.").format(link=source.link)


def _page_for(source: str) -> tuple[str, str]:
    """The folders of the source are kept, so that two of one name get a page each."""
    stem = re.sub(r"[\[\]|#^]", "", source.removeprefix("raw/").rpartition(".")[0])
    return f"wiki/sources/{stem} (quotes).md", stem.rpartition("/")[2]
