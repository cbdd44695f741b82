from echoink_tui.i18n import N_, _
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.enhancer.line import EnhancerLine
from echoink_tui.tui.registry import Action, Done, Registry
from echoink_tui.tui.settings.keeping import keep_setting
from echoink_tui.writing.settings import EnhancerSettings

_CHAT = N_("Chat")


def register(registry: Registry) -> None:
    improve, restore = N_("Improve the draft"), N_("Restore the original draft")
    registry.add(
        Action("enhancer.improve", _CHAT, improve, _improve_or_stop, "alt+e", when=_composing),
        Action("enhancer.restore", _CHAT, restore, _restore, "alt+z", when=_can_restore),
        Action("enhancer.prompt", _CHAT, N_("Edit the prompt that improves drafts"), _edit_prompt),
    )


def _composing(app: EchoInkApp) -> ChatPane | None:
    """The current chat, unless the focus is in a note or a review beside it."""
    pane, focused = app.chats.current, app.screen_stack[0].focused
    return pane if pane and (focused is None or pane in focused.ancestors) else None


def _line(app: EchoInkApp) -> EnhancerLine | None:
    children = pane.children if (pane := _composing(app)) else ()
    return next((child for child in children if isinstance(child, EnhancerLine)), None)


def _improve_or_stop(app: EchoInkApp) -> Done:
    pane, line = _composing(app), _line(app)
    if line and line.waiting:
        line.stop()
    elif pane and pane.composer.mode == "message":
        return _improve(pane, line or EnhancerLine(pane))
    return None


async def _improve(pane: ChatPane, line: EnhancerLine) -> None:
    if not line.parent:
        await pane.mount(line, before=pane.composer)
    await line.improve()


def _can_restore(app: EchoInkApp) -> bool:
    return bool((line := _line(app)) and line.original)


def _restore(app: EchoInkApp) -> None:
    if line := _line(app):
        line.restore()


async def _edit_prompt(app: EchoInkApp) -> None:
    from echoink_tui.tui.shell.dialog import AskText
    from echoink_tui.writing.prompts import ENHANCE

    now = app.workspace.settings.get(EnhancerSettings).prompt or ENHANCE
    hint = _("The model gets this with your draft. Leave it empty for EchoInk's own wording.")
    typed = await app.ask(AskText(_("How to improve a draft"), now, hint))
    if typed is not None:
        prompt = None if typed.strip() in ("", ENHANCE) else typed.strip()
        await keep_setting(app, EnhancerSettings, "prompt", prompt)
