"""Full-text search of conversations, for English and CJK alike."""

import re
import unicodedata
from itertools import count

from echoink_tui.store.database import Database

# Not compiled here, which would cost every launch 3 ms.
_CJK = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]"
_TURNS_FOR_EACH_HIT = 8
_PAGES_FOR_EACH_STEP = 200


def searchable(text: str) -> str:
    """Each CJK character becomes a word, so that a phrase query finds any run of them."""
    return text if text.isascii() else re.sub(_CJK, r" \g<0> ", unicodedata.normalize("NFKC", text))


def match_expression(query: str) -> str:
    """Every word of `query` must occur, each as the start of a word. Any text is valid."""
    phrases = (re.findall(r"[^\W_]+", searchable(word)) for word in query.split())
    return " ".join(
        f'"{" ".join(words)}"'
        + ("" if not words[-1].isascii() and re.match(_CJK, words[-1]) else "*")
        for words in phrases
        if words
    )


def matching_turns(database: Database, query: str, archived: bool, limit: int) -> dict[str, str]:
    """The newest matching turn of each conversation, for at least `limit` of them if it is set.

    The index is read from its newest end, and only as far as needed: a common word costs no
    more than a rare one.
    """
    found: dict[str, str] = {}
    before = 2**62
    for page in count():
        size = limit * _TURNS_FOR_EACH_HIT * 4**page
        rows = database.rows(
            "SELECT conversation, turns.id FROM turn_text"
            " CROSS JOIN turns ON turns.id = turn_text.rowid"
            " CROSS JOIN conversations ON conversations.id = conversation"
            " WHERE turn_text MATCH ? AND turn_text.rowid < ? AND archived = ?"
            " ORDER BY turn_text.rowid DESC LIMIT ?",
            *(match_expression(query) or '""', before, archived, size),
        )
        for conversation, before in rows:
            found.setdefault(conversation, str(before))
        if len(rows) != size or len(found) >= limit:
            break
    return found


def sweep(database: Database) -> bool:
    """FTS5 only marks words as deleted, until all of its segments are merged into one.

    That rewrites the whole index, so it is done in steps, as SQLite's manual describes for the
    `merge` command. The state is in the file, so a crash only postpones it.
    """
    state = "SELECT state FROM index_sweep"
    if database.rows(state) == [("done",)]:
        return False
    with database.transaction() as connection:
        begins, before = database.rows(state) == [("due",)], connection.total_changes
        pages = -_PAGES_FOR_EACH_STEP if begins else _PAGES_FOR_EACH_STEP
        connection.execute("INSERT INTO turn_text (turn_text, rank) VALUES ('merge', ?)", [pages])
        goes_on = connection.total_changes - before > 1
        connection.execute("UPDATE index_sweep SET state = ?", ["begun" if goes_on else "done"])
    if not goes_on:
        database.empty_log()
    return goes_on


def excerpt(text: str, query: str, length: int) -> str:
    """About `length` characters, from shortly before the first word of `query` that occurs."""
    words = "|".join(map(re.escape, query.split()))
    match = re.search(words, text, re.IGNORECASE) if words else None
    start = max(match.start() - length // 6, 0) if match and match.end() > length // 2 else 0
    return "…" * bool(start) + text[start : start + 2 * length]
