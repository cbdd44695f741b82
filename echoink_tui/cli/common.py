"""Options and output that the subcommands share."""

import json
from pathlib import Path
from typing import Any

import click

from echoink_tui.i18n import _
from echoink_tui.plaintext import plain

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

vault_option = click.option(
    "--vault", type=FOLDER, default=".", help=_("The folder of notes; by default the current one.")
)
json_option = click.option("--json", "as_json", is_flag=True, help=_("Print JSON."))


def print_json(value: Any) -> None:
    line = json.dumps(value, ensure_ascii=False)
    # JSON leaves 8-bit controls and lone surrogates as they are unless it escapes everything.
    click.echo(line if line.isprintable() else json.dumps(value))


def print_result(text: str) -> None:
    click.echo(plain(text))


def print_progress(text: str) -> None:
    click.echo(plain(text), err=True)
