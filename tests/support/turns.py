"""Drives the harness without a screen."""

from contextlib import asynccontextmanager

import anyio

from echoink_tui.workspace.workspace import open_workspace


async def until(condition, seconds=60):
    """The first true value of `condition`."""
    with anyio.fail_after(seconds):
        while not (value := condition()):
            await anyio.sleep(0.01)
    return value


@asynccontextmanager
async def chatting(vault, agent, *, attended=False, **setup):
    """A workspace and a new conversation. `agent` is a `ScriptedAgent` or an agent's name."""
    command = getattr(agent, "command", None)
    async with open_workspace(vault, agent_command=command) as workspace:
        workspace.harness.attended = attended
        workspace.harness.full_confirmed = True
        conversations = workspace.conversations
        conversation = conversations.new(
            conversations.default_setup("custom" if command else agent)
        )
        conversation.configure(**setup)
        yield workspace, conversation


async def run_turn(conversation, text, attachments=()):
    conversation.submit(conversation.request(text, attachments))
    await conversation.wait_until_idle()
    return conversation.turns[-1]


async def next_approval(conversation):
    return (await until(lambda: conversation.run and conversation.run.turn.approvals))[0]
