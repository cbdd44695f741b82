"""The commands of the Knowledge channel, and its findings for the vault's health."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from anyio.to_thread import run_sync

from echoink_tui.harness.commands import SlashCommand, by_code_alone
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import N_
from echoink_tui.knowledge.settings import CHANNEL, KnowledgeSettings
from echoink_tui.workspace.notes import Notes
from echoink_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from echoink_tui.vault.findings import Finding

# Name, summary, the function in `knowledge/` that is imported when it first runs, and aliases.
_COMMANDS = (
    ("ask", N_("Answer from the vault, with checked quotes"), "asking.ask", "query 问 查询"),
    ("maintain", N_("Digest new and changed sources"), "digesting.maintain", "ingest digest 维护"),
    ("check", N_("Audit links, sources and quotes"), "audit.audit", "lint doctor 体检 检查"),
    ("inbox", N_("Sort the inbox into the wiki"), "digesting.inbox", "处理inbox 收件箱"),
    (
        "outputs",
        N_("Lift what lasts out of outputs"),
        "digesting.outputs",
        "output 处理outputs 处理输出",
    ),
    ("reingest", N_("Digest sources again"), "digesting.reingest", "redigest 重新提炼"),
    ("calibrate", N_("Correct the status of sources"), "calibration.calibrate", "校准 打标"),
    ("init", N_("Preview a wiki's layout; confirm creates it"), "starter.initialise", "初始化"),
    ("clear", N_("Clear the view and the agent's context"), "channel.clear", "清空"),
    ("cancel", N_("Stop the Knowledge run"), "channel.cancel", "stop 取消"),
    ("help", N_("List these commands"), "channel.show_help", "帮助"),
)
_ASKS_AGENT: dict[str, Callable[[str], bool]] = {
    "check": bool,  # only with an instruction
    **dict.fromkeys(("calibrate", "init", "clear", "cancel", "help"), by_code_alone),
}


def register(workspace: Workspace) -> None:
    workspace.sections.append(KnowledgeSettings)
    workspace.part(Notes).finders.append(partial(_findings, workspace))
    workspace.conversations.deletion_hooks.append(partial(_drop_held_runs, workspace))
    for name, summary, function, aliases in _COMMANDS:
        perform, home = partial(_perform, workspace, function), CHANNEL * (name != "cancel")
        command = SlashCommand(name, summary, perform, (*aliases.split(),), home)
        asks_agent = _ASKS_AGENT.get(name, command.asks_agent)
        workspace.harness.commands.add(replace(command, asks_agent=asks_agent))


async def _perform(workspace: Workspace, function: str, run: TurnRun, text: str) -> None:
    module, name = function.split(".")
    loaded = await run_sync(import_module, f"echoink_tui.knowledge.{module}")
    from echoink_tui.workspace.knowledge import knowledge_of

    await getattr(loaded, name)(workspace.part(knowledge_of), run, text)


def _findings(workspace: Workspace) -> Iterable["Finding"]:
    from echoink_tui.knowledge.evidence import evidence_findings

    return evidence_findings(workspace.part(Notes).vault)


async def _drop_held_runs(workspace: Workspace, _conversation: str, turns: Sequence[str]) -> None:
    from echoink_tui.knowledge.held import HeldRuns

    for turn in turns:
        workspace.background.later(HeldRuns(workspace.home).remove, turn)
