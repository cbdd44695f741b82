"""Finds blocked commands in a shell line, however they are spelled.

This guards against accidents. A program can always do by other means what it may not spell out.
"""

import re
import shlex
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import PurePath

_OPERATORS = "();|&`\n<>"
_REDIRECTION = re.compile(r"&?[<>]+[&|]?")
_OPEN_TO_ALL = re.compile(r"[0-7]*777|(?:a|[ugo]{3})[+=][rwx]{3}")
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "eval", "su", "ssh", "watch"}
_WRAPPERS = _SHELLS | {
    *("sudo", "doas", "env", "xargs", "find", "nohup", "time", "timeout", "nice", "setsid"),
    *("command", "exec", "builtin", "busybox", "stdbuf", "parallel"),
    *("if", "then", "else", "elif", "while", "until", "do", "!", "{"),
}
_LONG_FLAGS = {"--recursive": "-r", "--force": "-f"}
_HARMLESS = {"of=/dev/null", "of=/dev/stdout", "of=/dev/stderr"}
_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)|`([^`]*)`")
_DEEPEST = 5


def blocking_rule(command: str, rules: Iterable[str]) -> str | None:
    """The first rule that some part of `command` matches."""
    calls = [(PurePath(call[0]).name.lower(), call[1:]) for call in _calls(command, 0)]
    for rule in filter(str.strip, rules):
        program, *wanted = rule.split()
        for name, arguments in calls:
            if fnmatchcase(name, program.lower()) and _has_all(arguments, wanted):
                return rule
    return None


def _has_all(arguments: list[str], patterns: list[str]) -> bool:
    given = _arguments(arguments)
    return all(any(fnmatchcase(one, pattern) for one in given) for pattern in _arguments(patterns))


def _calls(line: str, depth: int) -> Iterator[list[str]]:
    if depth > _DEEPEST:
        return
    for match in _SUBSTITUTION.finditer(line):
        yield from _calls(match[1] or match[2] or "", depth + 1)
    for is_operator, group in groupby(_words(line), _ends_a_command):
        if is_operator:
            continue
        words = list(group)
        yield words
        first = PurePath(words[0]).name
        if first in _WRAPPERS or "=" in words[0] or any(map(_REDIRECTION.fullmatch, words[:2])):
            yield from (words[start:] for start in range(1, min(len(words), 64)))
            if _SHELLS & {PurePath(word).name for word in words}:
                for word in words:
                    yield from _calls(word, depth + 1) if " " in word else ()


def _ends_a_command(word: str) -> bool:
    return not word.strip(_OPERATORS) and not _REDIRECTION.fullmatch(word)


def _words(line: str) -> list[str]:
    lexer = shlex.shlex(line.replace("\\\n", ""), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return [word for word in lexer if word]
    except ValueError:  # an apostrophe in a comment or a here-document
        return _words(re.sub(r"""["'\\]""", "", line))


def _arguments(words: list[str]) -> set[str]:
    """With `-Rf`, `-f -r` and `--recur --force` all as `-r` and `-f`, and `a+rwx` as `777`."""
    arguments: set[str] = set()
    for word in set(words):
        if re.fullmatch(r"-[A-Za-z]+", word):
            arguments.update(f"-{flag}" for flag in word[1:].replace("R", "r"))
        elif _OPEN_TO_ALL.fullmatch(word):
            arguments.update([word, "777"])
        elif word not in _HARMLESS:
            shorts = (s for long, s in _LONG_FLAGS.items() if long.startswith(word))
            arguments.add(next(shorts, word) if len(word) > 2 else word)
    return arguments
