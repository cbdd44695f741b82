"""`echoink history`: list and search conversations."""

from datetime import datetime
from pathlib import Path

import click

from echoink_tui.cli.common import (
    json_option,
    print_json,
    print_progress,
    print_result,
    vault_option,
)
from echoink_tui.i18n import _


@click.command("history", help=_("List conversations, newest first, or those that match QUERY."))
@click.argument("query", nargs=-1)
@click.option("--archived", is_flag=True, help=_("List the archived ones instead."))
@click.option("--limit", type=click.IntRange(min=1), help=_("At most this many."))
@vault_option
@json_option
def command(
    query: tuple[str, ...], archived: bool, limit: int | None, vault: Path, as_json: bool
) -> None:
    from echoink_tui.workspace.records import open_records

    with open_records(vault) as store:
        hits = store.search(" ".join(query), archived=archived, limit=limit or -1)
    records = [hit.record for hit in hits]
    if as_json:
        rows = [
            {"id": r.id, "title": r.title, "agent": r.setup.agent, "updated_at": r.updated_at}
            for r in records
        ]
        print_json({"conversations": rows})
    elif records:
        lines = (
            f"{r.id:<9}  {datetime.fromtimestamp(r.updated_at):%Y-%m-%d %H:%M}  {r.title}"
            for r in records
        )
        print_result("\n".join(lines))
    else:
        print_progress(_("No conversations found."))
