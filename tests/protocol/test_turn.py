import json
from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.protocol import events as ev
from echoink_tui.protocol.codec import decode_event, encode_event
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.steps import Thought, ToolCall
from echoink_tui.protocol.turn import replay

START = ev.TurnStarted(TurnRequest("hi", "codex", "/v", options={"model": "m"}), 1.0)
EVENTS = st.one_of([st.from_type(kind) for kind in get_args(ev.Event)]).filter(
    lambda event: getattr(event, "at", 0) == getattr(event, "at", 0)  # no NaN
)


def test_text_around_a_tool_call_becomes_two_paragraphs_and_updates_merge():
    done = ToolCall("1", "read", "Read a.md", "completed")
    turn = replay(
        "1",
        [
            START,
            ev.ThoughtArrived("H"),
            ev.ThoughtArrived("m"),
            ev.TextArrived("Looking."),
            ev.ToolUpdated(ToolCall("1", "read", "Read")),
            ev.TextArrived("Found"),
            ev.ToolUpdated(done),
            ev.TextArrived(" it."),
        ],
    )
    assert (turn.answer, turn.steps) == ("Looking.\n\nFound it.", (Thought("Hm"), done))


@given(st.lists(EVENTS, max_size=8), st.lists(EVENTS, max_size=3))
def test_a_turn_ends_once_with_nothing_left_open(before, after):
    events = [START, *before, ev.TurnEnded("failed", 2.0)]
    turn = replay("1", events)
    assert replay("1", events + after) == turn
    assert (turn.approvals, turn.questions) == ((), ())
    assert all(getattr(step, "status", "") != "running" for step in turn.steps)


@given(EVENTS)
def test_every_event_survives_json(event):
    assert decode_event(json.loads(json.dumps(encode_event(event)))) == event
