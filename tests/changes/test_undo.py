import os
import subprocess

import pytest

from echoink_tui.changes import contents
from echoink_tui.changes.patch import unified_diff
from echoink_tui.changes.records import WHOLE
from echoink_tui.changes.undo import Undone, keep, redo, restore, revert, whole_turns
from echoink_tui.changes.writing import ChangedMeanwhile, Write
from tests.changes.support import Turn, summary, texts, tree
from tests.support.notes import write_notes

NOTE = "one\n\ntwo\n\nthree\n\nfour\n"


def undo(history, *records, **options):
    return revert(history, whole_turns(records), **options)


def redo_latest(history):
    return redo(history, history.ledger.latest_redoable(""))


def conflicts(result):
    return [clash.path for clash in result.conflicts]


@pytest.mark.parametrize(
    "command",
    [
        "rm -r dir",
        "mv dir moved; sed -i s/two/2/ moved/a.md",
        "sed -i s/one/1/ crlf.md; printf '\\0\\1' > picture.png",
        "chmod 600 crlf.md; chmod 700 dir; rmdir empty; mkdir -p new/deeper",
        "rm link; ln -s /etc link; ln -s nowhere dangling",
        "rm -r dir; echo text > dir",
        "rm crlf.md; mkdir crlf.md; echo text > crlf.md/in.md",
        "mv dir real; ln -s real dir",
        "mv crlf.md swap; mv picture.png crlf.md; mv swap picture.png",
        "mv crlf.md CRLF.md; echo x > \"$(printf 'caf\\351\\n.md')\"",
        "cp -p crlf.md old; printf XXX 1<>crlf.md; touch -r old crlf.md; rm old",
    ],
)
def test_whatever_a_command_did_is_undone_and_redone_exactly(history, vault, command):
    write_notes(vault, {"dir/a.md": NOTE, "dir/sub/b.md": "", "crlf.md": "\ufeffone\r\nx"})
    write_notes(vault, {"picture.png": bytes(range(256))})
    (vault / "empty").mkdir()
    (vault / "link").symlink_to("dir/a.md")
    os.chmod(vault / "dir/sub", 0o750)
    before = tree(vault)
    record = Turn(history).run(command).finish()
    after = tree(vault)
    assert after != before
    assert not record.meanwhile
    assert not undo(history, record).conflicts
    assert tree(vault) == before
    assert history.ledger.get(record.turn).is_undone
    assert not redo_latest(history).conflicts
    assert tree(vault) == after
    assert history.ledger.latest_redoable("") is None


def test_renames_are_shown_as_such_and_take_later_edits_back_with_them(history, vault):
    write_notes(vault, {"a.md": NOTE, "b.md": "other\n"})
    record = Turn(history).run("mkdir d; mv a.md b.md d; echo five >> d/a.md").finish()
    assert [(c.origin, c.path, c.added) for c in record.files] == [
        ("a.md", "d/a.md", 1),
        ("b.md", "d/b.md", 0),
    ]
    write_notes(vault, {"d/a.md": "mine\n" + NOTE + "five\n"})
    assert undo(history, record).inferred == ("a.md", "b.md", "d/a.md", "d/b.md")
    assert texts(vault) == {"a.md": "mine\n" + NOTE, "b.md": "other\n"}
    assert not (vault / "d").exists()


def test_an_earlier_turn_is_undone_where_a_later_one_moved_the_note(history, vault):
    write_notes(vault, {"a.md": NOTE})
    first = Turn(history).edit({"a.md": NOTE.replace("two", "2")}).finish()
    Turn(history).run("mv a.md b.md").finish()
    Turn(history).run("mv b.md c.md").finish()
    assert undo(history, first).files == ("c.md",)
    assert texts(vault) == {"c.md": NOTE}
    assert [record.changes[0].path for record in history.of_note("c.md")] == [
        *("c.md", "c.md", "b.md", "a.md")
    ]


def test_a_conflict_writes_nothing_until_a_side_is_chosen(history, vault):
    write_notes(vault, {"a.md": NOTE, "b.md": "b\n"})
    changed = {"a.md": "1\n\n2\n\nthree\n\nfour\n", "b.md": "B\n", "Plan.md": "plan\n"}
    record = Turn(history).edit(changed).finish()
    write_notes(vault, {"a.md": "1\n\nmy 2\n\nthree\n\nfour\n", "Plan.md": "plan\nmine\n"})
    mine = texts(vault)
    assert sorted(conflicts(undo(history, record))) == ["Plan.md", "a.md"]
    assert texts(vault) == mine
    undo(history, record, prefer="ours")
    assert texts(vault) == {"a.md": NOTE, "b.md": "b\n"}
    redo_latest(history)
    assert texts(vault) == mine
    undo(history, record, prefer="theirs")
    assert texts(vault) == mine | {"a.md": NOTE.replace("two", "my 2"), "b.md": "b\n"}


@pytest.mark.parametrize(
    ("command", "later", "clash"),
    [
        ("rm d/a.md", "echo mine > d/a.md", "d/a.md"),
        ("mv d/a.md b.md", "echo mine > d/a.md", "d/a.md"),
        ("echo more >> d/a.md", "rm d/a.md", "d/a.md"),
        ("rm d/a.md", "rmdir d; ln -s .. d", "d/a.md"),
        ("rm d/a.md; mkdir d/a.md", "echo mine > d/a.md/in.md", "d/a.md"),
    ],
)
def test_what_is_in_the_way_is_a_conflict_and_can_be_kept(history, vault, command, later, clash):
    write_notes(vault, {"d/a.md": NOTE})
    record = Turn(history).run(command).finish()
    subprocess.run(later, shell=True, check=True, cwd=vault)
    mine = tree(vault.parent)
    assert conflicts(undo(history, record)) == [clash]
    undo(history, record, prefer="theirs")
    assert tree(vault.parent) == mine


def test_a_new_folder_stays_for_the_note_that_the_user_put_in_it(history, vault):
    record = Turn(history).edit({"new/a.md": "a", "new/b.md": "b"}).finish()
    revert(history, [(record.files[0], WHOLE)])
    assert texts(vault) == {"new/b.md": "b"}
    write_notes(vault, {"new/mine.md": "mine"})
    undo(history, record)
    assert texts(vault) == {"new/mine.md": "mine"}


def test_hunks_are_reverted_and_restored_one_by_one(history, vault):
    write_notes(vault, {"a.md": NOTE})
    record = Turn(history).edit({"a.md": "1\n\ntwo\n\n3\n3\n\nfour\n"}).finish()
    (change,) = record.files
    write_notes(vault, {"a.md": "mine\n1\n\ntwo\n\n3\n3\n\nfour\n"})
    revert(history, [(change, frozenset({4}))])
    assert texts(vault) == {"a.md": "mine\n1\n\ntwo\n\nthree\n\nfour\n"}
    assert history.ledger.unreviewed()
    keep(history, [(change, frozenset({0}))])
    assert not history.ledger.unreviewed()
    undo(history, record)
    assert texts(vault) == {"a.md": "mine\n" + NOTE}
    assert undo(history, record) == Undone()
    restore(history, [(change, frozenset({4}))])
    assert texts(vault) == {"a.md": "mine\none\n\ntwo\n\n3\n3\n\nfour\n"}


def test_several_turns_go_back_as_one_step_and_redo_goes_in_reverse(history, vault):
    records = [Turn(history).edit({"a.md": f"version {n}\n"}).finish() for n in range(3)]
    undo(history, records[2])
    undo(history, *records[:2])
    assert texts(vault) == {}
    redo_latest(history)
    assert texts(vault) == {"a.md": "version 1\n"}
    redo_latest(history)
    assert texts(vault) == {"a.md": "version 2\n"}


def test_an_oversized_file_is_named_and_does_not_stop_the_rest(history, vault, monkeypatch):
    monkeypatch.setattr(contents, "MAX_KEPT_BYTES", 100)
    write_notes(vault, {"film.mp4": "x" * 101, "a.md": "a"})
    record = Turn(history).run("rm a.md; echo more >> film.mp4").finish()
    assert undo(history, record) == Undone(("a.md",), (), ("a.md",), ("film.mp4",))
    assert history.ledger.latest_undoable() is None


def test_a_folder_outside_the_vault_is_undone_with_it(history, vault, tmp_path):
    write_notes(tmp_path, {"code/x.py": "x", "vault/a.md": "a"})
    before = tree(tmp_path)
    record = (
        Turn(history, folders=[tmp_path / "code"]).run("rm a.md; echo y > ../code/x.py").finish()
    )
    assert set(summary(record.files)) == {"a.md", str(tmp_path / "code/x.py")}
    undo(history, record)
    assert tree(tmp_path) == before


def test_applied_writes_merge_with_the_disk_and_join_their_turn(history, vault):
    write_notes(vault, {"a.md": NOTE + "mine\n"})
    turn = Turn(history)
    first, second = NOTE.replace("one", "1").encode(), NOTE.replace("one", "I").encode()
    history.apply([Write("a.md", first, NOTE.encode()), Write("w/n.md", b"n", None)], turn=turn.id)
    history.apply([Write("a.md", second, first)], turn=turn.id)
    with pytest.raises(ChangedMeanwhile, match=r"a\.md"):
        history.apply([Write("a.md", b"other", NOTE.encode()), Write("x.md", b"x", None)])
    record = turn.finish()
    assert summary(record.files) == {"a.md": ("modified", "named"), "w/n.md": ("added", "named")}
    assert (record.label, record.meanwhile) == (f"turn {turn.id}", [])
    assert texts(vault) == {"a.md": second.decode() + "mine\n", "w/n.md": "n"}
    undo(history, record)
    assert os.listdir(vault) == ["a.md"]
    assert texts(vault) == {"a.md": NOTE + "mine\n"}


def test_git_applies_the_patch(history, vault):
    write_notes(
        vault, {"a b.md": NOTE * 9, "gone.md": "g", "old.md": "moved\nas is\n", "run": "r\r\n"}
    )
    record = (
        Turn(history)
        .run(
            "sed -i '1d;20s/^/x/;$s/$/ end/' 'a b.md'; rm gone.md; mv old.md 新.md; chmod +x run;"
            "printf 'no end' > 'q\"uote.md'; touch empty.md"
        )
        .finish()
    )
    after = tree(vault)
    undo(history, record)
    patch = b"".join(unified_diff(history.contents, change) for change in record.files)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=vault, check=True)
    assert tree(vault) == after
