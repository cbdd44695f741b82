"""Recognises commands that plainly only read. When in doubt, a command may write."""

import re
import shlex
from functools import lru_cache
from pathlib import PurePath

_READERS = frozenset(
    """
    [ basename cat cd cksum cmp column comm cut date df diff dirname du echo egrep false fgrep file
    find fold git grep head id jq ls md5sum nl od paste printf pwd readlink realpath rev rg sed seq
    sha1sum sha256sum sleep sort stat strings tac tail test tr tree true type uname uniq wc which
    whoami
    """.split()  # noqa: SIM905
)
_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})
_WRITING_OPTIONS = {
    "find": r"-(delete|exec.*|ok.*|fprint.*|fls)",
    "git": r"--output.*|--ext-diff|-O.*|--open.*",
    "rg": r"--pre.*",
    "sort": r"-[^-]*o.*|--o.*|--compress.*",
    "tree": r"-[^-]*[oR].*",
    "file": r"-C|--compile",
}
_GIT_READERS = frozenset(
    {"status", "log", "diff", "show", "blame", "grep", "ls-files", "rev-parse"}
)
_SED_PRINT = re.compile(r"(\s*(\d+|\$|/[^/]*/)?(,(\d+|\$|/[^/]*/))?[pq]\s*;?)+")
_HARMLESS_REDIRECTION = re.compile(r"[12&]?>>?\s*/dev/null(?![^\s;|&'\"])|[12]?>&[12]\b")
_LONGEST = 2000
_SEPARATORS = ";|&\n"


@lru_cache(64)
def only_reads(command: str) -> bool:
    if len(command) > _LONGEST or "`" in command or "$(" in command:
        return False
    line = _HARMLESS_REDIRECTION.sub(" ", command)
    lexer = shlex.shlex(line, posix=True, punctuation_chars=f"{_SEPARATORS}()<>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    calls: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(_SEPARATORS):
                calls.append([])
            elif word not in ("", "<") and not word.strip(f"{_SEPARATORS}()<>"):
                return False
            else:
                calls[-1].append(word)
    except ValueError:
        return False
    return any(calls) and all(_call_only_reads(*call) for call in calls if call)


def _call_only_reads(program: str, *arguments: str) -> bool:
    if "/" in program and not program.startswith(("/bin/", "/usr/", "/opt/homebrew/")):
        return False
    name = PurePath(program).name
    operands = [word for word in arguments if not word.startswith("-")]
    if name in _SHELLS:
        return len(arguments) == 2 and arguments[0] in ("-c", "-lc") and only_reads(arguments[1])
    if name in _WRITING_OPTIONS and any(re.fullmatch(_WRITING_OPTIONS[name], a) for a in arguments):
        return False
    if name == "git":
        return bool(arguments) and arguments[0] in _GIT_READERS
    if name == "sed":
        options = set(arguments) - set(operands)
        return options <= {"-n"} and bool(operands and _SED_PRINT.fullmatch(operands[0]))
    return name in _READERS and not (name == "uniq" and len(operands) > 1)
