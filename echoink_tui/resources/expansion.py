"""Fills in a command's text: `$ARGUMENTS`, `$1`, `@file` and inline shell.

It is one pass over the command's own text, so nothing in an argument or an output is read as any
of these, and arguments reach the shell only as parameters.
"""

import os
import re
from collections.abc import Awaitable, Callable
from pathlib import Path

import anyio

from echoink_tui.backends.process import command_process
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain
from echoink_tui.system import in_posix_shell

SHELL_SECONDS = 30
_OUTPUT_BYTES = 60_000

_ARGUMENT = r"\$(?P<argument>ARGUMENTS|[1-9])(?![0-9A-Za-z_]|[.,]\d)"
_PART = re.compile(
    r"!`(?P<shell>[^`\n]+)`"
    r"""|(?<![\x21-\x27\x29-\x7e])@(?:"(?P<quoted>[^"\n]+)"|(?P<file>[^\s,;，。；)]*[^\s,;，。；).:!?]))"""
    rf"|{_ARGUMENT}"
)
_IN_SHELL = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(\$(?:ARGUMENTS\b|[1-9]|\{\w+\}))""")
_WORD = re.compile(r""""([^"]*)"|“([^”]*)”|'([^']*)'(?!\S)|(\S+)""")


def shell_lines(body: str) -> list[str]:
    return [part["shell"] for part in _PART.finditer(body) if part["shell"]]


def split_arguments(text: str) -> list[str]:
    """Quotes group words. An apostrophe or a backslash is an ordinary character."""
    return ["".join(groups) for groups in _WORD.findall(text)]


async def expand(
    body: str, arguments: str, folder: Path, attach: Callable[[str], Awaitable[None]]
) -> str:
    """Arguments for which the text has no place are added at its end."""
    words = split_arguments(arguments := plain(arguments))

    def value(found: re.Match[str]) -> str:
        if found["argument"] == "ARGUMENTS":
            return arguments
        return "".join(words[int(found["argument"]) - 1 :][:1])

    pieces, position = [], 0
    for part in _PART.finditer(body):
        pieces.append(body[position : part.start()])
        position = part.end()
        if part["shell"]:
            pieces.append(await _output(part["shell"], arguments, words, folder))
        elif part["argument"]:
            pieces.append(value(part))
        else:
            name = re.sub(_ARGUMENT, value, part["quoted"] or part["file"])
            await attach(name)
            pieces.append(f"@{name}")
    pieces.append(body[position:])
    if arguments and not re.search(_ARGUMENT, body):
        pieces.append(f"\n\n{arguments}")
    return "".join(pieces)


async def _output(line: str, arguments: str, words: list[str], folder: Path) -> str:
    # A bare $1 would be split into words and matched against file names.
    script = _IN_SHELL.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], line)
    command, environment = in_posix_shell(script, words), os.environ | {"ARGUMENTS": arguments}
    output, status = b"", None
    async with command_process(command, folder, environment) as process:
        assert process.stdout
        with anyio.move_on_after(SHELL_SECONDS):
            async for chunk in process.stdout:
                if len(output := output + chunk) > _OUTPUT_BYTES:
                    return plain(output[:_OUTPUT_BYTES].decode(errors="replace")) + "\n[cut off]"
            status = await process.wait()
    if status is None:
        cause = _("`{command}` did not finish within {seconds} seconds.")
        raise EchoInkError(
            cause.format(command=line, seconds=SHELL_SECONDS), _("Edit the command in /skills.")
        )
    text = plain(output.decode(errors="replace")).rstrip()
    return f"{text}\n[exit status {status}]".lstrip() if status else text
