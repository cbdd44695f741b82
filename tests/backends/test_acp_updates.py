"""What the ACP spec lets an agent send, and what no spec does."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from echoink_tui.backends.acp.replay import Replay
from echoink_tui.backends.profile import Profile
from echoink_tui.backends.rpc import MALFORMED
from echoink_tui.backends.session import NativeSummary
from echoink_tui.harness.recorder import cleaned
from echoink_tui.protocol.codec import decode_event, encode_event
from tests.support.turns import chatting, next_approval, run_turn, until

pytestmark = pytest.mark.anyio


def chunk(who, text, **fields):
    return {"update": f"{who}_message_chunk", "content": {"type": "text", "text": text}, **fields}


def line(**message):
    return {"stdout": json.dumps({"jsonrpc": "2.0", **message}) + "\n"}


def replies(agent):
    return [m.get("result") or m["error"] for m in agent.received if "method" not in m]


async def test_a_stop_cancels_a_pending_approval_and_denies_nothing(vault, agent):
    agent.on("write", {"write": "a.md", "text": "x"})
    async with chatting(vault, agent, attended=True) as (_workspace, conversation):
        conversation.submit(conversation.request("write"))
        await next_approval(conversation)
        conversation.stop()
        await conversation.wait_until_idle()
    [turn] = conversation.turns
    assert ([step.status for step in turn.steps], turn.notices) == (["stopped"], ())
    assert replies(agent) == [{"outcome": {"outcome": "cancelled"}}]


async def test_a_request_that_the_agent_takes_back_leaves_the_screen(vault, agent):
    options = [{"optionId": "y", "name": "Yes", "kind": "allow_once"}]
    asked = {"toolCall": {"toolCallId": "1", "kind": "execute", "title": "ls"}, "options": options}
    agent.on(
        "ask",
        line(id="r", method="session/request_permission", params=asked),
        {"wait": "asked"},
        line(method="$/cancel_request", params={"requestId": "r"}),
        {"wait": "never"},
    )
    async with chatting(vault, agent, attended=True) as (_workspace, conversation):
        conversation.submit(conversation.request("ask"))
        await next_approval(conversation)
        agent.open("asked")
        await until(lambda: replies(agent) and not conversation.run.turn.approvals)
    assert [reply["code"] for reply in replies(agent)] == [-32800]


async def test_messages_are_paragraphs_and_a_picture_is_named(vault, agent):
    picture = {"type": "image", "data": "", "mimeType": "image/png"}
    agent.on(
        "talk",
        chunk("agent", "O", messageId="1"),
        chunk("agent", "ne.", messageId="1"),
        chunk("agent", "Two: ", messageId="2"),
        {"update": "agent_message_chunk", "content": picture},
    )
    async with chatting(vault, agent) as (_workspace, conversation):
        assert (await run_turn(conversation, "talk")).answer == "One.\n\nTwo: (an image)"


async def test_a_form_keeps_its_defaults_and_an_unknown_kind_is_declined(vault, agent):
    schema = {"properties": {"n": {"type": "integer", "default": 3}}, "required": ["n"]}
    asking = {"request": "elicitation/create", "message": "How many?"}
    agent.on(
        "ask", asking | {"mode": "_scan"}, asking | {"mode": "form", "requestedSchema": schema}
    )
    async with chatting(vault, agent, attended=True) as (_workspace, conversation):
        conversation.submit(conversation.request("ask"))
        [question] = await until(lambda: conversation.run and conversation.run.turn.questions)
        assert [(field.label, field.required) for field in question.fields] == [("n [3]", False)]
        conversation.answer(question.id, {})
        await conversation.wait_until_idle()
    assert replies(agent) == [{"action": "decline"}, {"action": "accept", "content": {"n": 3}}]


async def test_a_session_that_is_taken_up_shows_its_turns_and_is_not_told_them(vault, agent):
    able = {"loadSession": True, "sessionCapabilities": {"resume": {}}}
    agent.before("initialize", {"result": {"protocolVersion": 1, "agentCapabilities": able}})
    agent.before(
        "session/load",
        *(chunk("user", "Name a "), chunk("user", "bird.\x1b[2J"), chunk("agent", "A heron.")),
        {"update": "tool_call", "toolCallId": "1", "title": "Look", "status": "completed"},
        *(chunk("user", "Another."), chunk("agent", "A crane.")),
    )
    async with chatting(vault, agent) as (workspace, first):
        native = NativeSummary("cli-1", "Birds", 1_700_000_000)
        taken = await workspace.conversations.adopt(first.setup, native)
        await run_turn(taken, "third")
        assert [(t.request.text, t.answer, len(t.steps)) for t in taken.turns] == [
            ("Name a bird.", "A heron.", 1),
            ("Another.", "A crane.", 0),
            ("third", "You said: third", 0),
        ]
        assert [hit.turn_id for hit in workspace.harness.store.search("heron")] == ["1"]
    assert "heron" not in agent.prompts[0]
    assert len({message["pid"] for message in agent.received}) == 1


KINDS = ["agent_message_chunk", "agent_thought_chunk", "tool_call", "plan", "usage_update"]
SCALARS = st.sampled_from([None, True, 0, 7, float("inf"), "", "a\x1b[2J\ud800", "~", [], {}])


def shaped(**fields):
    """An object of this shape, with any field missing or of the wrong type."""
    return st.fixed_dictionaries({}, optional={k: v | SCALARS for k, v in fields.items()})


BLOCKS = shaped(
    type=st.sampled_from(["text", "resource", "resource_link"]),
    text=SCALARS,
    uri=SCALARS,
    resource=shaped(text=SCALARS),
)
DIFFS = st.fixed_dictionaries(
    {
        "type": st.just("diff"),
        "path": st.just("a") | SCALARS,
        "oldText": SCALARS,
        "newText": SCALARS,
    }
)
ENTRIES = st.lists(shaped(content=SCALARS, status=SCALARS), max_size=2)
UPDATES = shaped(
    content=BLOCKS | st.lists(DIFFS | shaped(content=BLOCKS), max_size=2),
    kind=st.sampled_from(["execute", "edit"]),
    title=SCALARS,
    locations=st.lists(shaped(path=SCALARS), max_size=1),
    rawInput=shaped(command=SCALARS, cwd=SCALARS, path=SCALARS, todos=ENTRIES),
    rawOutput=SCALARS,
    entries=ENTRIES,
    used=SCALARS,
    size=SCALARS,
)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(KINDS), UPDATES), max_size=3))
def test_any_update_is_skipped_or_gives_events_that_can_be_stored(updates):
    replay = Replay(Profile("any", "Any", ("any",)), Path("/notes"))
    replay.update({"sessionUpdate": "user_message_chunk", "content": {}})
    for kind, fields in updates:
        with suppress(*MALFORMED):
            replay.update({"sessionUpdate": kind, "toolCallId": "1", **fields})
    for event in map(cleaned, replay.turns[0].events):
        stored = json.dumps(encode_event(event), ensure_ascii=False).encode()
        assert decode_event(json.loads(stored)) == event
