import os
import time

import pytest

from echoink_tui.changes import mirror, snapshots
from echoink_tui.changes.retention import forget, prune
from echoink_tui.changes.settings import UndoSettings
from echoink_tui.changes.undo import revert, whole_turns
from echoink_tui.vault.watch import Watcher
from tests.changes.support import Turn, summary, texts, tree
from tests.support.notes import write_notes


@pytest.fixture
def watcher(history, vault, monkeypatch):
    monkeypatch.setattr(snapshots, "_SMALL_VAULT", 0)
    write_notes(vault, {"d/a.md": "aaa", "d/e/b.md": "bbb", "c.md": "ccc"})
    watcher = Watcher(vault)
    history.snapshots.follow(watcher)
    watcher.start()
    while not watcher.settle(30):
        time.sleep(0.01)
    history.snapshots.take("")
    yield watcher
    watcher.stop()


@pytest.mark.parametrize("lagging", [False, True])
def test_with_a_watcher_no_change_is_missed(history, vault, watcher, monkeypatch, lagging):
    if lagging:
        watcher.subscribe(lambda changes: time.sleep(0.1))
    full_scans = []
    everything = mirror.Scan.everything
    monkeypatch.setattr(mirror.Scan, "everything", lambda s: full_scans.append(everything(s)))
    commands = [
        "cp -p c.md old; printf CCC 1<>c.md; touch -r old c.md; rm old",
        "mv d moved; mkdir -p d/e/f; echo x > d/e/f/x.md; echo y >> moved/e/b.md",
        "rm -r d; echo file > d; chmod 600 c.md",
    ]
    for command in commands:
        write_notes(vault, {"typed.md": command})
        before = tree(vault)
        record = Turn(history).run(command).finish()
        after = tree(vault)
        revert(history, whole_turns([record]))
        assert tree(vault) == before != after
    assert not full_scans


def test_a_link_to_a_folder_in_the_vault_does_not_blind_the_watcher(history, vault, watcher):
    Turn(history).run("ln -s d alias").finish()
    Turn(history).run("rm alias").finish()
    record = Turn(history).run("echo more >> d/a.md").finish()
    assert summary(record.changes) == {"d/a.md": ("modified", "inferred")}


def test_what_is_left_out(history, vault):
    write_notes(vault, {".gitignore": "private/", "private/a.md": "a"})
    files = [".git/HEAD", ".obsidian/workspace.json", ".echoink/diary/1", ".obsidian/app.json"]
    turn = Turn(history)
    with turn.tool():
        write_notes(vault, dict.fromkeys([*files, "private/a.md"], "x"))
    listed = {change.path for change in turn.finish().files if not change.is_folder}
    assert listed == {".obsidian/app.json", "private/a.md"}


def test_outside_the_vault_ignored_files_are_left_alone_also_when_the_rules_change(
    history, tmp_path
):
    code = tmp_path / "code"
    write_notes(
        code, {".gitignore": "build/\n*.log\n", "build/x/out": "o", "a.log": "l", "src/m.py": "m"}
    )
    before = tree(code)
    turn = Turn(history, folders=[code])
    record = turn.run("cd ../code; echo src/ > .gitignore").finish()
    assert set(summary(record.changes)) == {str(code / ".gitignore")}
    revert(history, whole_turns([record]))
    assert tree(code) == before
    assert Turn(history, folders=[code]).run("echo x > ../code/build/new").finish() is None


def test_a_folder_past_the_limit_is_named_and_the_vault_still_covered(
    history, tmp_path, monkeypatch
):
    monkeypatch.setattr(mirror, "MAX_FILES", 3)
    write_notes(tmp_path, {f"big/{number}": "" for number in range(4)})
    turn = Turn(history, folders=[tmp_path / "big"])
    assert history.database.rows("SELECT * FROM contents") == []
    assert "big" in str(*turn.tracked.problems)
    assert set(summary(turn.edit({"a.md": "a"}).finish().files)) == {"a.md"}


def test_pruning_by_size_drops_the_oldest_and_breaks_none_that_stay(history, vault):
    versions = [os.urandom(400_000) for _turn in range(6)]
    for version in versions:
        Turn(history).edit({"a.bin": version}).finish()
    prune(history, UndoSettings(keep_megabytes=1))
    left = history.ledger.find()
    assert len(left) == 2
    assert history.database.rows("SELECT count(*) FROM contents") == [(3,)]
    revert(history, whole_turns(left))
    assert (vault / "a.bin").read_bytes() == versions[3]


def test_pruning_by_age(history, vault):
    old, new = (Turn(history).edit({"a.md": text}).finish() for text in ("old", "new"))
    history.database.rows("UPDATE records SET at = at - 91 * 86400 WHERE id = ?", old.id)
    prune(history, UndoSettings())
    assert history.ledger.find() == [new]
    revert(history, whole_turns([new]))
    assert texts(vault) == {"a.md": "old"}


def test_a_forgotten_conversation_leaves_no_byte_behind(history, vault):
    secret = os.urandom(64)  # random bytes are stored as they are, so they can be looked for

    def stored():
        return any(secret in file.read_bytes() for file in history.home.data.glob("changes.*"))

    other = Turn(history, "other").edit({"b.md": "b"}).finish()
    record = Turn(history, "secret").edit({"a.md": secret}).finish()
    revert(history, whole_turns([record]))
    assert stored()
    forget(history, "secret")
    assert not stored()
    assert history.ledger.find() == [other]


def test_on_a_nearly_full_disk_notes_are_still_kept_but_not_attachments(
    history, vault, monkeypatch
):
    monkeypatch.setattr(mirror, "_SPARE_BYTES", 2**62)
    write_notes(vault, {"a.md": "a", "scan.pdf": bytes(2**21)})
    record = Turn(history).run("rm a.md scan.pdf").finish()
    assert [change.is_undoable for change in record.files] == [True, False]


def test_folders_do_not_count_towards_the_limit_on_files(history, vault, monkeypatch):
    monkeypatch.setattr(mirror, "MAX_FILES", 2)
    write_notes(vault, {"a/one.md": "", "b/two.md": ""})
    assert Turn(history).edit({"a/one.md": "new"}).finish().files[0].path == "a/one.md"
