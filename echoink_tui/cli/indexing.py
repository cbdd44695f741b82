"""Opens a vault for a subcommand, with its index level with the disk."""

import sys
from pathlib import Path

import click

from echoink_tui.i18n import _
from echoink_tui.store.home import find_home
from echoink_tui.vault.vault import Vault

_WORTH_SHOWING = 1000


def indexed_vault(folder: Path) -> Vault:
    vault = Vault(find_home(folder))
    vault.catch_up(_show_progress if sys.stderr.isatty() else None)
    return vault


def _show_progress(done: int, total: int) -> None:
    if total >= _WORTH_SHOWING:
        text = _("Indexing {done:,} of {total:,} files").format(done=done, total=total)
        click.echo("\r\x1b[K" + (text if done < total else ""), err=True, nl=False)
