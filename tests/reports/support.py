import os
from datetime import datetime

from echoink_tui.protocol import events as ev
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.turn import replay
from echoink_tui.store.conversations import ConversationRecord
from echoink_tui.workspace.reports import Reports
from tests.support.notes import write_notes


def moment(text):
    return datetime.fromisoformat(text).timestamp()


def set_clock(workspace, now):
    workspace.part(Reports).clock = lambda: datetime.fromisoformat(now).astimezone()


def past_turn(workspace, title, at, text, *events, outcome="completed", error="", agent="codex"):
    """Store a turn in the conversation of that title; `knowledge` is the channel."""
    store, request = workspace.harness.store, TurnRequest(text, agent, str(workspace.root))
    kind, name = ("knowledge", title) if title == "knowledge" else ("chat", title.encode().hex())
    store.add(ConversationRecord(name, kind, title, request, moment(at)))
    events = [
        ev.TurnStarted(request, moment(at)),
        *events,
        ev.TurnEnded(outcome, moment(at), error),
    ]
    turn = replay(store.next_turn_id(), events)
    store.begin_turn(name, turn, [])
    store.end_turn(turn, events)


def past_note(vault, path, at, text="Text."):
    write_notes(vault, {path: text})
    os.utime(vault / path, (moment(at), moment(at)))
