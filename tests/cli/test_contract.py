"""The JSON shapes and exit codes of docs/cli.md, as an outside script sees them."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from tests.knowledge.support import DIGEST, make_wiki, page, write
from tests.support.cli import echoink
from tests.support.notes import write_notes

PROGRAM = Path(__file__).with_name("minimal_agent.py")
MINIMAL = "--agent-command", shlex.join([sys.executable, "-ISX", "utf8", str(PROGRAM)])


@pytest.fixture
def call(vault):
    """Every line of stdout must be JSON. Returns the last."""

    def call(*args, code=0, stdin=""):
        done = echoink(*args, "--vault", vault, "--json", stdin=stdin)
        assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
        return [None, *map(json.loads, done.stdout.splitlines())][-1]

    return call


def picked(items, *names):
    return [tuple(item[name] for name in names) for item in items]


def test_a_minimal_agent_chats_continues_and_is_undone(call, vault):
    write_notes(vault, {"a.md": "Herons wait.\n"})
    first = call("run", "苍鹭", "--attach", "a.md", *MINIMAL)
    assert picked([first], "type", "outcome", "error") == [("turn_ended", "completed", None)]
    assert "Herons wait." in first["answer"]
    again = "--conversation", first["conversation"], "--permission", "edit"
    second = call("run", "write b.md", *again, *MINIMAL)
    assert "苍鹭" in second["answer"]
    assert picked(call("history")["conversations"], "id", "title") == [
        (first["conversation"], "苍鹭")
    ]

    [changed] = call("changes", second["turn"])["turns"]
    assert changed["turn"] == second["turn"]
    assert picked(changed["files"], "path", "status") == [("b.md", "added")]
    assert picked([call("undo")], "files", "conflicts") == [(["b.md"], [])]
    assert not (vault / "b.md").exists()
    assert picked([call("redo")], "files", "conflicts") == [(["b.md"], [])]

    (vault / "b.md").write_text("Written.\nAnd a line of mine.\n")
    assert call("undo", second["turn"], code=1)["conflicts"] == ["b.md"]
    assert "a line of mine" in (vault / "b.md").read_text()


@pytest.mark.parametrize("option", ["--plan", "--permission=read-only", "--permission=full"])
def test_a_minimal_agent_needs_no_mode_for_any_level(call, option):
    assert call("run", "heron", option, *MINIMAL)["answer"].endswith("heron")


def test_reading_commands(call, vault):
    make_wiki(vault, {"notes/苍鹭 1.md": "# Heron\n\nA heron, and [[Nowhere]].\n"})
    found = call("search", "heron", "--limit", 1)
    assert found["query"] == "heron"
    [(path, title, line, snippet, score)] = picked(
        found["hits"], "path", "title", "line", "snippet", "score"
    )
    assert (path, line in (1, 3), "heron" in snippet.lower()) == ("notes/苍鹭 1.md", True, True)
    assert title and score > 0
    checked = call("check", "--strict", code=1)
    broken = "broken_link", "notes/苍鹭 1.md", 3, "Nowhere"
    assert broken in picked(checked["findings"], "kind", "path", "line", "target")
    assert picked([call("status")], "wiki_pages", "raw_pending", "score") == [
        (2, ["raw/tea.md"], checked["score"])
    ]


def test_a_held_run_is_accepted_or_discarded(call, vault, agent):
    make_wiki(vault)
    agent.on(DIGEST, write("wiki/Tea.md", page("Words that the source does not hold at all")))
    maintain = "run", "/maintain", "--agent-command", agent.command
    assert call(*maintain, code=3)["outcome"] == "held"
    assert call("discard")["files"] == ["wiki/Tea.md"]
    assert "wiki/Tea.md" in call("accept", call(*maintain, code=3)["turn"])["files"]
    assert (vault / "wiki/Tea.md").exists()


def test_writing_commands(call, vault, tmp_path):
    (source := tmp_path / "heron.md").write_text("Herons wait.\n")
    assert (vault / call("capture", source)["path"]).read_text() == "Herons wait.\n"

    records = picked(call("memory", "add", "I watch herons")["records"], "id", "text")
    assert picked(call("memory", "search", "herons")["records"], "id", "text") == records
    assert [text for _id, text in records] == ["I watch herons"]

    (secret := tmp_path / "passphrase").write_text("correct horse\n")
    key = "--passphrase-file", secret
    assert call("diary", "init", *key)["entries"] == []
    added = call("diary", "add", "--title", "Dawn", "--mood", "calm", *key, stdin="A heron.")
    listed = picked(call("diary", "list", "heron", *key)["entries"], "id", "title", "mood", "text")
    assert listed == [(added["entries"][0]["id"], "Dawn", "calm", "A heron.")]
    secret.write_text("wrong\n")
    assert call("diary", "list", *key, code=1) is None


def test_an_empty_vault_gives_empty_lists(call):
    for command, name in [
        ("history", "conversations"),
        ("changes", "turns"),
        ("check", "findings"),
        ("memory list", "records"),
        ("due", "jobs"),
    ]:
        assert call(*command.split())[name] == []


@pytest.mark.parametrize(
    "command", ["search", "search a --limit=-1", "capture", "memory add", "run a --permission=all"]
)
def test_wrong_usage_exits_with_2_and_prints_no_result(call, command):
    assert call(*command.split(), code=2) is None


@pytest.mark.parametrize("command", ["changes x", f"undo {10**30}", "accept x", "discard 7"])
def test_an_unknown_turn_fails_and_prints_no_result(call, command):
    assert call(*command.split(), code=1) is None
