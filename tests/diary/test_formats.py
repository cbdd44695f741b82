import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from echoink_tui.diary.calls import Call
from echoink_tui.diary.diary import FOLDER
from tests.diary.support import PASSPHRASE, opened

FORMATS = Path(__file__).parents[1] / "formats" / "diary"


@pytest.mark.parametrize(("kind", "passphrase"), [("encrypted", PASSPHRASE), ("plain", None)])
def test_a_stored_diary_opens(vault, kind, passphrase):
    shutil.copytree(FORMATS / kind, vault / FOLDER)
    [entry] = opened(vault, passphrase).run(Call("list")).entries
    past = {"title": "Wet", "mood": "calm", "tags": ["walk"], "text": "Rain. 下雨了。"}
    assert entry.as_json() == past | {
        "id": entry.id,
        "created": "2027-03-10T21:00:00+08:00",
        "updated": "2027-03-10T21:05:00+08:00",
        "text": "Rain. 下雨了。\n\nThen sun.",
        "template": "calm",
        "pinned": True,
        "trashed": False,
        "revisions": [past | {"at": "2027-03-10T21:00:00+08:00"}],
    }


def test_stored_reminders_ring(vault):
    shutil.copytree(FORMATS / "encrypted", vault / FOLDER)
    diary = opened(vault)
    with closing(sqlite3.connect(diary.diary.home.data / "reminders.sqlite")) as database:
        database.executescript((FORMATS / "reminders.sql").read_text())
    diary.clock.advance(minutes=30)
    assert [reminder.prompt for reminder in diary.due_reminders()] == ["How was it?"]
