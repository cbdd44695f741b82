"""History, and the export of a conversation."""

from functools import partial

from echoink_tui.i18n import N_
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand

_CHAT = N_("Chat")


def register(registry: Registry) -> None:
    whole, answer = partial(_export, only_answer=False), partial(_export, only_answer=True)
    registry.add(
        Action("history", _CHAT, N_("History of conversations"), _open, "ctrl+l", N_("history")),
        Action("chat.export", _CHAT, N_("Save the conversation as a note"), whole, when=_has_turns),
        Action(
            "chat.export_answer", _CHAT, N_("Save the answer as a note"), answer, when=_has_turns
        ),
        Action("chat.fork", _CHAT, N_("Fork from a turn"), _fork, when=_has_turns),
        ScreenCommand(
            "fork", N_("Branch off from a turn"), lambda pane, _text: _fork(pane.echoink)
        ),
        ScreenCommand(
            "history", N_("Find a past conversation"), lambda pane, text: _open(pane.echoink, text)
        ),
        ScreenCommand(
            "export",
            N_("Save the conversation as a note, or with “last” only the last answer"),
            lambda pane, text: _export(pane.echoink, only_answer=text.lower() == "last"),
        ),
    )


def _has_turns(app: EchoInkApp) -> bool:
    return bool((pane := app.chats.current) and pane.conversation.turns)


def _open(app: EchoInkApp, query: str = "") -> Done:
    from echoink_tui.tui.history.screen import show_history

    return show_history(app, query)


def _export(app: EchoInkApp, *, only_answer: bool) -> Done:
    from echoink_tui.tui.history.actions import export

    if pane := app.chats.current:
        pane.refuse_if_private()
    return export(app, pane.conversation.id, only_answer=only_answer) if pane else None


def _fork(app: EchoInkApp) -> Done:
    from echoink_tui.tui.history.actions import fork_from_a_turn

    if pane := app.chats.current:
        pane.refuse_if_private()
    return fork_from_a_turn(app, pane.conversation) if pane else None
