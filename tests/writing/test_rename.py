import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.changes.writing import write_files
from echoink_tui.errors import EchoInkError
from echoink_tui.writing.paths import typed_path
from echoink_tui.writing.rename import plan_rename
from tests.support.notes import indexed


def rename(folder, files, old, new):
    vault = indexed(folder, files)
    plan = plan_rename(vault, old, new)
    write_files(vault.home, plan.writes)
    vault.catch_up()
    return vault, plan


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[[old]] ![[Old#H|x]] [[ Old#^b ]]",
            "[[It's (new)]] ![[It's (new)#H|x]] [[ It's (new)#^b ]]",
        ),
        ("| [[Old\\|x]] | [[a/Old.md]] |", "| [[It's (new)\\|x]] | [[b/It's (new).md]] |"),
        (
            "[t](a/Old.md#H) [t](<./a/Old.md>)",
            "[t](b/It's%20%28new%29.md#H) [t](<./b/It's (new).md>)",
        ),
        (
            "---\nup: '[[Old]]' # why\nat: 21:30\n---",
            "---\nup: '[[It''s (new)]]' # why\nat: 21:30\n---",
        ),
        ("`[[Old]]` [[Older]] Old [[Gone]]", "`[[Old]]` [[Older]] Old [[Gone]]"),
    ],
)
def test_each_spelling_of_a_link_follows(vault, before, after):
    files = {"a/Old.md": "", "Older.md": "", "From.md": before}
    rename(vault, files, "a/Old.md", "b/It's (new).md")
    assert (vault / "From.md").read_text() == after


def test_every_other_byte_and_the_mode_stay(vault):
    (vault / "From.md").write_bytes(b"\xef\xbb\xbf\xff\xe4\xb8 \xe4\xba\xac\r\n[[Old]]\nend")
    (vault / "Old.md").touch(0o640)
    rename(vault, {}, "Old.md", "New.md")
    assert (
        vault / "From.md"
    ).read_bytes() == b"\xef\xbb\xbf\xff\xe4\xb8 \xe4\xba\xac\r\n[[New]]\nend"
    assert (vault / "New.md").stat().st_mode & 0o777 == 0o640


def test_a_moved_notes_own_relative_links_follow(vault):
    files = {"a/Old.md": "![](p.png) [[../Top]] [[Top]] [[#H]]", "a/p.png": "", "Top.md": ""}
    rename(vault, files, "a/Old.md", "b/c/Old.md")
    assert (vault / "b/c/Old.md").read_text() == "![](../../a/p.png) [[../../Top]] [[Top]] [[#H]]"


def test_a_canvas_follows_and_raw_sources_are_left_alone(vault):
    nodes = [{"type": "file", "file": "Old.md"}, {"type": "text", "text": "See [[Old]]"}]
    files = {"Old.md": "", "Map.canvas": json.dumps({"nodes": nodes}), "raw/a.md": "[[Old]]"}
    _vault, plan = rename(vault, files, "Old.md", "新.md")
    assert (vault / "Map.canvas").read_text() == files["Map.canvas"].replace("Old", "新")
    assert ((vault / "raw/a.md").read_text(), plan.left_alone) == ("[[Old]]", ["raw/a.md"])


def test_a_taken_name_is_refused_in_any_case(vault):
    with pytest.raises(EchoInkError, match="already exists"):
        rename(vault, {"Old.md": "", "New.md": ""}, "Old.md", "new.md")


PATHS = [f"{folder}{name}.md" for folder in ("", "a/", "a/b/", "c/") for name in "XY"]
TARGETS = [prefix + name for prefix in ("", "a/", "b/", "./", "../", "/") for name in "XY"]


@given(paths=st.lists(st.sampled_from(PATHS), min_size=2, unique=True))
def test_every_link_leads_where_it_did(tmp_path_factory, paths):
    new, old, *others = paths
    text = " ".join(f"[[{target}]] [t]({target}.md)" for target in TARGETS)
    folder = tmp_path_factory.mktemp("vault").resolve()
    vault = indexed(folder, dict.fromkeys([old, *others], text))

    def leads(path):
        return [vault.resolve(link.target, path) for link in vault.read(path).links]

    before = {path: leads(path) for path in [old, *others]}
    write_files(vault.home, plan_rename(vault, old, new).writes)
    vault.catch_up()
    for path, targets in before.items():
        after = leads(new if path == old else path)
        pairs = [(was, now) for was, now in zip(targets, after, strict=True) if was]
        assert [now for _was, now in pairs] == [new if was == old else was for was, _now in pairs]
    vault.close()


@pytest.mark.parametrize("typed", ["", "a/", "../x", ".obsidian/x", "a#b", "a|b"])
def test_a_name_that_cannot_work_is_refused(typed):
    with pytest.raises(EchoInkError):
        typed_path(typed)


def test_a_typed_name_gets_its_ending_once():
    assert [typed_path(name) for name in (" /a / v1.2 ", "b.MD")] == ["a/v1.2.md", "b.MD"]
