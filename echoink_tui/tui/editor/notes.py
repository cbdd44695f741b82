"""Opening, creating and renaming notes."""

import posixpath
import re
from datetime import datetime
from functools import partial

from anyio.to_thread import run_sync

from echoink_tui.i18n import _, ngettext
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.editor.pane import EditorPane, title_for
from echoink_tui.tui.intents import OpenNote
from echoink_tui.tui.shell.dialog import AskLine
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.retrying import until_accepted
from echoink_tui.vault.names import is_note, without_md
from echoink_tui.workspace.drafts import unsaved_paths
from echoink_tui.workspace.editing import Editing
from echoink_tui.writing.paths import folder_for_new_note, typed_path
from echoink_tui.writing.rename import Rename

_NOT_UTF8 = re.compile("[\udc80-\udcff]")


async def edit(app: EchoInkApp, path: str, line: int = 0) -> None:
    if pane := _editor_of(app, path):
        if line:
            pane.go_to(line)
        return app.side.take_focus()
    session = app.workspace.part(Editing).session(path)
    text = await session.open()
    await app.side.show(EditorPane(app, session, text, line), title_for(path))
    if session.is_unsaved(text):
        app.tell(_("Your unsaved text is back."))
    if _NOT_UTF8.search(text):
        app.tell(_("Some of this note is not UTF-8. It is shown as � and saved as it was."))
    return None


async def new_note(app: EchoInkApp, current: str) -> None:
    folder = await run_sync(folder_for_new_note, app.workspace.home, current)
    hint = _("Its name, with folders if you like: Travel/Kyoto")
    if folder:
        hint = _("Its name. Without a folder of its own, it goes in {folder}").format(folder=folder)

    async def create(typed: str) -> str:
        path = typed_path(typed if "/" in typed else folder + typed)
        return await app.workspace.part(Editing).ensure_note(path)

    if path := await until_accepted(
        app.ask, partial(AskLine, _("New note"), hint=hint), "", create
    ):
        await edit(app, path)


async def daily_note(app: EchoInkApp) -> None:
    await edit(app, await app.workspace.part(Editing).ensure_daily_note(datetime.now()))


async def resume(app: EchoInkApp) -> None:
    paths = await unsaved_paths(app.workspace)
    if not paths:
        app.tell(_("No note has unsaved text."))
    elif path := await app.ask(Picker(_("Unsaved notes"), [Item(path, path) for path in paths])):
        await edit(app, path)


async def rename(app: EchoInkApp, old: str) -> None:
    ending = old[-3:] if is_note(old) else posixpath.splitext(old)[1]
    hint = _("Change the folders to move it. Links to it are updated.")

    async def move(typed: str) -> None:
        if (new := typed_path(typed, ending)) != old:
            await _rename(app, old, new)

    dialog = partial(AskLine, _("Rename or move"), hint=hint)
    await until_accepted(app.ask, dialog, without_md(old), move)


async def _rename(app: EchoInkApp, old: str, new: str) -> None:
    pane = _editor_of(app, old)
    if pane and not await pane.save():
        return
    slow = app.set_timer(1, lambda: app.tell(_("Updating the links to {path}…").format(path=old)))
    try:
        plan = await app.workspace.part(Editing).rename(old, new)
    finally:
        slow.stop()
    app.tell(_summary(plan, new))
    if pane := _editor_of(app, old):
        await pane.follow_rename(new)
    elif not isinstance(app.side.content, EditorPane):
        app.request(OpenNote(new))


def _summary(plan: Rename, path: str) -> str:
    lines = [_("Renamed to {path}.").format(path=path)]
    if plan.links:
        updated = ngettext("{count} link was updated.", "{count} links were updated.", plan.links)
        lines.append(updated.format(count=plan.links))
    if plan.left_alone:
        kept = _("These are never rewritten, so their links are as they were: {paths}.")
        lines.append(kept.format(paths=", ".join(plan.left_alone[:5])))
    return "\n".join([*lines, _("To undo it, choose Recent changes in the palette.")])


def _editor_of(app: EchoInkApp, path: str) -> EditorPane | None:
    pane = app.side.content
    return pane if isinstance(pane, EditorPane) and pane.session.path == path else None
