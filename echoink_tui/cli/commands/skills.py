"""`echoink skills`: the skills, commands, custom agents and MCP servers of a vault."""

from pathlib import Path

import click

from echoink_tui.cli.common import json_option, print_json, print_result, vault_option
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.store.home import find_home


@click.command("skills", help=_("List skills, commands, custom agents and MCP servers."))
@click.argument("words", metavar="[QUERY]", nargs=-1)
@vault_option
@json_option
def command(words: tuple[str, ...], vault: Path, as_json: bool) -> None:
    from echoink_tui.resources.survey import survey

    entries = [e for e in survey(find_home(vault)) if e.resource.matches(" ".join(words))]
    if as_json:
        fields = ("kind", "name", "origin", "description")
        rows = [
            {name: getattr(entry.resource, name) for name in fields}
            | {"scopes": entry.scopes, "problem": entry.resource.problem or entry.obstacle}
            for entry in entries
        ]
        return print_json({"resources": rows})
    for entry in entries:
        resource = entry.resource
        state = _(entry.obstacle) if entry.obstacle else ", ".join(entry.scopes) or _("off")
        about = one_line(resource.problem or resource.description)
        print_result(
            f"{resource.kind:8}{resource.name} ({resource.origin}; {state})\n{'':8}{about}"
        )
    return None
