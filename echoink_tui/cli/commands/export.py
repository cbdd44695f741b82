"""`echoink export`: a conversation as Markdown."""

from pathlib import Path

import click

from echoink_tui.cli.common import json_option, print_json, print_result, vault_option
from echoink_tui.i18n import _


@click.command("export", help=_("Print the conversation ID as Markdown."))
@click.argument("conversation_id", metavar="ID")
@vault_option
@json_option
def command(conversation_id: str, vault: Path, as_json: bool) -> None:
    from echoink_tui.harness.export import as_markdown
    from echoink_tui.workspace.records import open_records

    with open_records(vault) as store:
        record = store.require(conversation_id)
        markdown = as_markdown(record.title, store.turns(conversation_id))
    if as_json:
        print_json({"id": record.id, "title": record.title, "markdown": markdown})
    else:
        print_result(markdown.removesuffix("\n"))
