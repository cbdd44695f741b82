"""The ways into a review."""

from functools import partial

from echoink_tui.changes.history import History
from echoink_tui.changes.labels import moment
from echoink_tui.changes.records import Record
from echoink_tui.changes.review import Subject
from echoink_tui.changes.undo import keep, whole_turns
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _, ngettext
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import ReviewTurn
from echoink_tui.tui.review.intents import TurnReviewer
from echoink_tui.tui.review.pane import ReviewPane
from echoink_tui.tui.review.session import Review
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.workspace.changes import VaultChanges

_MOST_LISTED = 300


async def open_review(app: EchoInkApp, subject: Subject) -> None:
    review = Review(app)
    await review.do(partial(review.show, subject))
    pane = ReviewPane(review)
    await app.side.show(pane, pane.title)


async def toggle(app: EchoInkApp) -> None:
    """Review the current conversation's latest changes, or close the review that has the focus."""
    pane, changes = app.chats.current, app.workspace.part(VaultChanges)
    if isinstance(app.side.content, ReviewPane) and app.side.has_focus_within:
        return await app.side.action_close()
    if pane is None:
        return await pick_record(app)
    conversation = pane.conversation
    made_edits = (
        t for t in conversation.turns[::-1] if t.files or (t.end and t.end.outcome == "held")
    )
    last = next(made_edits, None)
    if last and last.end and last.end.outcome == "held":
        return app.request(ReviewTurn(conversation.id, last.id))
    turns = await changes.call(lambda history: history.ledger.turns_of(conversation.id))
    return await (
        review_turn(app, ReviewTurn(conversation.id, turns[-1])) if turns else pick_record(app)
    )


async def review_turn(app: EchoInkApp, intent: ReviewTurn) -> None:
    for reviewer in app.registry.offered(TurnReviewer):
        if await reviewer.show(app, intent.conversation_id, intent.turn_id):
            return
    await open_review(app, Subject(intent.conversation_id, intent.turn_id))


async def pick_record(app: EchoInkApp) -> None:
    changes = app.workspace.part(VaultChanges)
    records = await changes.call(lambda history: history.ledger.latest(_MOST_LISTED, True))
    items = [_item(record) for record in records if record.can_be_reverted and record.files]
    if not items:
        app.tell(_("No changes yet. What a turn does to your files will be listed here."))
    elif subject := await app.ask(Picker(_("Recent changes"), items)):
        await open_review(app, subject)


async def pick_unreviewed(app: EchoInkApp) -> None:
    changes = app.workspace.part(VaultChanges)
    records = await changes.call(_unreviewed)
    items = [*map(_item, records[:_MOST_LISTED]), Item(Subject(), _("Mark all as reviewed"))]
    subject = await app.ask(Picker(_("Turns to review"), items))
    if subject and subject.turn:
        await open_review(app, subject)
    elif subject:
        await changes.change(keep, whole_turns(records))


async def pick_note(app: EchoInkApp) -> None:
    changes = app.workspace.part(VaultChanges)
    paths = await changes.call(lambda history: history.ledger.changed_paths())
    if not paths:
        raise EchoInkError(_("No note has a history yet."), _("It begins with a turn's change."))
    items = [Item(path, path, aside=moment(at)) for path, at in paths]
    if path := await app.ask(Picker(_("History of which note?"), items)):
        await open_review(app, Subject(note=path))


def _unreviewed(history: History) -> list[Record]:
    found = (history.ledger.get(turn) for turn, *_rest in history.ledger.unreviewed())
    return [record for record in found if record]


def _item(record: Record) -> Item[Subject]:
    count = len(record.files)
    files = ngettext("{count:,} file", "{count:,} files", count).format(count=count)
    detail = f"{files} · {_('reverted')}" if record.is_undone else files
    return Item(Subject(record.conversation, record.turn), record.title, detail, moment(record.at))
