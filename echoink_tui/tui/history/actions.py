"""What can be done with a conversation, whether it is open or not."""

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.export import as_markdown
from echoink_tui.i18n import _
from echoink_tui.protocol.turn import Turn
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.history.ages import age
from echoink_tui.tui.shell.dialog import AskLine, Confirm
from echoink_tui.tui.shell.picker import Item, Picker


async def fork_from_a_turn(app: EchoInkApp, conversation: Conversation) -> None:
    prompts = await app.workspace.background.call(conversation.store.prompts, conversation.id)
    if not prompts:
        raise EchoInkError(_("There is no finished turn to fork from."), _("Send a message first."))
    items = [
        Item(turn_id, f"{number}  {prompt[:200]}", aside=age(at))
        for number, (turn_id, prompt, at) in enumerate(prompts, 1)
    ]
    if turn_id := await app.ask(Picker(_("Fork after which turn?"), items[::-1])):
        await app.chats.show(await app.workspace.conversations.fork(conversation, turn_id))


async def rename(app: EchoInkApp, conversation_id: str, title: str | None = "") -> None:
    conversations = app.workspace.conversations
    record = await conversations.record(conversation_id)
    title = title or await app.ask(AskLine(_("Rename"), record.title))
    if title and title.strip():
        await conversations.amend(conversation_id, title=title.strip())


async def set_archived(app: EchoInkApp, conversation_id: str, archived: bool) -> None:
    await app.workspace.conversations.amend(conversation_id, archived=archived)
    app.tell(_("Archived.") if archived else _("Restored."))


async def delete(app: EchoInkApp, conversation_id: str) -> None:
    conversations = app.workspace.conversations
    record = await conversations.record(conversation_id)
    message = _(
        "“{title}” is deleted for good, with its attachments and the snapshots that would undo "
        "its turns. Your notes stay as they are, and so does the agent's own copy of the session."
    ).format(title=record.title)
    if await app.ask(Confirm(_("Delete this conversation?"), message, _("delete"), danger=True)):
        if conversation := conversations.live.get(conversation_id):
            await app.chats.dismiss(conversation)
        await conversations.delete(conversation_id)
        app.tell(_("Deleted."))


async def copy(app: EchoInkApp, conversation_id: str) -> None:
    app.copy(as_markdown(*await _whole(app, conversation_id)))


async def export(app: EchoInkApp, conversation_id: str, *, only_answer: bool = False) -> None:
    from echoink_tui.workspace.exporting import free_note_path, save_note

    home = app.workspace.home
    title, turns = await _whole(app, conversation_id)
    answer = next((turn.answer for turn in reversed(turns) if turn.answer), "")
    if not (answer if only_answer else turns):
        raise EchoInkError(_("There is nothing to save yet."), _("Send a message first."))
    text = f"{answer.strip()}\n" if only_answer else as_markdown(title, turns)
    path: str | None = await anyio.to_thread.run_sync(free_note_path, home, title)
    hint = _("The new note's path in the vault.")
    while path := await app.ask(AskLine(_("Save as a note"), path or "", hint)):
        try:
            saved = await anyio.to_thread.run_sync(save_note, home, path, text)
        except EchoInkError as error:
            hint = str(error)
        else:
            return app.tell(_("Saved {path}.").format(path=saved))
    return None


async def _whole(app: EchoInkApp, conversation_id: str) -> tuple[str, list[Turn]]:
    workspace = app.workspace
    record = await workspace.conversations.record(conversation_id)
    live = workspace.conversations.live.get(conversation_id)
    store = live.store if live else workspace.harness.store
    return record.title, await workspace.background.call(store.turns, conversation_id)
