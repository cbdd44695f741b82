"""`/journal` and `/week`."""

from functools import partial

from echoink_tui.harness.commands import SlashCommand
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import N_
from echoink_tui.reports.settings import JournalSettings
from echoink_tui.workspace.workspace import Workspace


def register(workspace: Workspace) -> None:
    workspace.sections.append(JournalSettings)
    for name, summary, run, aliases in (
        ("journal", N_("Write the day's journal entry from what you did"), _journal, ("daily",)),
        (
            "week",
            N_("Review last week; add agent for the chats, this for the week so far"),
            _week,
            ("weekly", "reviews", "写周报"),
        ),
    ):
        command = SlashCommand(name, summary, partial(run, workspace), aliases, "knowledge")
        workspace.harness.commands.add(command)


async def _journal(workspace: Workspace, run: TurnRun, text: str) -> None:
    from echoink_tui.workspace.reports import Reports

    await workspace.part(Reports).journal(run, text)


async def _week(workspace: Workspace, run: TurnRun, text: str) -> None:
    from echoink_tui.workspace.reports import Reports

    await workspace.part(Reports).week(run, text)
