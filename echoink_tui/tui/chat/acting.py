"""What the actions on a conversation do, and its answers to other screens' requests."""

from dataclasses import replace

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import Attachment
from echoink_tui.tui import intents
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.chat.sending import confirm_full
from echoink_tui.tui.shell.dialog import AskLine
from echoink_tui.tui.shell.picker import Item, Picker


def something_waits(app: EchoInkApp) -> bool:
    pane = app.chats.current
    here = pane and (pane.attention.panel or pane.queue.display or has_plan(pane))
    return bool(here) or any(tab.state == "waiting" for tab in app.tabs.all)


def has_plan(pane: ChatPane) -> bool:
    return pane.conversation.finished_plan is not None


async def attend(app: EchoInkApp) -> None:
    """To a request in this chat, else to one in another, else to the queue or the plan."""
    pane = app.chats.current
    elsewhere = next((tab for tab in app.tabs.all if tab.state == "waiting"), None)
    if elsewhere and not (pane and pane.attention.panel):
        beside = app.side.content
        if isinstance(beside, ChatPane) and beside.conversation.id == elsewhere.id:
            app.side.take_focus()
        else:
            await app.tabs.show(elsewhere)
        # The user sees the request before any key can answer it.
        return
    if not pane:
        return
    if pane is not app.side.content:
        app.side.make_room()
    panel = pane.attention.panel
    if panel and not (panel.has_focus and pane.queue.display):
        pane.screen.set_focus(panel)
    elif pane.queue.display:
        pane.screen.set_focus(pane.queue)
    else:
        await after_plan(pane)


def toggle_plan(pane: ChatPane) -> None:
    pane.conversation.configure(mode="agent" if pane.conversation.setup.mode == "plan" else "plan")


async def after_plan(pane: ChatPane) -> None:
    app, conversation = pane.echoink, pane.conversation
    plan = conversation.finished_plan
    items = [
        Item("here", _("Carry it out here")),
        Item("new", _("Carry it out in a new conversation"), _("with only the plan as context")),
        Item("feedback", _("Give feedback"), _("stay in Plan mode")),
    ]
    choice = await app.ask(Picker(_("The plan is ready"), items))
    if not plan or choice not in ("here", "new"):
        return pane.take_focus()
    if conversation.setup.permission == "full" and not await confirm_full(app):
        return None
    conversation.configure(mode="agent")
    carry_out = _("Carry out the plan.")
    if choice == "here":
        conversation.submit(conversation.request(carry_out))
    else:
        fresh = (await app.chats.open_new(conversation.request(""))).conversation
        text = f"{carry_out}\n\n{plan.answer}"
        fresh.submit(fresh.request(text, [Attachment("reference", "goal", plan.request.text)]))
    return None


async def steer(pane: ChatPane, text: str = "") -> None:
    text, pane.composer.draft = (text, pane.composer.draft) if text else (pane.composer.draft, "")
    try:
        if text.strip():
            await pane.conversation.steer(text)
    except EchoInkError:
        pane.composer.add(text)
        raise


async def reconnect(pane: ChatPane) -> None:
    conversation = pane.conversation
    conversation.stop()
    await conversation.wait_until_idle()
    await conversation.agent.reconnect()
    pane.echoink.tell(_("The agent is connected."))


async def rename(pane: ChatPane, title: str = "") -> None:
    from echoink_tui.tui.history import actions

    await actions.rename(pane.echoink, pane.conversation.id, title)


def copy_answer(pane: ChatPane) -> None:
    if turn := pane.transcript.current_turn:
        pane.echoink.copy(turn.answer)


async def show_beside(pane: ChatPane) -> None:
    app, live = pane.echoink, pane.echoink.workspace.conversations.live
    others = [t for t in app.tabs.all if t.id in live and t is not app.tabs.current]
    items = [Item(tab.id, tab.title) for tab in others if live[tab.id].kind == "chat"]
    picked = await app.ask(Picker(_("Show beside"), [*items, Item("", _("New chat"))]))
    if picked is not None:
        conversations = app.workspace.conversations
        setup = replace(pane.conversation.request(""), mode="agent")
        conversation = live[picked] if picked else conversations.new(setup)
        await app.chats.show_beside(conversation)


async def attach_typed(pane: ChatPane) -> None:
    hint = _("A note, file, folder or image: relative to the vault, or a full path.")
    if path := await pane.echoink.ask(AskLine(_("Attach"), hint=hint)):
        await pane.chips.attach_path(path.strip())


async def paste_image(pane: ChatPane) -> None:
    from echoink_tui.workspace.images import paste_from_clipboard

    app = pane.echoink
    try:
        pane.refuse_if_private()  # the picture would be saved in the vault
        paths = await anyio.to_thread.run_sync(paste_from_clipboard, app.workspace.home)
    except EchoInkError:
        if not app.clipboard:
            raise
        paths = []
    for path in paths:
        await pane.chips.attach_path(path)
    if not paths:
        pane.composer.action_paste()


async def open_conversation(app: EchoInkApp, intent: intents.OpenConversation) -> None:
    pane = await app.chats.show(await app.workspace.conversations.open(intent.conversation_id))
    conversation = pane.conversation
    if intent.turn_id:
        while conversation.has_earlier and int(conversation.turns[0].id) > int(intent.turn_id):
            await pane.load_earlier()
        pane.transcript.scroll_to_turn(intent.turn_id)


async def compose(app: EchoInkApp, intent: intents.Compose) -> None:
    pane = await _composer_in_view(app)
    if intent.send:
        await pane.sending.send(intent.text)
    else:
        pane.composer.add(intent.text)


async def attach(app: EchoInkApp, intent: intents.Attach) -> None:
    from echoink_tui.workspace.attaching import selection_of

    pane = await _composer_in_view(app)
    if intent.text:
        lines = intent.first_line, intent.last_line
        pane.chips.add([await selection_of(app.workspace, intent.path, intent.text, *lines)])
    else:
        await pane.chips.attach_path(intent.path)


async def offer_note(app: EchoInkApp, intent: intents.NoteShown) -> None:
    from echoink_tui.store.privacy import PrivacySettings
    from echoink_tui.workspace.notes import vault_of

    path = app.chats.note_in_view = intent.path
    vault, privacy = vault_of(app.workspace), app.workspace.settings.get(PrivacySettings)
    is_private = path is not None and await anyio.to_thread.run_sync(
        vault.is_excluded, path, privacy
    )
    if app.chats.note_in_view == path:
        app.chats.note_in_view = None if is_private else path
        for pane in app.screen_stack[0].query(ChatPane):
            pane.offer_note_in_view()


async def _composer_in_view(app: EchoInkApp) -> ChatPane:
    pane = await app.chats.ensure_current()
    if not app.side.has_focus_within or pane is not app.side.content:
        app.side.make_room()
    pane.take_focus()
    return pane
