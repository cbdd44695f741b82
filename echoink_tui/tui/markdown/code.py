"""Highlighted code."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from echoink_tui.tui.markdown.lines import Line, Span, wrap

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_ROLES = {
    "Comment": "muted em",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String": "success",
    "Literal.Number": "warning",
    "Keyword.Constant": "warning",
    "Name.Function": "primary",
    "Name.Class": "primary strong",
    "Name.Builtin": "primary",
    "Name.Decorator": "warning",
    "Name.Tag": "primary",
    "Name.Attribute": "warning",
    "Name.Variable": "warning",
    "Generic.Inserted": "success",
    "Generic.Deleted": "error",
    "Generic.Heading": "primary strong",
    "Generic.Subheading": "primary",
    "Generic.Prompt": "muted",
}
# Some lexers take quadratic time on one long line, and minified text gains nothing by colour.
_LONGEST_HIGHLIGHTED = 500
_PADDING = (Span(" ", "panel"),)


def code_lines(
    code: str, language: str, width: int, source: int = 0, *, is_open: bool = False
) -> list[Line]:
    """While a fence `is_open`, each line is highlighted alone, and so only once."""
    rows = code.removesuffix("\n").expandtabs(4).split("\n")
    styled: Sequence[Sequence[Span]]
    if not language or max(map(len, rows)) > _LONGEST_HIGHLIGHTED:
        styled = [[Span(row)] for row in rows]
    elif is_open:
        styled = [_highlight_row(row, language) for row in rows]
    else:
        styled = _highlight("\n".join(rows), language)
    return [
        Line(line.spans, _PADDING, line.joiner, source + index, "panel")
        for index, spans in enumerate(styled)
        for line in wrap(spans, width - 2, words=False)
    ]


@lru_cache(maxsize=256)
def _highlight_row(row: str, language: str) -> Sequence[Span]:
    return _highlight(row, language)[0]


@lru_cache(maxsize=16)
def _highlight(code: str, language: str) -> Sequence[Sequence[Span]]:
    lexer = _lexer(language.lower())
    if lexer is None:
        return [[Span(row)] for row in code.split("\n")]
    rows: list[list[Span]] = [[]]
    for token, text in lexer.get_tokens(code + "\n"):
        roles = _roles(token)
        for index, piece in enumerate(text.split("\n")):
            if index:
                rows.append([])
            row = rows[-1]
            if row and (row[-1].roles == roles or piece.isspace()):
                row[-1] = Span(row[-1].text + piece, row[-1].roles)
            elif piece:
                row.append(Span(piece, roles))
    return rows[: code.count("\n") + 1]


@cache
def _roles(token: tuple[str, ...]) -> str:
    return _ROLES.get(".".join(token[:2])) or _ROLES.get(".".join(token[:1]), "")


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asking for an unknown name would scan every installed package for plug-ins.
    if any(language in aliases for _name, aliases, *_files in get_all_lexers(plugins=False)):
        return get_lexer_by_name(language, stripnl=False)
    return None
