"""Creates a note, or appends to one, when asked in English or Chinese."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from echoink_tui.backends.builtin.turn import Turn
from echoink_tui.i18n import _
from echoink_tui.vault.links import split_target
from echoink_tui.vault.names import UNLINKABLE, is_note, name_of, wikilink_to

_NAME = (
    r"""(?P<name>\[\[[^\n]+?\]\]|"[^"\n]+"|“[^”\n]+”|《[^》\n]+》|「[^」\n]+」|[^\n:：]{1,200}?)"""
)
_TEXT = r"(?P<text>.+)"
_POLITE = r"(?:(?:please|can you|could you)[ ,]+|请|麻烦|帮我)*"
_SAYING = (
    r"(?:\s*[:：\n]|,?\s+(?:that says|saying|containing|that contains|with(?: the)?"
    r"(?: text| content| words| body| line)?):?\s)\s*"
)
_ZH_SAYING = r"\s*(?:[，,]?\s*(?:内容[是为]?|写上|写入)[:：]?|[:：，,\n])\s*"
_THE_NOTE = r"(?:the end of )?(?:(?:the|my) )?(?:note |file )?"
_MAKE = r"(?:create|make|write|start|add|new)(?: me)?(?: an?)?(?: new)?"
_CALLED = r"(?: called| named| titled| about|:)"
_ZH_MAKE = r"(?:新建|创建|建立|写|建)(?:一?[个篇条份])?新?的?"
_ZH_CALLED = r"(?:名为|名叫|叫做|叫|标题[为是])"
_ZH_ADD = r"(?:追加|添加|加上|加入|补充|写入|加|写|记)"
_ZH_WITHIN = r"[^\S\n]*+(?:笔记)?(?:里面|里|中|的?末尾|的?最后)?[^\S\n]*+"

_CREATING = (
    rf"{_MAKE} (?:note|file){_CALLED}? {_NAME}(?:{_SAYING}{_TEXT}|[.!?]?)",
    rf"(?:create|make|write) (?P<name>\[\[[^\n]+?\]\]|\S+\.md)(?:{_SAYING}{_TEXT}|[.!?]?)",
    rf"{_ZH_MAKE}{_ZH_CALLED}\s*+{_NAME}\s*的?笔记(?:{_ZH_SAYING}{_TEXT}|。?)",
    rf"{_ZH_MAKE}笔记[，,:：]?\s*{_ZH_CALLED}?\s*+{_NAME}(?:{_ZH_SAYING}{_TEXT}|。?)",
)
_APPENDING = (
    rf"(?:append|add) to {_THE_NOTE}{_NAME}{_SAYING}{_TEXT}",
    rf"(?:append|add) (?:the (?:line|text) )?{_TEXT} to {_THE_NOTE}{_NAME}(?: note)?[.!?]?",
    rf"{_ZH_ADD}到(?:笔记)?\s*+{_NAME}{_ZH_WITHIN}[:：\n]\s*{_TEXT}",
    rf"[把将](?P<text>.+?){_ZH_ADD}到(?:笔记)?\s*+{_NAME}{_ZH_WITHIN}。?",
    rf"[在往向给](?:笔记)?\s*+{_NAME}{_ZH_WITHIN}{_ZH_ADD}(?:一[行句条])?[:：]?\s*{_TEXT}",
)
_PAIRS = (("[[", "]]"), ('"', '"'), ("“", "”"), ("《", "》"), ("「", "」"), ("'", "'"), ("`", "`"))
_NOT_IN_NAMES = re.compile(rf"[{UNLINKABLE}\x00-\x1f]")


@dataclass(frozen=True)
class Wish:
    creates: bool
    name: str
    text: str


def wishes(request: str) -> Iterator[Wish]:
    """The ways to read a request as one to write, the likeliest first."""
    for pattern in (*_CREATING, *_APPENDING):
        if found := re.fullmatch(_POLITE + pattern, request, re.IGNORECASE | re.DOTALL):
            name = _unquoted(found["name"], _PAIRS).partition("|")[0]
            yield Wish(pattern in _CREATING, name, _unquoted(found["text"] or "", _PAIRS[1:]))


def respond(turn: Turn) -> bool:
    for wish in wishes(turn.request):
        existing = _existing(turn, wish.name)
        # "Add a plugin to Obsidian" is a question, unless there is a note of that name.
        if wish.creates or existing or re.search(r"(?i)append|追加|\]\]|\.md\b", turn.request):
            turn.say(_carry_out(turn, wish, existing) + "\n")
            return True
    return False


def _carry_out(turn: Turn, wish: Wish, existing: str | None) -> str:
    from echoink_tui.changes.text import as_text
    from echoink_tui.changes.writing import read_file

    name = " ".join(_NOT_IN_NAMES.sub(" ", wish.name).split()).rstrip(".")
    path = existing or (name if is_note(name) else f"{name}.md")
    link = wikilink_to(path)
    turn.vault.locate(path)
    if turn.session.read_only:
        return _("This conversation is read-only, so I wrote nothing.")
    if existing and turn.vault.is_excluded(path, turn.privacy):
        return _("{link} has an excluded tag, so no agent may open it.").format(link=link)
    if existing and wish.creates:
        return _("{link} already exists. Say `append … to {name}` to add to it.").format(
            link=link, name=name_of(path)
        )
    seen = read_file(turn.vault.home, path) if existing else None
    before = f"# {name_of(path)}\n" if seen is None else as_text(seen)
    if not turn.write(path, _appended(before, wish.text), seen=seen):
        return _("That was not allowed, so I wrote nothing.")
    return (_("Added to {link}.") if existing else _("Created {link}.")).format(link=link)


def _existing(turn: Turn, name: str) -> str | None:
    path = turn.vault.resolve(name) if split_target(name)[0] else None
    return path if path and is_note(path) else None


def _appended(before: str, text: str) -> str:
    if not text:
        return before
    ending = "\n" if text.startswith("- ") and re.search(r"(?m)^\s*- .*\n?\Z", before) else "\n\n"
    breaks = len(before) - len(before.rstrip("\n"))
    return before + (ending[breaks:] if before else "") + text + "\n"


def _unquoted(text: str, pairs: tuple[tuple[str, str], ...]) -> str:
    text = text.strip()
    for opener, closer in pairs:
        inner = text[len(opener) : -len(closer)]
        if text == opener + inner + closer and closer not in inner:
            return inner.strip()
    return text
