"""`echoink search`: ranked passages, one for each note."""

from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from echoink_tui.cli.common import (
    json_option,
    print_json,
    print_progress,
    print_result,
    vault_option,
)
from echoink_tui.cli.indexing import indexed_vault
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line

if TYPE_CHECKING:
    from echoink_tui.vault.search import Hit


@click.command(
    help=_('Search the notes. A query is any text, and may hold "a phrase", tag:name, path:part.'),
    short_help=_("Search the notes."),
)
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "--queries",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help=_("A file with one query on each line; - reads stdin."),
)
@click.option("--limit", type=click.IntRange(min=1), default=10, help=_("The most notes to show."))
@vault_option
@json_option
def command(
    words: tuple[str, ...], queries: TextIO | None, limit: int, vault: Path, as_json: bool
) -> None:
    if bool(words) == bool(queries):
        raise click.UsageError(_("Give either a query or --queries FILE."))
    opened = indexed_vault(vault)
    for query in (line.rstrip("\n") for line in queries) if queries else [" ".join(words)]:
        hits = opened.search(query, limit)
        if as_json:
            print_json({"query": query, "hits": [_as_json(hit) for hit in hits]})
            continue
        if queries:
            print_result(f"# {query}")
        for hit in hits:
            print_result(one_line(f"{hit.path}:{hit.line}: {hit.title}") + f"\n    {hit.snippet}")
        if not hits:
            print_progress(_("No note matches. Try fewer or other words."))


def _as_json(hit: "Hit") -> dict[str, object]:
    fields = ("path", "title", "line", "snippet", "heading")
    return {name: getattr(hit, name) for name in fields} | {"score": round(hit.score, 4)}
