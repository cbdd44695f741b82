"""Text and queries in the form that SQLite's full-text index needs for English and CJK alike."""

import re
import unicodedata

_CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]")


def searchable(text: str) -> str:
    """Each CJK character becomes a word, so that a phrase query finds any run of them."""
    return text if text.isascii() else _CJK.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


def match_expression(query: str) -> str:
    """Every word of `query` must occur, each as the start of a word. Any text is valid."""
    phrases = (re.findall(r"[^\W_]+", searchable(word)) for word in query.split())
    return " ".join(f'"{" ".join(words)}"*' for words in phrases if words)
