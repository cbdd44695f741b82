"""The dialogs that make, edit, import and export skills, commands and custom agents."""

import os
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync

from echoink_tui.changes.text import as_text
from echoink_tui.changes.writing import read_file
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.resources import authoring
from echoink_tui.resources.mentions import mention_of
from echoink_tui.resources.resource import Kind, Resource
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.shell.dialog import AskLine, AskText, Confirm
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.retrying import until_accepted
from echoink_tui.workspace.resources import Resources


async def create(app: EchoInkApp, kind: Kind) -> Resource | None:
    async def named(title: str) -> Resource:
        resource = await run_sync(authoring.new_resource, app.workspace.home, kind, title)
        _check_free(app, resource)
        return resource

    if resource := await until_accepted(app.ask, partial(AskLine, _("Name")), "", named):
        await edit(app, resource)
    return resource


async def edit(app: EchoInkApp, resource: Resource) -> None:
    home = app.workspace.home
    seen = await run_sync(read_file, home, authoring.vault_path(home, resource))
    hint = _("$ARGUMENTS and $1 are what follows the command, @file attaches, !`line` runs.")
    await until_accepted(
        app.ask,
        partial(AskText, mention_of(resource), hint=hint if resource.kind == "command" else ""),
        authoring.template(resource) if seen is None else as_text(seen),
        lambda text: run_sync(authoring.save, home, resource, text, seen),
    )


async def delete(app: EchoInkApp, resource: Resource) -> None:
    home = app.workspace.home
    message = _("{path} is deleted.").format(path=authoring.vault_path(home, resource))
    heading = _("Delete {name}?").format(name=mention_of(resource))
    if await app.ask(Confirm(heading, message, _("delete"), danger=True)):
        await run_sync(authoring.delete, home, resource)


async def import_prompt(app: EchoInkApp) -> Resource | None:
    kinds: list[Item[Kind]] = [Item("command", _("Command")), Item("agent", _("Custom agent"))]
    if not (kind := await app.ask(Picker(_("Import"), kinds))):
        return None
    home = app.workspace.home
    dialog = partial(AskLine, _("Import"), hint=_("The path of a Markdown file."))
    if resource := await until_accepted(
        app.ask,
        dialog,
        "",
        lambda typed: run_sync(authoring.import_file, home, kind, _path(app, typed)),
    ):
        app.tell(_("Imported {name}.").format(name=mention_of(resource)))
        _check_free(app, resource)
    return resource


async def export(app: EchoInkApp, resource: Resource) -> None:
    dialog = partial(AskLine, _("Export"), hint=_("A folder, or the path of a new file."))
    if path := await until_accepted(
        app.ask,
        dialog,
        "~/",
        lambda typed: run_sync(authoring.export_file, resource, _path(app, typed)),
    ):
        app.tell(_("Exported to {path}.").format(path=path))


def _path(app: EchoInkApp, typed: str) -> Path:
    return app.workspace.root / os.path.expanduser(typed.strip().strip("'\""))


def _check_free(app: EchoInkApp, resource: Resource) -> None:
    name = resource.name.lower()
    on_screen = any(name in (command.name, *command.aliases) for command in app.registry.commands)
    if resource.kind == "command" and (
        on_screen or app.workspace.part(Resources).is_built_in(name)
    ):
        raise EchoInkError(
            _("/{name} is one of EchoInk's own commands.").format(name=name),
            _("Choose another name."),
        )
