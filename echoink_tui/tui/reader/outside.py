"""Takes a note or a link out of the app: to the clipboard, an editor, Obsidian or a browser."""

import os
import shlex
import subprocess
from urllib.parse import quote

import anyio
import click
from textual.app import SuspendNotSupported

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.system import has_desktop
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.vault.names import markdown_link_to, wikilink_to
from echoink_tui.workspace.notes import Notes

_TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak")
# Other schemes start programs, and a note or an answer can hide one behind any text.
_OPENED = ("http://", "https://", "mailto:")


def link_forms(path: str, title: str) -> list[Item[str]]:
    forms = {
        _("Copy as wikilink"): wikilink_to(path),
        _("Copy the path"): path,
        _("Copy as Markdown link"): markdown_link_to(path, title),
    }
    return [Item(text, label, text) for label, text in forms.items()]


def copy(app: EchoInkApp, text: str) -> None:
    """Through the terminal, so that it works over SSH too."""
    app.copy_to_clipboard(text)
    app.tell(_("Copied {text}").format(text=text))


async def choose_link(app: EchoInkApp, path: str, title: str) -> None:
    if text := await app.ask(Picker(title, link_forms(path, title))):
        copy(app, text)


async def open_url(app: EchoInkApp, url: str) -> None:
    if url.lower().startswith(_OPENED):
        await _launch(app, url)
    else:
        copy(app, url)


async def open_in_obsidian(app: EchoInkApp, path: str) -> None:
    await _launch(app, f"obsidian://open?path={quote(str(app.workspace.root / path), safe='')}")


async def open_in_browser(app: EchoInkApp, path: str) -> None:
    file = await anyio.to_thread.run_sync(app.workspace.part(Notes).vault.locate, path)
    await _launch(app, file.as_uri())


async def open_in_editor(app: EchoInkApp, path: str, line: int) -> None:
    file = await anyio.to_thread.run_sync(app.workspace.part(Notes).vault.locate, path)
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    problem = None
    try:
        command = shlex.split(editor)
        if line and os.path.basename(command[0]) in _TAKE_A_LINE:
            command.append(f"+{line}")
        # Agents work on meanwhile, so the loop keeps running; the batch holds the frames back.
        with app.batch_update(), app.suspend():
            try:
                await anyio.to_thread.run_sync(subprocess.call, [*command, str(file)])
            except OSError as error:  # raised through `suspend`, it would leave the screen off
                problem = str(error)
    except (ValueError, SuspendNotSupported) as error:
        problem = str(error)
    if problem:
        raise EchoInkError(
            _("{editor} could not be started: {error}.").format(editor=editor, error=problem),
            _("Set EDITOR to an editor that is installed."),
        )


async def _launch(app: EchoInkApp, url: str) -> None:
    """With no desktop in front of the user, as over SSH, the address is copied instead."""
    if not has_desktop() or await anyio.to_thread.run_sync(click.launch, url) != 0:
        copy(app, url)
