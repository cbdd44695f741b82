"""`# text`: the utility model refines an instruction, the user edits it, the settings keep it."""

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.settings import ChatSettings
from echoink_tui.i18n import _
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.settings.keeping import keep_setting
from echoink_tui.tui.shell.dialog import AskText, ShowText

_REFINE = (
    "Rewrite the following as one short, clear standing instruction for an assistant, in the "
    "same language. Add nothing to it. Reply with the instruction alone.\n\n"
)


async def add_instruction(pane: ChatPane, text: str) -> None:
    app = pane.echoink
    hint = _("Edit it if you like. Every agent gets it from the next turn on.")
    refined = await _refined(pane, text) or text
    edited = await app.ask(AskText(_("Add to the system prompt"), refined.strip(), hint))
    if edited and edited.strip():
        before = app.workspace.harness.chat_settings.system_prompt
        prompt = f"{before.rstrip()}\n{edited.strip()}".strip()
        await keep_setting(app, ChatSettings, "system_prompt", prompt)
        app.tell(_("Added to the system prompt."))


async def _refined(pane: ChatPane, text: str) -> str | None:
    """None if there is no utility model, it fails, or the user stops waiting for it."""
    app, agent = pane.echoink, pane.conversation.setup.agent
    waiting = ShowText(_("Refining the instruction…"), text)
    refined = None

    async def wait_for_escape(scope: anyio.CancelScope) -> None:
        await app.ask(waiting)
        scope.cancel()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(wait_for_escape, tasks.cancel_scope)
        await anyio.lowlevel.checkpoint()
        try:
            refined = await app.workspace.harness.ask_utility(agent, _REFINE + text)
        except EchoInkError as error:
            app.report(error)
        waiting.finish(None)
    return refined
