"""`echoink trust`: review and approve what a vault's own files would run."""

from pathlib import Path

import click

from echoink_tui.cli.common import (
    FOLDER,
    json_option,
    print_json,
    print_progress,
    print_result,
    vault_option,
)
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _


@click.command(
    "trust",
    help=_("Show the servers, shell lines, agent settings and links that need your approval."),
    short_help=_("Approve what the vault's own files would run."),
)
@click.option("--approve", multiple=True, metavar="ID", help=_("Approve it as it is now."))
@click.option("--revoke", multiple=True, metavar="ID", help=_("Take the approval back."))
@click.option("--workspace", "folders", type=FOLDER, multiple=True, help=_("A working folder."))
@vault_option
@json_option
def command(
    approve: tuple[str, ...],
    revoke: tuple[str, ...],
    folders: tuple[Path, ...],
    vault: Path,
    as_json: bool,
) -> None:
    from echoink_tui.backends.catalog import AgentCatalog
    from echoink_tui.cli.indexing import indexed_vault
    from echoink_tui.resources.survey import supplies
    from echoink_tui.store.settings import Settings
    from echoink_tui.store.trust import Trust

    opened = indexed_vault(vault)
    trust, catalog = Trust(opened.home), AgentCatalog(Settings(opened.root), None)
    found = {supply.subject: supply for supply in supplies(opened, catalog, folders)}
    for subject in {*approve, *revoke} - found.keys():
        raise EchoInkError(
            _("Nothing in this vault has the id {id}.").format(id=subject),
            _("`echoink trust` lists the ids."),
        )
    for subject in approve:
        found[subject].approve(trust)
    for subject in revoke:
        trust.revoke(subject)
    items = [
        {"id": s.subject, "title": s.title, "approved": s.is_approved(trust), "content": s.shown}
        for s in found.values()
    ]
    if as_json:
        return print_json({"items": items})
    for supply in [found[subject] for subject in (*approve, *revoke)] or found.values():
        if supply.is_approved(trust):
            print_result(f"{supply.subject}  {supply.title}: {_('approved')}")
        else:
            shown = "".join(f"    {line}\n" for line in supply.shown.splitlines())
            print_result(f"{supply.subject}  {supply.title}: {_('not approved')}\n{shown}")
    if not all(item["approved"] for item in items):
        print_progress(_("Approve one with `echoink trust --approve ID`."))
    elif not items:
        print_progress(_("This vault has nothing that needs approval."))
    return None
