"""Answers with the vault's own words: its best passages, each with a link."""

import re
from typing import TYPE_CHECKING

from echoink_tui.backends.builtin.turn import Turn
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.vault.names import wikilink_to

if TYPE_CHECKING:
    from echoink_tui.vault.search import Hit

_QUOTES = 3
_FURTHER = 4
_WEAKEST = 0.4
"""A passage is quoted only if its score is at least this share of the best."""
_QUOTE_LENGTH = 600
_NOT_PROSE = re.compile(r"\s*(?:#{1,6} |```|~~~|!\[|$)")


def answer(turn: Turn) -> None:
    title = _("Search the vault for “{query}”").format(query=one_line(turn.request)[:80])
    with turn.tool("search", title) as call:
        hits = turn.vault.search(turn.request, _QUOTES + _FURTHER, privacy=turn.privacy)
        hits = [hit for hit in hits if hit.score >= hits[0].score * _WEAKEST]
        found = {"type": "text", "text": "\n".join(f"{hit.path}:{hit.line}" for hit in hits)}
        call["content"] = [{"type": "content", "content": found}]
    if not hits:
        turn.say(_("No note matches that. Try other words.") + "\n\n")
        turn.say(
            _(
                "I can also take notes: say `create a note called Ideas: first thought`, "
                "or `append a second thought to Ideas`."
            )
            + "\n\n"
        )
    else:
        turn.say(_("These passages match best:") + "\n\n")
    for hit in hits[:_QUOTES]:
        quoted = "".join(f"> {line}\n" for line in _quote(hit))
        turn.say(f"{quoted}>\n> — {wikilink_to(hit.path, hit.title)}\n\n")
    if further := [wikilink_to(hit.path, hit.title) for hit in hits[_QUOTES:]]:
        turn.say(_("See also: {links}").format(links=" · ".join(further)) + "\n\n")
    note = _("I am the built-in agent, not a language model: I only search, quote and take notes.")
    turn.say(f"*{note}*\n")


def _quote(hit: "Hit") -> list[str]:
    """The paragraph at the best line; after a heading, the one that follows."""
    lines = [line.rstrip() for line in hit.passage.split("\n")]
    best = hit.line - hit.passage_line
    prose = [number for number, line in enumerate(lines) if not _NOT_PROSE.match(line)]
    if not prose:
        return [hit.snippet or hit.title]
    first = last = next((number for number in prose if number >= best), prose[-1])
    room = _QUOTE_LENGTH - len(lines[first])
    if room < 0:
        return [hit.snippet if first == best else lines[first][:_QUOTE_LENGTH] + "…"]
    while last + 1 in prose and (room := room - len(lines[last + 1])) > 0:
        last += 1
    while first - 1 in prose and (room := room - len(lines[first - 1])) > 0:
        first -= 1
    return [line.removeprefix(">").removeprefix(" ") for line in lines[first : last + 1]]
