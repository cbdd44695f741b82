"""Undo and saves on a bad day. ECHOINK_TEST_KILLS sets how often each writer is killed."""

import os
import random
import resource
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from echoink_tui.changes.undo import revert, whole_turns
from tests.changes.support import Turn, summary, texts, tree
from tests.support.cli import ECHOINK, echoink, echoink_json, obey_permissions
from tests.support.notes import write_notes

KILLS = int(os.environ.get("ECHOINK_TEST_KILLS", "8"))
NOTES = {f"{folder}/{number}.md": f"note {number}\n" for folder in "abc" for number in range(8)}
WRECK = "rm -r a; mv b d; for f in c/*; do echo more >> $f; done"


@pytest.fixture
def wrecked(history, vault):
    """The tree before a turn, and after it."""
    write_notes(vault, NOTES)
    before = tree(vault)
    Turn(history).run(WRECK).finish()
    return before, tree(vault)


def killed_writers(work, vault):
    """Yields the last write that each acknowledged."""
    chance, program = random.Random(work), Path(__file__).with_name("busy_writer.py")
    for _kill in range(KILLS):
        with subprocess.Popen(
            [sys.executable, program, work, vault], stdout=subprocess.PIPE
        ) as child:
            first = child.stdout.readline()
            time.sleep(chance.uniform(0, 0.05))
            child.kill()
            yield int((first + child.stdout.read()).split()[-1])


def test_a_killed_undo_is_all_or_nothing_and_its_record_agrees(wrecked, history, vault):
    before, after = wrecked
    for _acknowledged in killed_writers("undo", vault):
        history.settle()
        assert tree(vault) == (before if history.ledger.latest(1)[0].is_undone else after)


def test_a_killed_save_leaves_a_whole_note_that_is_no_older_than_promised(history, vault):
    for saved in killed_writers("save", vault):
        history.settle()
        assert texts(vault) in [{"a.md": f"{number}\n" * 5000} for number in (saved, saved + 1)]


def test_a_turn_that_dies_with_the_program_can_be_undone(vault, agent):
    write_notes(vault, NOTES)
    before = tree(vault)
    agent.on("go", {"shell": WRECK}, {"say": "wrecked\n"}, {"wait": "never"})
    options = ["--vault", vault, "--agent-command", agent.command, "--permission", "full"]
    with subprocess.Popen([*ECHOINK, "run", "go", *options], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"wrecked\n"
        child.kill()
    echoink_json("undo", "--vault", vault)
    assert tree(vault) == before


@pytest.mark.parametrize("room", [0, 2_000, 40_000, 1_000_000])
def test_without_disk_room_an_undo_changes_nothing_and_works_later(history, vault, room):
    write_notes(vault, NOTES | {"a/large.md": "line\n" * 400_000})
    before = tree(vault)
    Turn(history).run(WRECK).finish()
    after = tree(vault)
    refused = echoink(
        *("undo", "--vault", vault),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert refused.returncode == 1 and "disk" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert tree(vault) == after
    echoink_json("undo", "--vault", vault)
    assert tree(vault) == before


def test_a_read_only_folder_stops_the_whole_undo(wrecked, vault):
    before, after = wrecked
    mode = (vault / "c").stat().st_mode
    (vault / "c").chmod(0o555)
    refused = echoink("undo", "--vault", vault, preexec_fn=obey_permissions)
    (vault / "c").chmod(mode)
    assert refused.returncode == 1 and "Permission denied" in refused.stderr
    assert tree(vault) == after
    echoink_json("undo", "--vault", vault)
    assert tree(vault) == before


def test_a_read_only_vault_can_still_be_talked_about(vault, agent):
    write_notes(vault, NOTES)
    vault.chmod(0o555)
    options = ["--vault", vault, "--agent-command", agent.command]
    ended = echoink_json("run", "hello", *options, preexec_fn=obey_permissions)
    vault.chmod(0o755)
    assert ended["outcome"] == "completed"


def test_a_sync_tool_that_rewrites_files_as_they_are_changes_nothing(history, vault, tmp_path):
    synced = {f"synced/{number}.md": f"{number}\n" for number in range(20)}
    write_notes(vault, NOTES | synced)
    before, done = tree(vault), threading.Event()

    def sync():
        while not done.is_set():
            for path, text in synced.items():
                (tmp_path / "download").write_text(text)
                os.utime(tmp_path / "download", (1, 1))
                os.replace(tmp_path / "download", vault / path)

    tool = threading.Thread(target=sync)
    tool.start()
    try:
        record = Turn(history).run(WRECK).finish()
        revert(history, whole_turns([record]))
    finally:
        done.set()
        tool.join()
    assert not [change for change in record.changes if change.path in synced]
    assert tree(vault) == before


def test_a_note_that_a_sync_tool_saved_with_other_line_ends_is_still_undone(history, vault):
    write_notes(vault, {"a.md": "1\n2\n"})
    record = Turn(history).edit({"a.md": "one\n2\n"}).finish()
    write_notes(vault, {"a.md": "\ufeffone\r\n2\r\nphone\r\n"})
    revert(history, whole_turns([record]))
    assert texts(vault) == {"a.md": "\ufeff1\r\n2\r\nphone\r\n"}


@pytest.mark.parametrize("when", ["between turns", "during the turn", "during the command"])
def test_with_the_clock_set_back_the_latest_turn_is_still_the_one_undone(history, vault, when):
    clock, real = pytest.MonkeyPatch(), time.time
    clock.setattr(time, "time", lambda: real() + 3600)

    def set_back(moment):
        if moment == when:
            clock.undo()

    try:
        Turn(history).edit({"first.md": "1\n"}).finish()
        set_back("between turns")
        turn = Turn(history)
        set_back("during the turn")
        with turn.tool(command="./work"):
            set_back("during the command")
            write_notes(vault, {"second.md": "2\n"})
    finally:
        clock.undo()
    assert summary(turn.finish().changes) == {"second.md": ("added", "inferred")}
    assert echoink_json("undo", "--vault", vault)["files"] == ["second.md"]


def test_a_turn_number_that_comes_again_does_not_join_the_old_turn(history, monkeypatch):
    monkeypatch.setattr(Turn, "numbers", iter([1, 2, 1, 2]))
    for name in ("a.md", "b.md"):
        Turn(history).edit({name: name}).finish()
    listed = [[change.path for change in record.files] for record in history.ledger.latest(9)]
    assert listed == [["b.md"], ["a.md"]]
