import os
import time
from contextlib import closing

import pytest

from echoink_tui.changes import activity, attribution, running
from echoink_tui.changes.history import History
from echoink_tui.changes.shell import only_reads
from echoink_tui.changes.undo import revert, whole_turns
from echoink_tui.changes.writing import Write, write_file
from echoink_tui.protocol.events import ApprovalAnswered, ApprovalRequested
from echoink_tui.protocol.steps import Approval
from tests.changes.support import Turn, summary, texts
from tests.support.notes import write_notes

MARGIN = 0.02


@pytest.fixture(autouse=True)
def narrow_margins(monkeypatch):
    monkeypatch.setattr(activity, "LEAD_SECONDS", MARGIN)
    monkeypatch.setattr(attribution, "TRAIL_SECONDS", 0)


def user_writes(turn, files):
    """Who wrote is told by the clock, so the user has to write at a time of their own."""
    time.sleep(2 * MARGIN)
    write_notes(turn.history.home.root, files)
    time.sleep(2 * MARGIN)
    turn.tracked.glance()


def test_each_change_goes_to_its_author(history, vault):
    write_notes(vault, {"named.md": "", "shell.md": "", "mine.md": ""})
    turn = Turn(history).edit({"named.md": "n"})
    user_writes(turn, {"mine.md": "m"})
    record = turn.run("echo s > shell.md").finish()
    assert summary(record.changes) == {
        "named.md": ("modified", "named"),
        "shell.md": ("modified", "inferred"),
        "mine.md": ("modified", "meanwhile"),
    }
    assert revert(history, whole_turns([record])).inferred == ("shell.md",)
    assert texts(vault) == {"named.md": "", "shell.md": "", "mine.md": "m"}


def test_typing_in_the_note_that_the_agent_edits_survives_the_undo(history, vault):
    write_notes(vault, {"a.md": "a\n-\nb\n-\nc\n"})
    turn = Turn(history).edit({"a.md": "A\n-\nb\n-\nc\n"})
    user_writes(turn, {"a.md": "A\n-\nmine\n-\nc\n"})
    record = turn.run("sed -i s/c/C/ a.md").finish()
    revert(history, whole_turns([record]))
    assert texts(vault) == {"a.md": "a\n-\nmine\n-\nc\n"}


def test_typing_that_the_agent_then_rewrote_makes_the_undo_ask(history, vault):
    turn = Turn(history).edit({"a.md": "A\n"})
    user_writes(turn, {"a.md": "A, and mine\n"})
    record = turn.edit({"a.md": "B, and mine\n"}).finish()
    assert revert(history, whole_turns([record])).conflicts


@pytest.mark.parametrize(
    "call",
    [
        {"command": "rm -r x", "status": "denied"},
        {"command": "make", "sandboxed": True},
        {"command": "rg kyoto | head"},
        {"kind": "read", "paths": ["mine.md"]},
        {"kind": "edit", "paths": ["mine.md"], "status": "denied"},
        {"kind": "edit", "paths": ["other.md"]},
    ],
)
def test_calls_that_cannot_have_written_do_not_count(history, call):
    turn = Turn(history)
    with turn.tool(**call):
        user_writes(turn, {"mine.md": "m"})
    assert summary(turn.finish().changes) == {"mine.md": ("added", "meanwhile")}


def test_a_command_does_not_run_while_it_waits_for_approval(history, vault):
    turn = Turn(history)
    with turn.tool(command="touch new.md") as call:
        turn.activity.hear(ApprovalRequested(Approval("1", call)))
        user_writes(turn, {"mine.md": "m"})
        turn.activity.hear(ApprovalAnswered("1", "once"))
        write_notes(vault, {"new.md": ""})
    assert summary(turn.finish().files) == {"new.md": ("added", "inferred")}


def test_another_turn_and_our_own_writes_account_for_their_files(history, vault):
    with closing(History(history.home)) as elsewhere:
        turn, other = Turn(history), Turn(elsewhere, "other")
        with turn.tool(command="./build"):
            write_notes(vault, {"built.md": "b"})
            user_writes(other, {})
            theirs = other.edit({"named.md": "n"}).run("echo s > shell.md").finish()
            history.apply([Write("new/saved.md", b"s", None)], label="Edit")
            write_file(history.home, "memory.md", b"m", seen=None)
        ours = turn.finish()
    assert {change.path for change in ours.changes if change.is_own} == {"built.md"}
    assert set(summary(theirs.files)) == {"named.md", "shell.md"}
    assert not os.listdir(running.running_folder(history.home))


def test_a_turn_that_died_is_put_on_record_by_the_next_command(history, vault):
    write_notes(vault, {"d/a.md": "a", "b.md": "b"})
    turn = Turn(history)
    unfinished = turn.tool(command="./tidy")
    unfinished.__enter__()
    (vault / "d/a.md").unlink()
    write_notes(vault, {"b.md": "half"})
    with closing(History(history.home)) as later:
        later.settle()
        assert later.ledger.find() == []
        turn.die()
        later.settle()
        revert(later, whole_turns([later.ledger.latest_undoable()]))
    assert texts(vault) == {"d/a.md": "a", "b.md": "b"}


@pytest.mark.parametrize(
    "command",
    [
        "ls -la",
        "/bin/bash -lc \"sed -n '1,80p' a.md; rg -n 'x' . 2>/dev/null | head\"",
        "cd notes && git log --oneline 2>&1 | wc -l",
        "find . -name '*.md' | sort",
        "wc -l < a.md",
    ],
)
def test_plain_reading(command):
    assert only_reads(command)


@pytest.mark.parametrize(
    "command",
    [
        *("", "cat a > b", "echo x >>a", "ls; rm a", "ls\nrm a", "cat $(rm a)", "ls | tee a"),
        *("sed -i s/a/b/ a", "sed -n 'w out' a", "find . -delete", "sort -uo a a", "uniq a b"),
        *("git checkout .", "bash -c 'mv a b'", "./cat", "python x.py", "cat 'open", "ls &>a"),
    ],
)
def test_anything_else_may_write(command):
    assert not only_reads(command)


@pytest.mark.parametrize("skew", [-86_400, 86_400])
def test_a_disk_with_another_clock_still_tells_the_authors_apart(history, vault, monkeypatch, skew):
    seconds, nanoseconds = time.time, time.time_ns
    monkeypatch.setattr(time, "time", lambda: seconds() + skew)
    monkeypatch.setattr(time, "time_ns", lambda: nanoseconds() + skew * 10**9)
    turn = Turn(history).run("echo s > shell.md")
    time.sleep(MARGIN)
    turn.tracked.glance()
    user_writes(turn, {"mine.md": "m"})
    assert summary(turn.finish().changes) == {
        "shell.md": ("added", "inferred"),
        "mine.md": ("added", "meanwhile"),
    }
