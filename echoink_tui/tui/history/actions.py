"""What can be done with a conversation, whether it is open or not."""

from functools import partial

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.harness.export import as_markdown
from echoink_tui.i18n import _
from echoink_tui.protocol.turn import Turn
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.turn_picker import turn_picker
from echoink_tui.tui.shell.dialog import AskLine, Confirm
from echoink_tui.tui.shell.retrying import until_accepted


async def fork_from_a_turn(app: EchoInkApp, conversation: Conversation) -> None:
    prompts = await app.workspace.background.call(conversation.store.prompts, conversation.id)
    if not prompts:
        raise EchoInkError(_("There is no finished turn to fork from."), _("Send a message first."))
    place = await app.ask(turn_picker(_("Fork after which turn?"), prompts))
    if place is not None:
        turn_id = prompts[place][0]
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
    free = await anyio.to_thread.run_sync(free_note_path, home, title)
    dialog = partial(AskLine, _("Save as a note"), hint=_("The new note's path in the vault."))
    if saved := await until_accepted(
        app.ask, dialog, free, lambda path: anyio.to_thread.run_sync(save_note, home, path, text)
    ):
        app.tell(_("Saved {path}.").format(path=saved))


async def _whole(app: EchoInkApp, conversation_id: str) -> tuple[str, list[Turn]]:
    workspace = app.workspace
    record = await workspace.conversations.record(conversation_id)
    live = workspace.conversations.live.get(conversation_id)
    store = live.store if live else workspace.harness.store
    return record.title, await workspace.background.call(store.turns, conversation_id)
