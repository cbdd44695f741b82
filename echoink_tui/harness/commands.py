"""Slash commands that run as turns, so they work in the composer, the queue and `run` alike."""

import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from echoink_tui.harness.run import TurnRun

_CALL = re.compile(r"\s*/([^\s:：?？/]+)(?:[\s:：?？]+(.*))?", re.DOTALL)


@dataclass(frozen=True)
class SlashCommand:
    name: str
    summary: str
    """Marked with `N_`."""
    run: Callable[["TurnRun", str], Awaitable[None]]
    """Gets the text after the name. An `EchoInkError` fails the turn; Stop cancels the task."""
    aliases: tuple[str, ...] = ()
    home: str = ""
    """The kind of conversation that it belongs in; empty for any."""
    asks_agent: Callable[[str], bool] = lambda _text: True
    """Whether, with that text after the name, an agent has a part in the answer."""


def by_code_alone(_text: str) -> bool:
    """For `asks_agent`."""
    return False


def split_command(text: str) -> tuple[str, str] | None:
    """The name, in lower case, and the rest. A dropped `/path/to/file` is no command."""
    match = _CALL.fullmatch(text)
    return (match[1].lower(), (match[2] or "").strip()) if match else None


class CommandTable:
    def __init__(self) -> None:
        self._commands: dict[str, SlashCommand] = {}

    def add(self, command: SlashCommand) -> None:
        self._commands[command.name] = command

    def remove(self, name: str) -> None:
        self._commands.pop(name, None)

    def find(self, text: str) -> tuple[SlashCommand, str] | None:
        name, rest = split_command(text) or ("", "")
        return next(((c, rest) for c in self if name in (c.name.lower(), *c.aliases)), None)

    def name_in(self, text: str) -> str:
        """The proper name of the command that `text` calls, if it calls one."""
        found = self.find(text)
        return found[0].name if found else ""

    def asks_agent(self, text: str) -> bool:
        found = self.find(text)
        return not found or found[0].asks_agent(found[1])

    def __iter__(self) -> Iterator[SlashCommand]:
        return iter(self._commands.values())
