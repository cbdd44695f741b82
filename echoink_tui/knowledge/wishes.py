"""What follows a digesting command: the sources that it names, its caps, and an instruction."""

import re
from dataclasses import dataclass, replace

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.knowledge.settings import KnowledgeSettings
from echoink_tui.vault.names import fold, without_md

_CAP = re.compile(r"(?<!\S)--(sources|minutes|tokens)(?:[ =]+|\Z)(\S*)")
_LONGEST_NAME = 40
"""In words."""
_END_OF_NAME = re.compile(r"[\s,;:!?，。；：、)）]|\.(?!\S)")
_CLOSERS = " \t\n,;:.!?，。；：、)）"


@dataclass(frozen=True)
class Caps:
    """Zero is no cap."""

    sources: float = 0
    minutes: float = 0
    tokens: float = 0


@dataclass(frozen=True)
class Wishes:
    named: list[str]
    caps: Caps
    instruction: str


def read_wishes(
    text: str, folder: str, files: list[str], settings: KnowledgeSettings, *, attended: bool
) -> Wishes:
    """`files` are those that can be named, all in `folder`. A folder stands for all in it."""
    caps = (
        Caps()
        if attended
        else Caps(settings.max_sources, settings.max_minutes, settings.max_tokens)
    )
    for name, value in _CAP.findall(text):
        if not re.fullmatch(r"\d+(?:\.\d+)?", value):
            raise EchoInkError(
                _("--{name} needs a number.").format(name=name),
                _("Write it like this: --{name} 10").format(name=name),
            )
        caps = replace(caps, **{name: float(value)})
    text = _CAP.sub("", text)
    named: list[str] = []
    mention = re.compile(
        rf"\[\[({folder}/.*?)(?:\|.*?)?\]\]|(?<![A-Za-z0-9/_-])@?(?:\./)?({folder}/.*)"
    )
    position, words = 0, ""
    while found := mention.search(text, position):
        chosen, length = _longest_name(found[1] or found[2], files, is_whole=bool(found[1]))
        named += chosen
        words += text[position : found.start()]
        position = found.end() if found[1] else found.start(2) + length
    says_more = bool((words + text[position:]).strip(_CLOSERS))
    return Wishes(list(dict.fromkeys(named)), caps, text.strip() * says_more)


def _longest_name(text: str, files: list[str], *, is_whole: bool) -> tuple[list[str], int]:
    """The files that the start of `text` names, spaces and all, and the length of the name."""
    ends = [] if is_whole else [found.start() for found in _END_OF_NAME.finditer(text)]
    folded = {file: fold(file) for file in files}
    for end in [len(text), *reversed(ends[:_LONGEST_NAME])]:
        name = fold(text[:end]).rstrip("/")
        exact = [file for file, key in folded.items() if name in (key, without_md(key))]
        below = [file for file, key in folded.items() if key.startswith(f"{name}/")]
        if exact or below:
            return exact or below, end
    raise EchoInkError(
        _("There is no source {path}.").format(path=text if is_whole else text.split()[0]),
        _("Name a file or a folder by its path in the vault."),
    )
