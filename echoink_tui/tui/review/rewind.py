"""Returns a conversation, and the files, to before one of its turns."""

from echoink_tui.changes.undo import revert, whole_turns
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _, ngettext
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.chat.turn_picker import turn_picker
from echoink_tui.tui.review.undoing import inferred_warning, shift
from echoink_tui.tui.shell.dialog import Confirm
from echoink_tui.workspace.changes import VaultChanges


async def rewind(pane: ChatPane) -> None:
    app, conversation = pane.echoink, pane.conversation
    changes = app.workspace.part(VaultChanges)
    if conversation.is_busy:
        raise EchoInkError(_("A turn is still running."), _("Stop it with Esc, then rewind."))
    prompts = await app.workspace.background.call(conversation.store.prompts, conversation.id)
    if not prompts:
        raise EchoInkError(_("There is no turn to rewind."), _("Send a message first."))
    first = await app.ask(turn_picker(_("Rewind to before which turn?"), prompts))
    if first is None:
        return
    leaving = {turn for turn, _prompt, _at in prompts[first:]}
    records = await changes.call(lambda history: history.ledger.of_conversation(conversation.id))
    records = [record for record in records if record.turn in leaving]
    picks = whole_turns(records)
    files = len({change.path for record in records for change in record.files})
    message = f"{_summary(len(leaving), files)}\n\n{inferred_warning(picks)}".strip()
    if not await app.ask(Confirm(_("Rewind?"), message, _("rewind"), danger=True)):
        return
    # The files go first, so that a conflict or a full disk leaves the conversation as it is.
    if await shift(app, revert, picks):
        await changes.change(lambda history: history.ledger.set_rewound(records))
        await conversation.rewind(prompts[first][0])
        pane.composer.add(prompts[first][1])


def _summary(turns: int, files: int) -> str:
    leaving = ngettext(
        "{count} turn leaves the conversation for good; its message returns to your draft.",
        "{count} turns leave the conversation for good; the first message returns to your draft.",
        turns,
    )
    undone = ngettext(
        "Changes to {count:,} file are undone, and can be redone from Recent changes.",
        "Changes to {count:,} files are undone, and can be redone from Recent changes.",
        files,
    )
    return f"{leaving.format(count=turns)} {undone.format(count=files) if files else ''}"
