"""Numbered copies of pages, as sync conflicts leave them."""

from collections.abc import Container
from datetime import datetime

from echoink_tui.changes.writing import Write, WriteError, read_file
from echoink_tui.i18n import _
from echoink_tui.knowledge.remit import is_within
from echoink_tui.knowledge.report import FOLDER
from echoink_tui.knowledge.spelling import as_code
from echoink_tui.vault.findings import numbered_twins
from echoink_tui.vault.layout import PAGE_FOLDERS
from echoink_tui.vault.vault import Vault

_TIDIED = (*PAGE_FOLDERS, "outputs/", "inbox/")
_ASIDE = f"{FOLDER}/conflict-duplicates-"


def tidy_twins(
    vault: Vault, closed: tuple[str, ...], spared: Container[str]
) -> tuple[list[Write], list[str]]:
    """The writes that move identical twins aside, and a remark on every twin."""
    writes, remarks = [], []
    folder = f"{_ASIDE}{datetime.now():%Y-%m-%d-%H%M%S}"
    for twin in numbered_twins(vault):
        path, original = twin.path, twin.target
        if not path.startswith(_TIDIED) or path.startswith(_ASIDE) or is_within(path, closed):
            continue
        if path in spared or original in spared:
            continue
        try:
            data, originals = read_file(vault.home, path), read_file(vault.home, original)
        except WriteError:
            continue
        if data != originals:
            remark = _("{twin} looks like a copy of {original}, but differs. It was left alone.")
        elif vault.backlinks(path):
            remark = _("{twin} is a copy of {original}, but notes link to it. It was left alone.")
        else:
            writes += [Write(path, None, data), Write(f"{folder}/{path}", data, None)]
            remark = _("{twin} was a copy of {original}, and was moved to {folder}.")
        names = {"twin": path, "original": original, "folder": folder}
        remarks.append(remark.format(**{key: as_code(name) for key, name in names.items()}))
    return writes, remarks
