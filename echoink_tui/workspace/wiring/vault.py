"""Keeps the vault's index current while the app runs."""

from echoink_tui.vault.layout import WikiSettings
from echoink_tui.workspace.notes import Notes
from echoink_tui.workspace.workspace import Workspace


def register(workspace: Workspace) -> None:
    workspace.sections.append(WikiSettings)
    workspace.services.append(workspace.part(Notes).follow_disk)
