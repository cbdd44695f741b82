"""Creating, editing, importing and exporting the vault's own prompts. Everything blocks."""

import os
from pathlib import Path

from echoink_tui.changes.writing import read_file, write_file, write_text
from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.resources.commands import shell_supply
from echoink_tui.resources.discovery import FOLDERS
from echoink_tui.resources.prompt_files import check_size, parse_prompt, read_prompt
from echoink_tui.resources.resource import VAULT, Kind, Resource, as_name
from echoink_tui.store.home import VaultHome
from echoink_tui.store.trust import Trust


def new_resource(home: VaultHome, kind: Kind, title: str) -> Resource:
    """Where a new one would go. Nothing is written yet."""
    if not (name := as_name(title).strip(".")):
        raise EchoInkError(_("That is not a name."), _("Use letters, digits and hyphens."))
    folder = home.root / FOLDERS[kind]
    path = folder / name / "SKILL.md" if kind == "skill" else folder / f"{name}.md"
    taken = {os.path.splitext(other.name)[0].casefold() for other in folder.glob("*")}
    if name.casefold() in taken or os.path.lexists(path):
        raise EchoInkError(
            _("This vault already has {name}.").format(name=name), _("Choose another name.")
        )
    return Resource(kind, name, VAULT, path=path)


def template(resource: Resource) -> str:
    if resource.kind == "skill":
        return f"---\nname: {resource.name}\ndescription: \n---\n"
    return "---\ndescription: \nmodel: \ntools: \n---\n"


def vault_path(home: VaultHome, resource: Resource) -> str:
    assert resource.path is not None
    return resource.path.relative_to(home.root).as_posix()


def save(home: VaultHome, resource: Resource, text: str, seen: bytes | None) -> None:
    """Shell lines that the user has just written need no approval; those already there still do."""
    path, prompt, trust = vault_path(home, resource), parse_prompt(text), Trust(home)
    check_size(path, len(text.encode(errors="replace")))
    if prompt.problem:
        raise EchoInkError(prompt.problem, _("Correct it, then save again."))
    before = (
        seen and resource.path and shell_supply(home.root, resource, read_prompt(resource.path))
    )
    was_trusted = not before or before.is_approved(trust)
    write_text(home, path, text, seen=seen)
    if (
        resource.kind == "command"
        and was_trusted
        and (after := shell_supply(home.root, resource, prompt))
    ):
        after.approve(trust)


def delete(home: VaultHome, resource: Resource) -> None:
    path = vault_path(home, resource)
    write_file(home, path, None, seen=read_file(home, path))


def import_file(home: VaultHome, kind: Kind, source: Path) -> Resource:
    """Copies a command or custom agent. Its shell lines wait for approval like any other's."""
    prompt = read_prompt(source)
    if prompt.problem:
        raise EchoInkError(f"{source}: {prompt.problem}", _("Correct it, then import again."))
    resource = new_resource(home, kind, source.stem)
    write_text(home, vault_path(home, resource), prompt.text, seen=None)
    return resource


def export_file(resource: Resource, destination: Path) -> Path:
    """Into a folder, or as a file that is not there yet."""
    assert resource.path is not None
    target = destination / f"{resource.name}.md" if destination.is_dir() else destination
    try:
        data = resource.path.read_bytes()
        with open(target, "xb") as file:
            file.write(data)
    except OSError as error:
        raise EchoInkError(
            _("{path} cannot be used: {error}.").format(path=error.filename, error=reason(error)),
            _("Choose another name."),
        ) from error
    return target
