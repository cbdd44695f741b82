from echoink_tui.workspace.workspace import Workspace
from echoink_tui.writing.settings import EnhancerSettings, WritingSettings


def register(workspace: Workspace) -> None:
    workspace.sections += [WritingSettings, EnhancerSettings]
