"""Skills, commands and custom agents: Markdown with frontmatter, whose body is a prompt."""

import os
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from echoink_tui.changes.text import as_text
from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line, plain
from echoink_tui.vault.properties import read_frontmatter

LARGEST_FILE = 200_000
_PLAIN_PROPERTY = re.compile(r"^([\w-]+)[^\S\n]*:[^\S\n]*(.*?)[^\S\n]*$", re.MULTILINE)
_EVERY_KIND = ("read", "edit", "shell", "fetch", "mcp")


@dataclass(frozen=True)
class PromptFile:
    text: str
    """The whole file."""
    body: str
    name: str = ""
    description: str = ""
    model: str = ""
    tools: tuple[str, ...] | None = None
    """None leaves the agent all of its tools."""
    scopes: tuple[str, ...] = ()
    problem: str = ""


def parse_prompt(text: str) -> PromptFile:
    # Frontmatter that an empty line precedes still counts, or its `tools` would silently not.
    content = re.sub(r"\r\n?", "\n", text).lstrip("\ufeff \n")
    header = read_frontmatter(content)
    body = plain(content[header.end :]).strip()
    problem = ""
    if header.error:
        problem = _("Line {line} is not valid YAML: {error}.")
        problem = problem.format(line=header.error_line, error=header.error)
        # Agents read a skill all the same, most often one with a colon in its description.
        lines = _PLAIN_PROPERTY.findall(plain(content[: header.end]))
        header = replace(header, values={key: value.strip("\"'[]") for key, value in lines})
    values = {key.lower(): value for key, value in header.values.items()}

    def first(*keys: str) -> str:
        return one_line(next((text for key in keys for text in header.strings(key)), ""))

    return PromptFile(
        text,
        body,
        first("id", "name"),
        first("description") or one_line(body.lstrip("# ").partition("\n")[0][:120]),
        "" if first("model") == "inherit" else first("model"),
        _tools(values.get("tools", values.get("allowed-tools", ""))),
        _items(header.strings("scopes")),
        problem,
    )


def read_prompt(path: Path) -> PromptFile:
    """Parsed again only when the file changes."""
    try:
        status = path.stat()
        return _read(path, status.st_ctime_ns, status.st_size)
    except OSError as error:
        raise EchoInkError(
            _("{path} cannot be read: {error}.").format(path=path, error=reason(error)),
            _("Check that the file is there and that you may read it."),
        ) from error


def check_size(name: object, size: int) -> None:
    if size > LARGEST_FILE:
        raise EchoInkError(
            _("{path} is over the limit of {limit:,} bytes.").format(path=name, limit=LARGEST_FILE),
            _("Shorten it."),
        )


@lru_cache(512)
def _read(path: Path, _changed_at: int, size: int) -> PromptFile:
    check_size(path, size)
    if not os.path.isfile(path):
        raise OSError(0, _("Not a regular file"))
    return parse_prompt(as_text(path.read_bytes()))


def _tools(value: object) -> tuple[str, ...] | None:
    if isinstance(value, dict):  # OpenCode's form, which lists what is switched off
        off = [name for name, state in value.items() if str(state).lower() == "false"]
        return (*_EVERY_KIND, *(f"-{name}" for name in _items(off)))
    if isinstance(value, list):
        return _items(list(map(str, value)))
    return _items([str(value)]) or None


def _items(texts: list[str]) -> tuple[str, ...]:
    """`Read, Bash(git status:*)` gives `read` and `bash`."""
    return tuple(re.findall(r"[^\s,，]+", re.sub(r"\([^)]*\)", "", " ".join(texts)).lower()))
