"""The built-in agent as a real subprocess. The ACP SDK checks every message that it sends."""

import json
import subprocess
import sys

import pytest
from acp import schema

from echoink_tui.backends.builtin.skills.notes import Wish, wishes
from tests.support.notes import write_notes

ALLOW = {"outcome": {"outcome": "selected", "optionId": "allow"}}
DENY = {"outcome": {"outcome": "selected", "optionId": "deny"}}


class Client:
    def __init__(self, process, cwd):
        self.process, self.asked = process, []
        schema.InitializeResponse.model_validate(
            self.call("initialize", protocolVersion=1)["result"]
        )
        opened = self.call("session/new", cwd=str(cwd), mcpServers=[])["result"]
        self.session = schema.NewSessionResponse.model_validate(opened).session_id

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def call(self, method, decide=None, **params):
        self.send(id="call", method=method, params=params)
        self.said = ""
        while "method" in (message := json.loads(self.process.stdout.readline())):
            if message["method"] == "session/update":
                update = schema.SessionNotification.model_validate(message["params"]).update
                if update.session_update == "agent_message_chunk":
                    self.said += update.content.text
            else:
                schema.RequestPermissionRequest.model_validate(message["params"])
                self.asked.append(message["params"]["toolCall"])
                if result := decide():
                    self.send(id=message["id"], result=result)
        return message

    def prompt(self, *texts, decide=lambda: ALLOW):
        blocks = [{"type": "text", "text": text} for text in texts]
        return self.call("session/prompt", decide, sessionId=self.session, prompt=blocks)


@pytest.fixture
def agent(vault):
    write_notes(
        vault,
        {
            "travel/Kyoto.md": "# Kyoto\n\nIntro.\n\nCherry trees bloom in late March.\n",
            "Secret.md": "---\ntags: [Private/health]\n---\nCherry trees bloom at the clinic.\n",
            "List.md": "\ufeff- milk\r\n",
        },
    )
    command = [sys.executable, "-m", "echoink_tui.backends.builtin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Client(process, vault)
    assert process.returncode == 0


def test_it_quotes_with_a_link_and_leaves_out_private_notes(agent):
    assert agent.prompt("When do the cherry trees bloom?")["result"] == {"stopReason": "end_turn"}
    assert "> Cherry trees bloom in late March.\n>\n> — [[travel/Kyoto|Kyoto]]" in agent.said
    assert "not a language model" in agent.said
    assert "clinic" not in agent.said and "Secret" not in agent.said
    agent.prompt("append x to Secret")
    assert "excluded tag" in agent.said and agent.asked == []


def test_it_writes_only_what_was_shown_and_allowed(agent, vault):
    agent.prompt("Create a note called Plan: go early", decide=lambda: DENY)
    assert not (vault / "Plan.md").exists() and "wrote nothing" in agent.said
    agent.prompt("Create a note called Plan: go early")
    diff = {"type": "diff", "path": str(vault / "Plan.md"), "oldText": None}
    assert agent.asked[-1]["content"] == [diff | {"newText": "# Plan\n\ngo early\n"}]
    assert (vault / "Plan.md").read_text() == "# Plan\n\ngo early\n"
    agent.prompt("Create a note called plan: other")
    assert "already exists" in agent.said


def test_appending_keeps_the_bom_and_line_ends(agent, vault):
    agent.prompt("把“- 鸡蛋”追加到 list")
    assert (vault / "List.md").read_bytes() == "\ufeff- milk\r\n- 鸡蛋\r\n".encode()


def test_an_edit_made_while_it_asks_is_not_overwritten(agent, vault):
    def edit_then_allow():
        (vault / "List.md").write_text("mine")
        return ALLOW

    reply = agent.prompt("append eggs to List", decide=edit_then_allow)
    assert "Changed meanwhile" in reply["error"]["message"]
    assert (vault / "List.md").read_text() == "mine"


def test_cancelling_while_it_asks_writes_nothing(agent, vault):
    def cancel():
        agent.send(method="session/cancel", params={"sessionId": agent.session})

    assert agent.prompt("new note Plan", decide=cancel)["result"] == {"stopReason": "cancelled"}
    assert not (vault / "Plan.md").exists()
    assert agent.prompt("cherry")["result"] == {"stopReason": "end_turn"}


def test_read_only_references_and_outside_paths_never_lead_to_a_write(agent, vault):
    agent.prompt("create a note called Evil: x", "Add a plugin to Obsidian")
    for name in ("../out", ".obsidian/app"):
        assert "outside the vault" in agent.prompt(f"new note {name}: x")["error"]["message"]
    agent.call("session/set_mode", sessionId=agent.session, modeId="read-only")
    agent.prompt("create a note called Plan: x")
    assert "read-only" in agent.said and agent.asked == []
    assert agent.call("session/fork")["error"]["code"] == -32601


@pytest.mark.parametrize(
    ("request_text", "wish"),
    [
        ("Please create a new note called Trip plan.", Wish(True, "Trip plan", "")),
        ('make a note titled "Q: A" saying hello', Wish(True, "Q: A", "hello")),
        (
            "create ideas/Plan.md with the text go at 9:30",
            Wish(True, "ideas/Plan.md", "go at 9:30"),
        ),
        ("new note Plan\n- a\n- b", Wish(True, "Plan", "- a\n- b")),
        ('Append "go to bed" to [[Log|my log]].', Wish(False, "Log", "go to bed")),
        ("add talk to Ann to my Todo note", Wish(False, "Todo", "talk to Ann")),
        ("append to Log: went to town", Wish(False, "Log", "went to town")),
        ("请新建一个名为京都的笔记，内容是三月去", Wish(True, "京都", "三月去")),
        ("创建笔记《读书》：先读史记", Wish(True, "读书", "先读史记")),
        ("在购物清单里添加：牛奶", Wish(False, "购物清单", "牛奶")),
        ("把买牛奶添加到待办中。", Wish(False, "待办", "买牛奶")),
        ("追加到日志：今天下雨", Wish(False, "日志", "今天下雨")),
        ("How do I create a note?", None),
        ("如何新建笔记？", None),
    ],
)
def test_phrasings(request_text, wish):
    assert next(wishes(request_text), None) == wish
