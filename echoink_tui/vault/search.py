"""Ranked passages for a query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import tantivy
from tantivy import Occur

from echoink_tui.vault.fulltext import Clause
from echoink_tui.vault.index import Index
from echoink_tui.vault.names import fold
from echoink_tui.vault.query import Query


@dataclass(frozen=True)
class Hit:
    path: str
    title: str
    line: int
    """The line that matches best."""
    snippet: str
    """That line without markup, cut to about 200 characters."""
    score: float
    heading: str
    passage: str
    """The section around it, exactly as written."""
    passage_line: int


def search(
    index: Index,
    query: Query,
    limit: int,
    *,
    folders: Sequence[str],
    allows: Callable[[str], bool],
    each_note_once: bool,
    unfinished: bool,
) -> list[Hit]:
    if not query.terms and (query.text.strip() or not query.conditions):
        return []
    text = index.fulltext()
    words = text.words(query, unfinished=unfinished) if query.terms else tantivy.Query.all_query()
    clauses: list[Clause] = [(Occur.Must, words)]
    if folders:
        clauses.append((Occur.Must, text.among("folder", [fold(f).strip("/") for f in folders])))
    for condition in query.conditions:
        if condition.field == "tag":
            chosen = text.among("tag", [condition.value.rstrip("/")])
        else:
            files = index.rows("SELECT id FROM files WHERE instr(folded, ?)", condition.value)
            chosen = text.among("file", [file for (file,) in files])
        clauses.append((Occur.MustNot if condition.negated else Occur.Must, chosen))

    def best(required: list[Clause]) -> list[Hit]:
        whole = tantivy.Query.boolean_query(required) if len(required) > 1 else words
        ranked = text.ranked(whole, limit, each_note_once=each_note_once)
        allowed = islice((row for row in ranked if allows(row[1])), limit)
        hits = []
        for score, path, title, heading, line, passage in allowed:
            offset, snippet = query.best_line(passage)
            hits.append(Hit(path, title, line + offset, snippet, score, heading, passage, line))
        return sorted(hits, key=lambda hit: (-hit.score, hit.path, hit.line))

    hits = best(clauses + [(Occur.Must, text.phrase(phrase)) for phrase in query.phrases])
    # In a question, quotation marks are often only punctuation.
    return best(clauses) if not hits and query.phrases and query.is_question else hits
