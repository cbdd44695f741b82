import os
import shutil
import stat
from itertools import count

import pytest

from echoink_tui.changes.entries import Entry, read_entry
from echoink_tui.changes.text import as_text
from echoink_tui.changes.writing import (
    ChangedMeanwhile,
    Write,
    WriteError,
    read_file,
    recover,
    write_file,
    write_files,
    write_text,
)
from echoink_tui.store.home import find_home
from tests.changes.support import dying_after, texts, tree
from tests.support.notes import write_notes


@pytest.fixture
def place(vault):
    return find_home(vault)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\nb\n", b"a\nB\nnew\n"),
        (b"\xef\xbb\xbfa\r\nb\r\n", b"\xef\xbb\xbfa\r\nB\r\nnew\r\n"),
        (b"a\r\n\xff\nb\nc\n", b"a\r\n\xff\nB\nnew\nc\n"),
    ],
)
def test_text_keeps_line_ends_mark_and_mode(place, vault, before, after):
    write_notes(vault, {"n.md": before})
    os.chmod(vault / "n.md", 0o640)
    write_text(place, "n.md", as_text(before).replace("b", "B\nnew"), seen=before)
    assert tree(vault) == {"n.md": Entry(stat.S_IFREG | 0o640, after)}


def test_one_unseen_version_stops_the_whole_write(place, vault):
    write_notes(vault, {"a.md": "a", "b.md": "newer", "c.md": "c"})
    writes = [Write("a.md", b"A", b"a"), Write("b.md", b"B", b"b"), Write("c.md", b"C", None)]
    with pytest.raises(ChangedMeanwhile) as raised:
        write_files(place, writes)
    assert raised.value.paths == ("b.md", "c.md")
    assert texts(vault) == {"a.md": "a", "b.md": "newer", "c.md": "c"}


@pytest.mark.parametrize(
    "path", ["../x.md", "out/x.md", "leak.md", "a.md/x.md", "", "a\0", "new/" + "x" * 300]
)
def test_bad_places_are_refused(place, vault, tmp_path, path):
    (tmp_path / "outside").mkdir()
    write_notes(vault, {"a.md": "a"})
    (vault / "out").symlink_to(tmp_path / "outside")
    (vault / "leak.md").symlink_to(tmp_path / "outside/leak.md")
    before = tree(tmp_path)
    with pytest.raises(WriteError):
        write_file(place, path, b"x", seen=None)
    assert tree(tmp_path) == before


def test_a_link_inside_the_vault_is_written_through_and_deleted_itself(place, vault):
    write_notes(vault, {"real.md": "a"})
    (vault / "alias.md").symlink_to("real.md")
    write_file(place, "alias.md", b"b", seen=read_file(place, "alias.md"))
    assert (vault / "alias.md").is_symlink()
    write_file(place, "alias.md", None, seen=b"b")
    assert os.listdir(vault) == ["real.md"]
    assert texts(vault) == {"real.md": "b"}


def test_a_crash_at_any_point_leaves_all_or_nothing(place, vault):
    receipt = place.data / "receipt"
    outcomes = set()
    for calls in count():
        shutil.rmtree(vault)
        receipt.unlink(missing_ok=True)
        before = {"a.md": "a", "gone.md": "g", "swap": "file", "dir/x.md": "x"}
        write_notes(vault, before)
        writes = [
            Write("a.md", b"A", b"a"),
            Write("gone.md", None, b"g"),
            Write("new/deep/n.md", b"n", None),
            Write("swap", None, b"file"),
            Write("swap/in.md", b"in", None),
            Write("dir/x.md", None, b"x"),
            Write("dir", b"file", read_entry(str(vault / "dir"))),
        ]
        with dying_after(calls) as left:
            write_files(place, writes, receipt=receipt)
        recover(place)
        after = {"a.md": "A", "new/deep/n.md": "n", "swap/in.md": "in", "dir": "file"}
        assert texts(vault) == (after if receipt.exists() else before)
        outcomes.add(receipt.exists())
        if left[0] >= 0:
            break
    assert outcomes == {True, False}


def test_an_edit_made_after_a_crash_survives_recovery(place, vault):
    for calls in count():
        write_notes(vault, {"a.md": "a", "b.md": "b"})
        with dying_after(calls):
            write_files(place, [Write("a.md", b"A", b"a"), Write("b.md", b"B", b"b")])
        if texts(vault)["a.md"] == "A":
            break
        recover(place)
    write_notes(vault, {"b.md": "mine"})
    recover(place)
    assert texts(vault) == {"a.md": "A", "b.md": "mine", "b (recovered 1).md": "B"}
