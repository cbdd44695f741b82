"""`/journal` and `/week`."""

from functools import partial

from echoink_tui.harness.commands import SlashCommand, by_code_alone
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import N_
from echoink_tui.reports.settings import JournalSettings
from echoink_tui.workspace.workspace import Workspace


def register(workspace: Workspace) -> None:
    workspace.sections.append(JournalSettings)
    add = workspace.harness.commands.add
    summary, run = (
        N_("Write the day's journal entry from what you did"),
        partial(_journal, workspace),
    )
    add(SlashCommand("journal", summary, run, ("daily",), "knowledge"))
    summary = N_("Review last week; add agent for the chats, this for the week so far")
    run, aliases = partial(_week, workspace), ("weekly", "reviews", "写周报")
    add(SlashCommand("week", summary, run, aliases, "knowledge", by_code_alone))


async def _journal(workspace: Workspace, run: TurnRun, text: str) -> None:
    from echoink_tui.workspace.reports import Reports

    await workspace.part(Reports).journal(run, text)


async def _week(workspace: Workspace, run: TurnRun, text: str) -> None:
    from echoink_tui.workspace.reports import Reports

    await workspace.part(Reports).week(run, text)
