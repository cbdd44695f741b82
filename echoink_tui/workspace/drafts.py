"""The workspace's unsaved text. It is apart from `editing` so that the launch can ask for it."""

from echoink_tui.workspace.workspace import Workspace
from echoink_tui.writing.drafts import Drafts


def open_drafts(workspace: Workspace) -> Drafts:
    """For `workspace.part`."""
    drafts = Drafts(workspace.home)
    workspace.closing.push_async_callback(workspace.background.call, drafts.close)
    return drafts


async def unsaved_paths(workspace: Workspace) -> list[str]:
    return await workspace.background.call(workspace.part(open_drafts).paths)
