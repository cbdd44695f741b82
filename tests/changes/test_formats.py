import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from echoink_tui.store.home import find_home
from tests.changes.support import texts
from tests.support.cli import echoink_json
from tests.support.notes import write_notes

STORED = Path(__file__).parents[1] / "formats/changes"


def test_a_stored_history_with_an_open_turn_and_an_open_write_can_be_undone(vault):
    files = {"a.md": "two\n", "c.md": "moved\n", "gone.md": "gone\n", "late.md": "late\n"}
    write_notes(vault, files | {".echoink-write-00c0ffee-0": "saved\n"})
    for path in vault.iterdir():
        path.chmod(0o644)
    data = find_home(vault).data
    shutil.copytree(STORED, data, dirs_exist_ok=True, copy_function=shutil.copyfile)
    with closing(sqlite3.connect(data / "changes.sqlite")) as database:
        database.executescript((STORED / "changes.sql").read_text())

    assert echoink_json("redo", "--vault", vault)["files"] == ["gone.md"]
    assert echoink_json("undo", "4", "--vault", vault)["files"] == ["late.md"]
    echoink_json("undo", "1", "--vault", vault)
    assert texts(vault) == {
        "a.md": "one\n",
        "b.md": "moved\n",
        "gone.md": "gone\n",
        "saved.md": "saved\n",
    }
