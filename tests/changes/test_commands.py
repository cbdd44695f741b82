import json
import subprocess

import pytest

from echoink_tui.changes.writing import Write, recover, write_files
from tests.changes.support import Turn, dying_after, texts, tree
from tests.support.cli import ECHOINK, echoink, echoink_json
from tests.support.notes import write_notes


@pytest.fixture
def turn(history, vault, monkeypatch):
    monkeypatch.chdir(vault)
    write_notes(vault, {"a.md": "1\n2\n3\n", "old/b c.md": "b\n", "gone.md": "g\n"})
    turn = Turn(history).edit({"a.md": "one\n2\n3\n"}).run("mv old new; rm gone.md")
    turn.finish()
    return turn


def test_changes_lists_each_file_with_its_status(turn):
    (listed,) = echoink_json("changes")["turns"]
    assert listed["turn"] == turn.id
    assert [(file["path"], file["status"], file["inferred"]) for file in listed["files"]] == [
        ("a.md", "modified", False),
        ("gone.md", "deleted", True),
        ("new/b c.md", "renamed", True),
    ]
    assert echoink("changes", turn.id).stdout.splitlines()[1:] == [
        "  M a.md  +1 −1",
        "  D gone.md  −1  inferred",
        "  R old/b c.md → new/b c.md  inferred",
    ]


def test_undo_spares_a_later_edit_and_redo_takes_it_back(turn, vault):
    write_notes(vault, {"a.md": "one\n2\n3\nmine\n"})
    after = tree(vault)
    undone = echoink_json("undo")
    assert (undone["conflicts"], undone["inferred"]) == ([], undone["files"][1:])
    assert texts(vault) == {"a.md": "1\n2\n3\nmine\n", "old/b c.md": "b\n", "gone.md": "g\n"}
    assert echoink_json("redo")["files"] == undone["files"]
    assert tree(vault) == after
    history = echoink_json("changes", "--note", "a.md")["turns"]
    assert [record["kind"] for record in history] == ["redo", "undo", "turn"]


def test_a_conflict_writes_nothing_until_the_user_chooses(turn, vault):
    write_notes(vault, {"a.md": "mine\n2\n3\n"})
    before = tree(vault)
    refused = echoink("undo", turn.id, "--json")
    assert refused.returncode == 1 and "--on-conflict" in refused.stderr
    assert json.loads(refused.stdout)["conflicts"] == ["a.md"]
    assert tree(vault) == before
    echoink_json("undo", "--on-conflict", "both")
    assert texts(vault)["a.md"] == "1\nmine\n2\n3\n"


def test_one_file_is_undone_by_its_name_in_any_case(turn, vault):
    assert echoink_json("undo", "--file", "./GONE.md")["files"] == ["gone.md"]
    assert texts(vault)["a.md"] == "one\n2\n3\n"


def test_git_applies_the_patch(turn, vault):
    after = texts(vault)
    patch = subprocess.check_output([*ECHOINK, "changes", "--patch"])
    echoink_json("undo")
    subprocess.run(["git", "apply"], input=patch, check=True)
    assert texts(vault) == after


@pytest.mark.parametrize(
    ("command", "cause"),
    [(["undo"], "No turn is left"), (["redo"], "No undo"), (["changes", "9"], "turn 9")],
)
def test_nothing_to_act_on_is_an_error(vault, command, cause):
    done = echoink(*command, "--vault", vault)
    assert done.returncode == 1 and cause in done.stderr


@pytest.mark.parametrize("command", [["status"], ["search", "x"], ["changes"]])
def test_any_command_first_mends_a_write_that_was_cut_off(history, vault, command):
    writes = [Write(name, b"new\n", None) for name in ("a.md", "b.md")]
    for calls in range(30):
        recover(history.home)
        for name in texts(vault):
            (vault / name).unlink()
        with dying_after(calls):
            write_files(history.home, writes)
        if (vault / "a.md").exists():
            break
    assert not (vault / "b.md").exists()
    echoink_json(*command, "--vault", vault)
    assert texts(vault) == {"a.md": "new\n", "b.md": "new\n"}
