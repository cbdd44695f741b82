"""What `/` and `@` complete to, apart from what other screens add."""

import os
import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import anyio

from echoink_tui.i18n import _
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.registry import Suggestion

_SHOWN = 24
_WALKED_FILES = 5_000
_LISTING_SECONDS = 10


def follow_the_vault(app: EchoInkApp) -> None:
    from echoink_tui.workspace.notes import Notes

    def look_again(*_changes: object) -> None:
        if app.is_running and (pane := app.chats.current):
            pane.completions.look_again()

    app.workspace.part(Notes).changed.listen(look_again)


async def commands(pane: ChatPane, typed: str) -> Sequence[Suggestion]:
    conversation = pane.conversation
    turn_commands = sorted(conversation.harness.commands, key=lambda c: c.home != conversation.kind)
    own_first = [(c.name, c.aliases, _(c.summary)) for c in turn_commands]
    on_screen = [(c.name, c.aliases, _(c.summary)) for c in pane.sending.screen_commands()]
    of_agent = [(c.name, (), c.summary) for c in conversation.offer.commands]
    ours = own_first + on_screen
    if conversation.kind == "chat":
        ours = sorted(on_screen + own_first, key=lambda command: command[0])
    typed = typed.lower()
    found: dict[str, Suggestion] = {}
    for name, aliases, summary in [*ours, *of_agent]:
        spelling = next((n for n in (name, *aliases) if n.lower().startswith(typed)), None)
        if spelling:
            found.setdefault(name, Suggestion(f"/{spelling}", f"/{spelling} ", summary))
    return sorted(found.values(), key=lambda item: item.label.lower() != f"/{typed}")


async def files(pane: ChatPane, typed: str) -> Sequence[Suggestion]:
    from echoink_tui.vault.names import folder_of, name_of, without_md
    from echoink_tui.workspace.notes import vault_of

    workspace, setup = pane.echoink.workspace, pane.conversation.setup
    vault = vault_of(workspace)
    matches = await anyio.to_thread.run_sync(
        lambda: vault.find(typed, _SHOWN, ("note", "folder", "file"))
    )
    found = [
        Suggestion(
            match.alias or without_md(name_of(match.path)) + "/" * (match.kind == "folder"),
            f"{match.path}/ " if match.kind == "folder" else f"[[{without_md(match.path)}]] ",
            match.path if match.alias else folder_of(match.path),
            attach=match.path,
        )
        for match in matches
    ]
    folders = [Path(path) for path in (setup.workspace, *setup.extra_folders)]
    if outside := [folder for folder in folders if not folder.is_relative_to(workspace.root)]:
        found[:0] = await anyio.to_thread.run_sync(_outside_the_vault, outside, typed)
    return found


def _outside_the_vault(folders: Sequence[Path], typed: str) -> list[Suggestion]:
    from rapidfuzz import fuzz, process, utils

    paths = _files_below(tuple(folders), int(time.monotonic() / _LISTING_SECONDS))
    best = process.extract(
        typed, paths, scorer=fuzz.partial_ratio, processor=utils.default_process, score_cutoff=80
    )
    chosen = [path for _label, _score, path in best] if typed else [*paths][: len(folders)]
    return [Suggestion(paths[path], f"{path} ", _("extra folder"), path) for path in chosen]


@lru_cache(maxsize=2)
def _files_below(folders: tuple[Path, ...], _period: int) -> dict[str, str]:
    """Labels by path. Nobody watches these folders, so a listing is good for one period."""
    from echoink_tui.vault.walk import walk

    paths = {str(folder): f"{folder.name}/" for folder in folders}
    for folder in folders:
        for path, _entry in islice(walk(folder), _WALKED_FILES):
            paths[os.path.join(folder, path)] = f"{folder.name}/{path}"
    return paths
