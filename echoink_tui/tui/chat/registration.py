"""The actions, commands and completions of a conversation."""

from collections.abc import Callable
from functools import partial

from echoink_tui.i18n import N_
from echoink_tui.tui import intents
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat import acting, choosing, notices, suggestions
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand

_CHAT, _AGENT, _CONTEXT = N_("Chat"), N_("Agent"), N_("Context")


def register(registry: Registry) -> None:
    registry.add(
        Action("chat.new", _CHAT, N_("New chat"), _new, "ctrl+t", N_("new tab")),
        Action(
            "chat.attend",
            _CHAT,
            N_("Go to what waits"),
            acting.attend,
            "ctrl+g",
            when=acting.something_waits,
        ),
        _on_pane("agent", _AGENT, N_("Choose the agent"), choosing.choose_agent, "f2"),
        _on_pane("model", _AGENT, N_("Choose the model"), choosing.choose_model, "f3"),
        _on_pane("options", _AGENT, N_("Effort, speed and other options"), choosing.choose_option),
        _on_pane(
            "permission",
            _AGENT,
            N_("Choose the permission level"),
            choosing.choose_permission,
            "f4",
        ),
        _on_pane(
            "plan", _AGENT, N_("Switch Plan mode"), acting.toggle_plan, "shift+tab", _composing
        ),
        _on_pane(
            "carry_out", _AGENT, N_("Go on from the plan"), acting.after_plan, "", acting.has_plan
        ),
        _on_pane(
            "steer", _AGENT, N_("Steer the turn with the draft"), acting.steer, "alt+i", _busy
        ),
        _on_pane("reconnect", _AGENT, N_("Reconnect"), acting.reconnect),
        _on_pane("resume", _CHAT, N_("Resume the queue"), _resume, "", _paused),
        _on_pane("rename", _CHAT, N_("Rename"), acting.rename, "", _is_chat),
        _on_pane("copy", _CHAT, N_("Copy the answer"), acting.copy_answer, "", _has_turns),
        _on_pane("beside", _CHAT, N_("Show another chat beside this one"), acting.show_beside),
        _on_pane("folders", _CONTEXT, N_("Working and extra folders"), choosing.choose_folders),
        _on_pane("attach", _CONTEXT, N_("Attach a file by its path"), acting.attach_typed),
        _on_pane("attached", _CONTEXT, N_("Inspect or remove attachments"), _chips, "alt+a", _any),
        _on_pane("paste_image", _CONTEXT, N_("Paste an image"), acting.paste_image),
        ScreenCommand("new", N_("Start a new chat"), lambda pane, _text: _new(pane.echoink)),
        ScreenCommand("rename", N_("Rename this conversation"), acting.rename, kind="chat"),
        ScreenCommand("steer", N_("Add to the running turn"), acting.steer),
    )
    registry.completers["/"].append(suggestions.commands)
    registry.completers["@"].append(suggestions.files)
    registry.handle(intents.OpenConversation, acting.open_conversation)
    registry.handle(intents.Compose, acting.compose)
    registry.handle(intents.Attach, acting.attach)
    registry.handle(intents.NoteShown, acting.offer_note)
    registry.on_start += [notices.watch, suggestions.follow_the_vault]


def _on_pane(
    name: str,
    group: str,
    title: str,
    run: Callable[[ChatPane], Done],
    keys: str = "",
    when: Callable[[ChatPane], object] = lambda _pane: True,
) -> Action:
    def with_pane(call: Callable[[ChatPane], Done], app: EchoInkApp) -> Done:
        return call(pane) if (pane := app.chats.current) else None

    def applies(app: EchoInkApp) -> object:
        return (pane := app.chats.current) and when(pane)

    return Action(f"chat.{name}", group, title, partial(with_pane, run), keys, when=applies)


def _new(app: EchoInkApp) -> Done:
    return app.chats.open_new()


def _resume(pane: ChatPane) -> Done:
    return pane.sending.resume_queue()


def _chips(pane: ChatPane) -> Done:
    return pane.chips.manage()


def _any(pane: ChatPane) -> bool:
    return pane.chips.display


def _composing(pane: ChatPane) -> bool:
    return pane.composer.has_focus


def _busy(pane: ChatPane) -> bool:
    return pane.conversation.is_busy


def _paused(pane: ChatPane) -> bool:
    return pane.conversation.queue.is_paused


def _is_chat(pane: ChatPane) -> bool:
    return pane.conversation.kind == "chat"


def _has_turns(pane: ChatPane) -> bool:
    return bool(pane.conversation.turns)
