import os
import random
import shutil
import subprocess
import sys
from queue import SimpleQueue

import pytest

from echoink_tui.errors import EchoInkError
from echoink_tui.store.home import find_home
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault import batches, indexer, walk
from echoink_tui.vault.findings import file_findings, link_findings
from echoink_tui.vault.history import past_checks, record_check
from echoink_tui.vault.live import IndexChanged, IndexFailed, IndexProgressed
from echoink_tui.vault.scan import UnreadableNote, approve_link
from echoink_tui.vault.vault import Backlink, Vault
from tests.support.cli import ECHOINK, echoink_json
from tests.support.notes import indexed, write_notes


def found(vault, query, **options):
    return sorted(hit.path for hit in vault.search(query, 100, **options))


def test_listing_and_backlinks(vault):
    files = {
        "a/A.md": "#x #X/y [[B]]",
        "B.md": "#x\n[[#self]]",
        "a/p.png": "",
        ".trash/C.md": "[[B]]",
    }
    opened = indexed(vault, files)
    assert (opened.notes(), opened.files("a")) == (["B.md", "a/A.md"], ["a/A.md", "a/p.png"])
    assert (opened.folders(), opened.tags()) == (["a"], {"x": 2, "X/y": 1})
    assert opened.backlinks("B.md") == [Backlink("a/A.md", 1, "B")]
    assert opened.resolve("p.png") == "a/p.png"


def test_after_any_changes_the_index_equals_a_new_one(vault):
    chance = random.Random(7)
    paths = [f"{folder}{name}.md" for folder in ("", "x/", "x/y/") for name in "ABC"]
    pieces = ["[[A]]", "[[y/B#H]]", "[[C#^b]]", "[[#H]]", "\n# H\n", "kiwi ^b\n", "#t", "lime"]
    opened = indexed(vault)

    def picture(one):
        links = [one.backlinks(path) for path in paths], list(link_findings(one))
        return one.files(), one.tags(), links, found(one, "kiwi"), one.find("a")

    for step in range(25):
        path = chance.choice(paths)
        if chance.random() < 0.3:
            (vault / path).unlink(missing_ok=True)
        else:
            write_notes(vault, {path: " ".join(chance.choices(pieces, k=4))})
        opened.update({chance.choice([path, path.partition("/")[0]])})
        if step % 5 == 4:
            copy = shutil.copytree(vault, vault.with_name(f"copy{step}"))
            assert picture(opened) == picture(indexed(copy))


def test_a_write_that_keeps_size_and_time_is_noticed(vault):
    opened = indexed(vault, {"A.md": "kiwi"})
    before = (vault / "A.md").stat()
    (vault / "A.md").write_text("lime")
    os.utime(vault / "A.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    opened.catch_up()
    assert (found(opened, "kiwi"), found(opened, "lime")) == ([], ["A.md"])


@pytest.mark.parametrize("pattern", ["*.db", "meta.json", "*.term", "*.store", "*.idx", "*.fast"])
@pytest.mark.parametrize("damage", [lambda file: file.write_bytes(b"junk" * 99), os.unlink])
def test_a_damaged_index_rebuilds_itself(vault, pattern, damage):
    first = indexed(vault, {"A.md": "kiwi"})
    first.close()
    files = list(first.home.cache.rglob(pattern))
    assert files
    for file in files:
        damage(file)
    assert found(indexed(vault), "kiwi") == ["A.md"]


def test_the_cache_can_be_deleted_while_in_use(vault):
    opened = indexed(vault, {"A.md": "kiwi"})
    shutil.rmtree(opened.home.cache)
    opened.catch_up()
    assert found(opened, "kiwi") == ["A.md"]


def test_a_build_that_was_cut_short_is_finished(vault, monkeypatch):
    write_notes(vault, {f"{number}.md": "kiwi [[0]]" for number in range(9)})
    monkeypatch.setattr(batches, "_BATCH", 4)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Vault(find_home(vault)).catch_up(interrupt)
    opened = indexed(vault)
    assert (
        len(opened.search("kiwi", 99, each_note_once=False)),
        len(opened.backlinks("0.md")),
    ) == (9, 8)


def test_child_processes_build_the_same_index(vault, tmp_path, monkeypatch):
    files = {f"{n}.md": f"---\na: b: c\n---\n#t{n % 3} kiwi [[{n * 2}]]" for n in range(250)}
    alone = indexed(tmp_path / "alone", files)
    monkeypatch.setattr(batches, "_WORTH_SHARING", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(batches, "extract", None)  # so only a child can have done it
    monkeypatch.chdir(vault)
    shared = indexed(vault, files | {"pickle.py": "raise SystemExit"})
    for facts in (Vault.tags, lambda v: [*link_findings(v), *file_findings(v)], Vault.notes):
        assert facts(shared) == facts(alone)
    assert found(shared, "kiwi tag:t1") == found(alone, "kiwi tag:t1") != []


def test_a_child_that_dies_is_an_error_and_the_next_build_mends_it(vault, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(batches, "_WORTH_SHARING", 1)
        patch.setattr(os, "cpu_count", lambda: 2)
        patch.setattr(sys, "executable", shutil.which("false"))
        with pytest.raises(EchoInkError, match="stopped early"):
            indexed(vault, {"A.md": "kiwi"})
    assert found(indexed(vault), "kiwi") == ["A.md"]


def test_processes_that_start_together_share_one_index(vault):
    write_notes(vault, {f"{number}.md": "kiwi" for number in range(300)})
    command = [*ECHOINK, "search", "kiwi", "--limit", "999", "--vault", vault]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert [process.communicate()[0].count(b".md:") for process in running] == [300] * 3


def test_a_file_that_vanishes_mid_scan_is_left_out(vault):
    write_notes(vault, {"A.md": "kiwi", "B.md": "kiwi"})
    opened = Vault(find_home(vault))
    opened.catch_up(lambda done, total: (vault / "A.md").unlink(missing_ok=True))
    assert opened.notes() == found(opened, "kiwi") == ["B.md"]


def test_too_many_files_are_refused(vault, monkeypatch):
    monkeypatch.setattr(walk, "MAX_FILES", 2)
    with pytest.raises(walk.TooManyFiles, match="more than 2 files"):
        indexed(vault, dict.fromkeys(["a.md", "b.md", "c.md"], ""))


def test_links_out_of_the_vault_wait_for_approval(vault, tmp_path):
    write_notes(tmp_path, {"out/O.md": "kiwi", "other/P.md": "kiwi", "vault/.hidden/H.md": "kiwi"})
    (vault / "out").symlink_to(tmp_path / "out")
    (tmp_path / "out/loop").symlink_to(tmp_path / "out")
    (vault / "up").symlink_to(tmp_path)
    (vault / "self.md").symlink_to("self.md")
    (vault / "H.md").symlink_to(".hidden/H.md")
    opened = indexed(vault)
    assert found(opened, "kiwi") == []
    assert [(f.kind, f.path) for f in file_findings(opened)] == [("outside_link", "out")]
    for path in ("out/O.md", "../out/O.md", "H.md", "up/other/P.md", str(tmp_path / "out/O.md")):
        with pytest.raises(UnreadableNote):
            opened.read(path)
    approve_link(opened.home, "out")
    opened.catch_up()
    assert (found(opened, "kiwi"), opened.read_text("out/O.md")) == (["out/O.md"], "kiwi")
    (vault / "out").unlink()
    (vault / "out").symlink_to(tmp_path / "other")
    opened.catch_up()
    assert found(opened, "kiwi") == []


def test_exclusion_goes_by_the_disk_not_the_index(vault):
    files = {"A.md": "kiwi", "B.md": "kiwi #Private/x", "C.md": "kiwi #privateer", "D.md": "kiwi"}
    opened, privacy = indexed(vault, files), PrivacySettings()
    write_notes(vault, {"D.md": "kiwi #sensitive"})
    assert found(opened, "kiwi", privacy=privacy) == ["A.md", "C.md"]
    assert opened.excluded(privacy) == {"B.md", "D.md"}
    assert len(found(opened, "kiwi")) == 4


def test_a_utf16_note_whose_tags_cannot_be_read_is_kept_from_agents(vault):
    opened = indexed(vault, {"A.md": "kiwi #private".encode("utf-16")})
    assert opened.excluded(PrivacySettings()) == {"A.md"}
    assert opened.is_excluded("A.md", PrivacySettings())
    assert [finding.kind for finding in file_findings(opened)] == ["bad_encoding"]
    with pytest.raises(UnreadableNote, match=r"A\.md is not UTF-8"):
        opened.read_text("A.md")


@pytest.fixture
def followed(vault):
    write_notes(vault, {"old/A.md": "kiwi"})
    opened, events = Vault(find_home(vault)), SimpleQueue()
    opened.live.subscribe(events.put)
    yield opened, events
    opened.close()


def wait_until(events, condition):
    while not (isinstance(events.get(timeout=60), IndexChanged) and condition()):
        pass


def wait_for_the_watch(opened):
    while not opened.watcher.settle():
        opened.catch_up()


def test_the_running_app_follows_the_disk(vault, followed):
    opened, events = followed
    opened.live.start()
    assert events.get(timeout=60) == IndexProgressed(0, 1)
    wait_until(events, lambda: found(opened, "kiwi") == ["old/A.md"])
    (vault / "old").rename(vault / "new")
    wait_until(events, lambda: found(opened, "kiwi") == ["new/A.md"])
    write_notes(vault, {"new/A.md": "lime", "deep/er/B.md": "lime"})
    opened.catch_up()
    assert found(opened, "lime") == ["deep/er/B.md", "new/A.md"]


def test_without_an_inotify_budget_it_looks_by_itself(vault, followed, monkeypatch):
    def refuse(*args, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.main.RustNotify", refuse)
    opened, events = followed
    opened.live.start()
    wait_until(events, lambda: opened.notes())
    write_notes(vault, {"B.md": "lime"})
    wait_until(events, lambda: found(opened, "lime"))
    assert "limit" in opened.watcher.problem


def test_a_search_with_nothing_changed_imports_nothing_heavy(vault):
    opened = indexed(vault, {"A.md": "---\na: b\n---\nkiwi"})
    while opened.rows("SELECT 1 FROM files WHERE stamp = 0"):  # written within one clock tick
        opened.catch_up()
    command = [sys.executable, "-X", "importtime", *ECHOINK[1:], "search", "kiwi", "--vault", vault]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    heavy = {"yaml", "pydantic", "anyio", "textual", "filelock", "pyromark", "echoink_tui.harness"}
    assert "tantivy" in modules and not modules & heavy


def test_a_vault_that_is_away_is_named_and_keeps_its_index(vault, followed):
    opened, events = followed
    opened.live.start()
    opened.catch_up()
    away = vault.rename(vault.with_name("away"))
    while not isinstance(event := events.get(timeout=60), IndexFailed):
        pass
    assert event.error.cause == f"The vault {vault} is no longer there."
    assert found(opened, "kiwi") == ["old/A.md"]
    write_notes(away, {"B.md": "lime"})
    away.rename(vault)
    wait_until(events, lambda: found(opened, "lime"))
    write_notes(vault, {"C.md": "plum"})
    wait_until(events, lambda: found(opened, "plum"))


def test_a_vault_that_a_sync_tool_replaces_is_still_followed(vault, followed):
    opened, events = followed
    opened.live.start()
    wait_for_the_watch(opened)
    shutil.rmtree(vault)
    write_notes(vault, {"B.md": "lime"})
    wait_until(events, lambda: opened.notes() == ["B.md"])
    write_notes(vault, {"C.md": "plum"})
    wait_until(events, lambda: found(opened, "plum"))


def test_a_change_that_failed_to_be_indexed_is_not_forgotten(vault, followed, monkeypatch):
    def no_room(*args):
        raise EchoInkError("The disk is full.", "Free some.")

    opened, events = followed
    opened.live.start()
    wait_for_the_watch(opened)
    opened.catch_up()
    with monkeypatch.context() as patch:
        patch.setattr(opened, "update", no_room)
        write_notes(vault, {"B.md": "#private"})
        while not isinstance(events.get(timeout=60), IndexFailed):
            pass
    write_notes(vault, {"C.md": ""})
    assert opened.excluded(PrivacySettings()) == {"B.md"}


def test_a_moved_vault_keeps_its_index_and_its_checks(vault):
    before = indexed(vault, {"A.md": "kiwi"})
    record_check(before, "check", succeeded=True, score=99)
    after = indexed(vault.rename(vault.with_name("moved")))
    assert after.home.cache == before.home.cache
    assert (found(after, "kiwi"), past_checks(after)[0].score) == (["A.md"], 99)


def test_a_read_only_vault_is_searched_and_checked(vault):
    write_notes(vault, {"A.md": "kiwi [[B]]"})
    (vault / "A.md").chmod(0o444)
    vault.chmod(0o555)
    before = vault.stat().st_mtime_ns
    assert echoink_json("search", "kiwi", "--vault", vault)["hits"][0]["path"] == "A.md"
    assert echoink_json("check", "--vault", vault)["findings"][0]["target"] == "B"
    assert vault.stat().st_mtime_ns == before  # root may write all the same
    vault.chmod(0o755)


def test_links_of_a_long_build_are_finished_after_an_interruption(vault, monkeypatch):
    monkeypatch.setattr(indexer, "_COMMIT_SECONDS", -1)
    monkeypatch.setattr(batches, "_BATCH", 1)
    write_notes(vault, {"A.md": "[[B]] kiwi", "B.md": "", "C.md": "", "D.md": ""})
    opened = Vault(find_home(vault))

    def interrupt(done, _total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        opened.catch_up(interrupt)
    assert found(opened, "kiwi") == ["A.md"]
    # With these gone, every file that is left has been read.
    (vault / "C.md").unlink()
    (vault / "D.md").unlink()
    opened.rows("DELETE FROM files WHERE path = 'C.md'")
    opened.catch_up()
    assert opened.backlinks("B.md") == [Backlink("A.md", 1, "B")]
