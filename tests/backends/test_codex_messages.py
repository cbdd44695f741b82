"""Messages of Codex's schema that the mock model cannot make the real Codex send."""

from pathlib import Path

import pytest

from echoink_tui.backends.codex.turn import CodexTurn
from echoink_tui.backends.session import SessionSpec
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.turn import Turn, reduce

pytestmark = pytest.mark.anyio
SHELL = {"id": "c", "type": "commandExecution", "command": "python", "cwd": "/notes"}


class Screen:
    def __init__(self, decision="once"):
        self.turn = Turn("1", TurnRequest("", "codex", "/notes"), 0)
        self.asked = []
        self.decision = decision
        self.codex = CodexTurn(self, SessionSpec("codex", Path("/notes"), "ask"), "t")

    def emit(self, event):
        self.turn = reduce(self.turn, event)

    async def approve(self, approval):
        self.asked.append(approval.call)
        return self.decision

    def hear(self, method, **params):
        self.codex.notified(method, {"threadId": "t", **params})

    @property
    def steps(self):
        return [(step.title, step.status) for step in self.turn.steps]


@pytest.mark.parametrize("pieces", [[], ["1. Re", "ad"], ["A draft"]])
async def test_the_completed_plan_counts_whatever_its_pieces_were(pieces):
    screen = Screen()
    screen.hear("item/agentMessage/delta", itemId="m", delta="Here it is.")
    for piece in pieces:
        screen.hear("item/plan/delta", itemId="p", delta=piece)
    screen.hear("item/completed", item={"id": "p", "type": "plan", "text": "1. Read"})
    assert screen.turn.answer == "Here it is.\n\n1. Read"


async def test_the_questions_of_a_message_are_shown():
    screen, questions = Screen(), [{"title": "Which?", "options": ["Heron", "Crane"]}]
    message = {"id": "m", "type": "agentMessage", "text": "Well.", "questions": questions}
    screen.hear("item/completed", item=message)
    assert screen.turn.answer == "Well.\n\nWhich?\n\n- Heron\n- Crane"


async def test_denying_input_to_a_command_does_not_deny_the_command():
    screen = Screen("deny")
    screen.hear("item/started", item=SHELL)
    asked = {"itemId": "c", "approvalId": "a", "kind": "writeStdin", "command": "quit()"}
    assert await screen.codex.approve_command(asked) == {"decision": "decline"}
    screen.hear("item/completed", item=SHELL | {"status": "completed"})
    assert screen.steps == [("python", "completed"), ("quit()", "denied")]


async def test_a_request_for_the_network_names_its_host():
    screen, network = Screen(), {"host": "example.org", "protocol": "https"}
    await screen.codex.approve_command({"itemId": "c", "networkApprovalContext": network})
    assert screen.steps == [("Connect to example.org", "completed")]


async def test_a_patch_is_approved_as_last_updated_and_never_with_a_standing_grant():
    screen = Screen()
    screen.hear("item/started", item={"id": "f", "type": "fileChange", "changes": []})
    change = {"path": "/notes/a.md", "kind": {"type": "add"}, "diff": "x"}
    screen.hear("item/fileChange/patchUpdated", itemId="f", changes=[change])
    answers = [
        await screen.codex.approve_patch({"itemId": "f", "grantRoot": r}) for r in ("/", None)
    ]
    assert [answer["decision"] for answer in answers] == ["decline", "accept"]
    assert [call.paths for call in screen.asked] == [("/notes/a.md",)]


async def test_a_retry_is_shown_only_while_it_lasts_and_another_model_is_named():
    screen = Screen()
    screen.hear("error", willRetry=True, error={"message": "Reconnecting 1/5"})
    assert screen.turn.progress.text == "Reconnecting 1/5"
    screen.hear("model/rerouted", fromModel="large", toModel="small")
    screen.hear("item/started", item={"id": "s", "type": "sleep", "durationMs": 1500})
    assert (screen.turn.progress, screen.steps) == (None, [("Wait for 1.5 seconds", "running")])
    assert [notice.text for notice in screen.turn.notices] == ["small answered in place of large."]


async def test_a_tool_result_may_hold_any_json():
    screen, result = Screen(), {"content": [7], "structuredContent": {"n": 1}}
    call = {"id": "m", "type": "mcpToolCall", "server": "s", "tool": "t", "result": result}
    screen.hear("item/completed", item=call)
    assert screen.turn.steps[0].output == '{"n": 1}'
