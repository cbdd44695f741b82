"""What `accept` and `discard` share."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from echoink_tui.cli.common import print_json, print_result
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line

if TYPE_CHECKING:
    from echoink_tui.knowledge.service import Knowledge

files_option = click.option(
    "--file", "files", multiple=True, metavar="PATH", help=_("Only this file. Can be repeated.")
)


def decide(
    vault: Path, decision: Callable[["Knowledge"], Awaitable[list[str]]], as_json: bool
) -> None:
    import anyio

    from echoink_tui.workspace.knowledge import knowledge_of
    from echoink_tui.workspace.workspace import open_workspace

    async def carry_out() -> list[str]:
        async with open_workspace(vault) as workspace:
            return await decision(workspace.part(knowledge_of))

    files = anyio.run(carry_out)
    if as_json:
        print_json({"files": files})
    elif files:
        print_result("\n".join(map(one_line, files)))
