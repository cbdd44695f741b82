"""Markdown as one would read it aloud, for titles, summaries and snippets."""

import re

from echoink_tui.plaintext import one_line

_WIKILINK = re.compile(r"!?\[\[(?:[^\[\]|\n]*\|)?([^\[\]\n]*)\]\]")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\n]*\)")
_MARKS = re.compile(
    r"^(?:[ \t>]|#{1,6} |[-*+] (?:\[.\] )?|\[![\w-]+\][+-]?)+|</?[a-zA-Z][^<>\n]*>"
    r"|\*\*|==|~~|%%|`| \^[\w-]+\s*$",
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"\*(?<![\w*]\*)([^\s*](?:[^*\n]{0,200}[^\s*])?)\*(?!\w)")
_NOT_PROSE = re.compile(r"%%.*?%%|<!--.*?-->|```.*?(?:```|\Z)", re.DOTALL)
_PROSE_LINE = re.compile(r"^(?![ \t]*(?:#|\||!\[|<|---)).*\w.*", re.MULTILINE)
_OPENING = 3000


def strip_markup(text: str) -> str:
    if "[" in text:
        text = _MARKDOWN_LINK.sub(_label, _WIKILINK.sub(_label, text))
    return one_line(_EMPHASIS.sub(_label, _MARKS.sub("", text)))


def first_prose(body: str) -> str:
    lines = _PROSE_LINE.finditer(_NOT_PROSE.sub("", body[:_OPENING]))
    return next(filter(None, (strip_markup(line[0]) for line in lines)), "")


def _label(link: re.Match[str]) -> str:
    return link[1]
