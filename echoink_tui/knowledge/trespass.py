"""Tells an agent that reaches into the real vault from a user who saves a note meanwhile."""

from pathlib import Path

from echoink_tui.changes.notices import some_of
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.protocol.steps import ToolCall
from echoink_tui.store.paths import is_inside


def is_other_tool(call: ToolCall) -> bool:
    """Neither an edit nor a command. The broker tells of the MCP tools that can write."""
    return call.kind in ("mcp", "other") and not (call.diffs or call.command)


def stays_out_of(vault: Path, call: ToolCall) -> bool:
    """From the copy, a tool reaches the vault only by naming it."""
    names_it = str(vault) in call.title or any(is_inside(path, vault) for path in call.paths)
    return is_other_tool(call) and not names_it


async def fail_if_vault_changed(knowledge: Knowledge, run: TurnRun) -> None:
    if not (changes := await knowledge.changes.so_far(run)):
        return
    cause = _("The agent changed the vault itself: {paths}.")
    advice = _("Undo this turn in its review, or with `echoink undo {turn}`.")
    if all(change.owner == "inferred" for change in changes):
        cause = _("The vault changed while the agent ran something that can write: {paths}.")
        advice = _("If that was you, run it again. If not, use `echoink undo {turn}`.")
    paths = some_of([change.path for change in changes])
    raise EchoInkError(cause.format(paths=paths), advice.format(turn=run.id))
