"""The commands that are about the channel itself."""

from echoink_tui.harness.commands import CommandTable
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.settings import CHANNEL
from echoink_tui.protocol.events import AnswerReplaced

_ANYWHERE = ("cancel",)
"""It has no home, so that it need not wait for the channel that it is to stop."""


async def clear(_knowledge: Knowledge, run: TurnRun, _text: str) -> None:
    await run.conversation.clear(run.id)
    run.emit(AnswerReplaced(_("The view and the agent's context are clear. History keeps it all.")))


async def cancel(knowledge: Knowledge, run: TurnRun, _text: str) -> None:
    stopping = _("The run is stopping. What it had not committed is dropped.")
    run.emit(AnswerReplaced(stopping if knowledge.cancel() else _("No Knowledge run is going on.")))


async def show_help(_knowledge: Knowledge, run: TurnRun, _text: str) -> None:
    run.emit(AnswerReplaced(help_text(run.harness.commands)))


def help_text(commands: CommandTable) -> str:
    rows = [
        f"| `/{command.name}` | {_(command.summary)} | {' '.join(command.aliases)} |"
        for command in commands
        if command.home == CHANNEL or command.name in _ANYWHERE
    ]
    columns = " | ".join((_("Command"), _("What it does"), _("Also")))
    head = [f"| {columns} |", "|---|---|---|"]
    advice = _("An instruction may follow a command. Any other message is ordinary chat.")
    return "\n".join([*head, *rows, "", advice])
