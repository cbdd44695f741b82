import shutil

import pytest

from echoink_tui.store.database import Database, StorageError
from echoink_tui.store.home import find_home


def test_a_renamed_vault_finds_its_data_and_holds_nothing_of_ours(vault):
    (vault / "a.md").write_text("a")
    first = find_home(vault)
    (vault / "a.md").write_text("edited since")
    moved = vault.rename(vault.with_name("moved"))
    assert find_home(moved).data == first.data
    assert [path.name for path in moved.iterdir()] == ["a.md"]
    assert first.data.stat().st_mode & 0o777 == 0o700


def test_a_vault_moved_to_another_disk_is_known_by_its_files(vault):
    (vault / "a.md").write_text("a")
    first = find_home(vault)
    copy = shutil.copytree(vault, vault.with_name("elsewhere"))
    shutil.rmtree(vault)
    assert find_home(copy).data == first.data


def test_a_copy_or_a_stranger_gets_data_of_its_own(vault):
    (vault / "a.md").write_text("a")
    first = find_home(vault)
    assert find_home(shutil.copytree(vault, vault.with_name("copy"))).data != first.data
    shutil.rmtree(vault)
    stranger = vault.with_name("stranger")
    stranger.mkdir()
    (stranger / "b.md").write_text("b")
    assert find_home(stranger).data != first.data


def test_a_database_migrates_forward_and_refuses_a_newer_format(tmp_path):
    steps = ["CREATE TABLE a (x); INSERT INTO a VALUES ('1;2')", "ALTER TABLE a ADD y DEFAULT 3"]
    Database(tmp_path / "db", steps[:1]).close()
    assert Database(tmp_path / "db", steps).rows("SELECT * FROM a") == [("1;2", 3)]
    with pytest.raises(StorageError, match="newer EchoInk"):
        Database(tmp_path / "db", steps[:1])


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "db").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="backup"):
        Database(tmp_path / "db", ["CREATE TABLE a (x)"])
    assert (tmp_path / "db").read_bytes() == b"not a database" * 100
