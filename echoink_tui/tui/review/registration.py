"""The review's keys, commands and lines on Home."""

from echoink_tui.i18n import N_, ngettext
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.home.offers import CardAction, HomeLine, HomeLines
from echoink_tui.tui.intents import ReviewTurn
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand
from echoink_tui.tui.review.intents import ShowNoteHistory
from echoink_tui.tui.review.marks import Unreviewed

_REVIEW = N_("Review")


def register(registry: Registry) -> None:
    history, rewind = N_("History of a note"), N_("Rewind conversation and files")
    registry.add(
        Action("review", _REVIEW, N_("Latest changes"), _toggle, "ctrl+r", N_("review")),
        Action("review.recent", _REVIEW, N_("Recent changes"), _pick_record),
        Action("review.waiting", _REVIEW, N_("Turns to review"), _pick_unreviewed, when=_waiting),
        Action("review.note", _REVIEW, history, _note_history),
        Action("review.rewind", _REVIEW, rewind, _rewind_current, when=_chat),
        ScreenCommand("rewind", rewind, _rewind, kind="chat"),
    )
    registry.handle(ReviewTurn, _review_turn)
    registry.handle(ShowNoteHistory, lambda app, intent: _note_history(app, intent.path))
    registry.offer(HomeLines(_home_lines))
    registry.offer(CardAction(N_("History"), lambda _path: True, _note_history))
    registry.on_start.append(lambda app: app.part(Unreviewed).watch())


def _waiting(app: EchoInkApp) -> int:
    return app.part(Unreviewed).counts.total()


def _chat(app: EchoInkApp) -> ChatPane | None:
    pane = app.chats.current
    return pane if pane and pane.conversation.kind == "chat" else None


async def _home_lines(app: EchoInkApp) -> list[HomeLine]:
    count = _waiting(app)
    text = ngettext("{count} turn to review", "{count} turns to review", count)
    return [HomeLine(text.format(count=count), _pick_unreviewed)] if count else []


def _toggle(app: EchoInkApp) -> Done:
    from echoink_tui.tui.review.opening import toggle

    return toggle(app)


def _review_turn(app: EchoInkApp, intent: ReviewTurn) -> Done:
    from echoink_tui.tui.review.opening import review_turn

    return review_turn(app, intent)


def _pick_record(app: EchoInkApp) -> Done:
    from echoink_tui.tui.review.opening import pick_record

    return pick_record(app)


def _pick_unreviewed(app: EchoInkApp) -> Done:
    from echoink_tui.tui.review.opening import pick_unreviewed

    return pick_unreviewed(app)


def _note_history(app: EchoInkApp, path: str = "") -> Done:
    """Of that note, of the one in the reader, or else of one that the user picks."""
    from echoink_tui.changes.review import Subject
    from echoink_tui.tui.reader.reading import Reading
    from echoink_tui.tui.review.opening import open_review, pick_note

    path = path or app.part(Reading).path or ""
    return open_review(app, Subject(note=path)) if path else pick_note(app)


def _rewind_current(app: EchoInkApp) -> Done:
    return _rewind(pane, "") if (pane := _chat(app)) else None


def _rewind(pane: ChatPane, _text: str) -> Done:
    from echoink_tui.tui.review.rewind import rewind

    return rewind(pane)
