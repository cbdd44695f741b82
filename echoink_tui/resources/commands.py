"""The user's own slash commands."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.blocklist import blocking_rule
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.protocol.steps import Approval, ToolCall
from echoink_tui.resources.expansion import expand, shell_lines
from echoink_tui.resources.guidance import apply_frontmatter, apply_mentions, check_usable
from echoink_tui.resources.mentions import mention_of
from echoink_tui.resources.prompt_files import PromptFile, read_prompt
from echoink_tui.resources.resource import Resource, scope_of
from echoink_tui.resources.supplies import Supply, supply_of
from echoink_tui.store.trust import Trust


def shell_supply(root: Path, command: Resource, prompt: PromptFile) -> Supply | None:
    """None for a command that is only a prompt."""
    if not (lines := shell_lines(prompt.body)):
        return None
    title = _("Shell lines of the command {name}").format(name=mention_of(command))
    text = "\n".join(f"$ {line}" for line in lines)
    return supply_of(f"command:{command.name}", title, text, root, prompt.text)


async def run_command(
    command: Resource,
    run: TurnRun,
    arguments: str,
    attach: Callable[[str], Awaitable[None]],
    servers: set[str],
) -> None:
    assert command.path is not None
    home = run.harness.home
    await run_sync(check_usable, home, command, scope_of(run.conversation.kind))
    prompt = await run_sync(read_prompt, command.path)
    if supply := await run_sync(shell_supply, home.root, command, prompt):
        _check_blocklist(run, prompt)
        await _obtain_approval(run, supply)
    await apply_mentions(run, prompt.body, servers)
    apply_frontmatter(run, command, prompt)
    # In the vault, where the scripts that the user approved with it are.
    text = await expand(prompt.body, arguments, home.root, attach)
    if not text.strip():
        raise EchoInkError(
            _("{name} has no text.").format(name=mention_of(command)), _("Edit it in /skills.")
        )
    await run.ask_agent(replace(run.request, text=text))


def _check_blocklist(run: TurnRun, prompt: PromptFile) -> None:
    for line in shell_lines(prompt.body):
        if rule := blocking_rule(line, run.harness.chat_settings.blocked_commands):
            raise EchoInkError(
                _("`{command}` matches the blocked command “{rule}”.").format(
                    command=line, rule=rule
                ),
                _("Edit the command in /skills."),
            )


async def _obtain_approval(run: TurnRun, supply: Supply) -> None:
    """No permission level stands in for it, not even `full`."""
    trust = Trust(run.harness.home)
    if await run_sync(supply.is_approved, trust):
        return
    reason = _("They run now, and unasked from then on until the command changes.")
    approval = Approval("", ToolCall("", "execute", supply.title), f"{supply.shown}\n{reason}")
    if not run.attended or await run.waiting.approval(approval) == "deny":
        raise EchoInkError(
            _("Not approved on this device: {what}.").format(what=supply.title),
            _("Review it with /trust, or `echoink trust`."),
        )
    await run_sync(supply.approve, trust)
