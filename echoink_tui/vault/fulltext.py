"""The passages of all notes in tantivy, ranked by BM25."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import tantivy
from tantivy import Occur

from echoink_tui.vault.names import fold, folder_of, lineage
from echoink_tui.vault.query import Query
from echoink_tui.vault.words import analyzer, terms

if TYPE_CHECKING:
    from echoink_tui.vault.extract import Extract

Clause = tuple[Occur, tantivy.Query]

_HEAP_BYTES = 48_000_000
_COMPLETIONS = 12
_MOST_PAIRS = 24
_PAIR_WEIGHT = 0.2
_SHORTEST_STEM = 3


class FullText:
    def __init__(self, folder: Path) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("file", indexed=True, fast=True)
        builder.add_text_field("text", tokenizer_name="words")
        builder.add_text_field("tag", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("folder", tokenizer_name="raw", index_option="basic")
        builder.add_bytes_field("passage", stored=True)
        self._schema = builder.build()
        self._index = tantivy.Index(self._schema, str(folder))
        self._index.register_tokenizer("words", analyzer())
        self._index.config_reader("manual")

    def reload(self) -> None:
        self._index.reload()

    @contextmanager
    def writing(self) -> Iterator[tantivy.IndexWriter]:
        writer = self._index.writer(_HEAP_BYTES, num_threads=1)
        try:
            yield writer
        finally:
            writer.wait_merging_threads()

    def ranked(
        self, query: tantivy.Query, wanted: int, *, each_note_once: bool
    ) -> Iterator[tuple[float, str, str, str, int, str]]:
        """Score, path, title, heading, line and text, best first, for as long as is needed."""
        searcher = self._index.searcher()
        seen: set[object] = set()
        offset, size = 0, min(wanted * 4, max(searcher.num_docs, 1))
        while True:
            hits = searcher.search(query, size, count=False, offset=offset).hits
            files = searcher.fast_field_values("file", [address for _score, address in hits])
            for (score, address), file in zip(hits, files, strict=True):
                if not (each_note_once and file in seen):
                    seen.add(file)
                    yield (score, *json.loads(searcher.doc(address)["passage"][0]))
            if len(hits) < size:
                return
            offset, size = offset + size, size * 4

    def words(self, query: Query, *, unfinished: bool) -> tantivy.Query:
        """Any of the words, the more the better."""
        clauses = [
            tantivy.Query.boost_query(self._term("text", term), count)
            if count > 1
            else self._term("text", term)
            for term, count in Counter(query.terms).items()
        ]
        # Words that stand together as they do in the query earn a little more. Scripts
        # without spaces have their pairs already.
        pairs = dict.fromkeys(pair for pair in pairwise(query.terms) if "".join(pair).isascii())
        for pair in islice(pairs, _MOST_PAIRS):
            together = tantivy.Query.phrase_query(self._schema, "text", [*pair])
            clauses.append(tantivy.Query.boost_query(together, _PAIR_WEIGHT))
        if unfinished and (last := re.search(r"[^\W_]+\Z", query.text)):
            completions = [self._term("text", term) for term in self._completions(fold(last[0]))]
            best = tantivy.Query.disjunction_max_query(completions)
            clauses.append(tantivy.Query.boost_query(best, 0.7))
        return tantivy.Query.boolean_query([(Occur.Should, clause) for clause in clauses])

    def phrase(self, text: str) -> tantivy.Query:
        words: list[str | tuple[int, str]] = [*terms(text)]
        if len(words) > 1:
            return tantivy.Query.phrase_query(self._schema, "text", words)
        return self._term("text", str(words[0])) if words else tantivy.Query.all_query()

    def among(self, field: str, values: Sequence[str | int]) -> tantivy.Query:
        """A filter on `file`, `tag` or `folder`, which adds nothing to the score."""
        chosen = tantivy.Query.term_set_query(self._schema, field, values)
        return tantivy.Query.const_score_query(chosen, 0.0)

    def _term(self, field: str, term: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, field, term, index_option="freq")

    def _completions(self, typed: str) -> list[str]:
        searcher = self._index.searcher()
        if len(typed) < 2:
            return []
        longer = searcher.terms_with_prefix("text", typed, limit=_COMPLETIONS)
        if longer or not typed.isascii():
            return [term for term, _count in longer]
        # `optimiza` has already passed the stem `optim`.
        stems = (typed[:size] for size in range(len(typed) - 1, len(typed) // 3, -1))
        known = (s for s in stems if len(s) >= _SHORTEST_STEM and searcher.doc_freq("text", s))
        return [next(known, typed)]


def documents(file: int, found: "Extract") -> Iterator[tantivy.Document]:
    folders = lineage(fold(folder_of(found.path)))
    for texts, stored in found.passages:
        document = tantivy.Document()
        document.add_integer("file", file)
        for text in texts:
            document.add_text("text", text)
        for tag in found.tag_filters:
            document.add_text("tag", tag)
        for folder in folders:
            document.add_text("folder", folder)
        document.add_bytes("passage", stored)
        yield document
