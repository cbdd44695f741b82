"""Hands the Knowledge feature the parts of the workspace that it works with."""

from pathlib import Path

from echoink_tui.knowledge.service import Knowledge
from echoink_tui.protocol.requests import Attachment
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.memory import Memory
from echoink_tui.workspace.notes import Notes
from echoink_tui.workspace.workspace import Workspace


def knowledge_of(workspace: Workspace) -> Knowledge:
    """For `workspace.part`."""

    def picture(file: Path, label: str) -> Attachment:
        from echoink_tui.workspace.images import image_attachment

        return image_attachment(workspace.home, file, label)

    notes, changes = workspace.part(Notes), workspace.part(VaultChanges)
    knowledge = Knowledge(workspace.settings, notes, changes, picture)
    knowledge.accepted.listen(lambda turn: workspace.part(Memory).capture(turn))
    return knowledge
