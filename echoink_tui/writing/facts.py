"""Finds the numbers, links and names that a candidate adds or loses. No model is involved."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from echoink_tui.writing.chinese_names import chinese_names

Kind = Literal["number", "link", "name"]

_LINK = re.compile(
    r"\[\[([^\]|\n]+?)(?:\\?\|[^\]\n]*)?\]\]|\]\(<?([^)>\n]+)>?\)"
    r"|(https?://[^\s<>\"）。，]*[\w/=]|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)",
    re.ASCII,
)
_LIST_MARK = re.compile(r"^\s*\d+[.)] ", re.MULTILINE)
_NUMBER = re.compile(r"(?:(?<![\w%)])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)*(?: ?%)?")
_CHINESE_AMOUNT = re.compile(
    "[一二两三四五六七八九十][十百千万亿][零一二两三四五六七八九十百千万亿]*"
)
_WORD = re.compile(r"[A-Za-zÀ-ɏͰ-ӿ]+")
_TITLE = re.compile("《[^《》\n]+》")
_OPENS_SENTENCE = re.compile(r"(?:\A|[.!?:\n|\"“])[\s\W]*\Z")


@dataclass(frozen=True)
class Flag:
    kind: Kind
    text: str
    appeared: bool
    """Else it vanished."""


def flag_changes(before: str, after: str, context: str, *, names: bool = True) -> list[Flag]:
    """`context` is the text around, which shows whether a word that opens a sentence is a name."""
    known = set(_names(f"{before}\n{after}\n{context}")) if names else set()
    old, new = _facts(before, known), _facts(after, known)
    appeared, vanished = (
        _chinese_only_in(*pair) * names for pair in ((after, before), (before, after))
    )
    return [
        *(Flag(key[0], text, True) for key, text in new.items() if key not in old),
        *(Flag("name", name, True) for name in appeared),
        *(Flag(key[0], text, False) for key, text in old.items() if key not in new),
        *(Flag("name", name, False) for name in vanished),
    ]


def _chinese_only_in(text: str, other: str) -> list[str]:
    """The other text is searched for the letters, since it may lack the sign of a name."""
    found = dict(chinese_names(_TITLE.sub(" ", _LINK.sub(" ", text))))
    return [shown for letters, shown in found.items() if letters not in other]


def _facts(text: str, names: set[str]) -> dict[tuple[Kind, object], str]:
    facts: dict[tuple[Kind, object], str] = {}
    for found in _LINK.finditer(text):
        target = next(filter(None, found.groups())).strip()
        facts["link", target] = target
    prose = _LIST_MARK.sub("", _LINK.sub(" ", unicodedata.normalize("NFKC", text)))
    for number in (*_NUMBER.findall(prose), *_CHINESE_AMOUNT.findall(prose)):
        facts["number", _value(number)] = number
    for name in (*_WORD.findall(prose), *_TITLE.findall(prose)):
        if name in names:
            facts["name", name] = name
    return facts


def _value(number: str) -> object:
    """1,200 and 1200 are one number."""
    digits = number.replace(",", "").rstrip(" %")
    is_plain = re.fullmatch(r"-?\d+(?:\.\d+)?", digits)
    return Decimal(digits) if is_plain else digits, number.endswith("%")


def _names(text: str) -> Iterator[str]:
    """Words with a capital that the start of a sentence or a heading does not explain."""
    prose = _LINK.sub("_", unicodedata.normalize("NFKC", text))
    yield from _TITLE.findall(prose)
    for found in _WORD.finditer(prose):
        word, start = found[0], found.start()
        if len(word) > 1 and not word.islower():
            in_heading = prose.startswith("#", prose.rfind("\n", 0, start) + 1)
            opens = in_heading or _OPENS_SENTENCE.search(prose[max(start - 12, 0) : start])
            if not opens or not word[1:].islower():
                yield word
