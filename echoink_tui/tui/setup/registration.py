"""The setup guide opens by itself until an agent has been chosen once."""

from echoink_tui.i18n import N_
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.registry import Action, Registry


def register(registry: Registry) -> None:
    registry.add(Action("setup.open", N_("Agent"), N_("Set up and check agents"), _open))
    registry.on_start.append(_on_first_run)


async def _on_first_run(app: EchoInkApp) -> None:
    harness = app.workspace.harness
    has_chosen = app.start.agent or harness.chat_settings.agent or harness.preferences.last_agent
    # Someone who is already typing has found their way.
    is_typing = (pane := app.chats.current) and pane.conversation.setup.text
    if not (has_chosen or is_typing):
        await _open(app)


async def _open(app: EchoInkApp) -> None:
    from echoink_tui.tui.setup.guide import SetupGuide

    if name := await app.ask(SetupGuide(app.workspace.catalog)):
        app.workspace.conversations.prefer_agent(name)
        (await app.chats.ensure_current()).conversation.configure(agent=name)
