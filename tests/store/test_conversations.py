import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.protocol.events import TextArrived, TurnEnded, TurnStarted
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.turn import replay
from echoink_tui.store import history_search
from echoink_tui.store.conversations import ConversationRecord, ConversationStore, NativeSession

FIXTURES = Path(__file__).parents[1] / "formats"
SETUP = TurnRequest("", "codex", "/notes")


def add(store, title, *answers, at=0):
    store.add(ConversationRecord(title, "chat", title, SETUP, 0))
    for answer in answers:
        turn_id = store.next_turn_id()
        events = [TurnStarted(SETUP, at), TextArrived(answer), TurnEnded("completed", at)]
        store.begin_turn(title, replay(turn_id, events), [])
        store.end_turn(replay(turn_id, events), events)


def found(store, query, **options):
    return [hit.record.title for hit in store.search(query, **options)]


@pytest.fixture
def store():
    with closing(ConversationStore(None)) as store:
        add(store, "Été à Kyoto", "The café opens early.", "京都的寺庙用Python统计")
        add(store, "Bread", "Rye flour, 100% hydration")
        add(store, "Never used")
        yield store


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("", ["Bread", "Été à Kyoto"]),
        ("CAFE ear", ["Été à Kyoto"]),
        ("cafe\u0301", ["Été à Kyoto"]),
        ("kyoto éTÉ", ["Été à Kyoto"]),
        ("寺", ["Été à Kyoto"]),
        ("的寺庙 python", ["Été à Kyoto"]),
        ("ｒｙｅ", ["Bread"]),
        ("100%", ["Bread"]),
        ("庙寺", []),
        ("rye café", []),
        ("rye OR café", []),
        ("%", []),
        ("never", []),
    ],
)
def test_search(store, query, titles):
    assert found(store, query) == titles


@given(st.text(max_size=20))
def test_any_text_is_a_valid_query(query):
    with closing(ConversationStore(None)) as store:
        add(store, "a", f"before {query} after")
        assert found(store, f"{query} nowhere-at-all") == []


def test_one_long_conversation_does_not_crowd_out_the_others(store):
    add(store, "Long", *["rye"] * 100)
    assert found(store, "rye", limit=2) == ["Long", "Bread"]


def test_a_new_title_is_found_and_archived_ones_are_apart(store):
    store.save(replace(store.require("Bread"), title="Loaves", archived=True))
    assert found(store, "loaves") == found(store, "rye") == []
    assert found(store, "loaves", archived=True) == found(store, "rye", archived=True) == ["Loaves"]


def test_order_and_age_follow_use_whatever_the_clock_said():
    with closing(ConversationStore(None)) as store:
        for title, at in [("old", 10), ("recent", 950), ("set back", 5), ("set forward", 9999)]:
            add(store, title, "rye", at=at)
        add(store, "recent", "rye", at=960)
        add(store, "set back", "rye", at=6)
        assert (
            found(store, "") == found(store, "rye") == ["set back", "recent", "set forward", "old"]
        )
        assert store.idle_for(100, now=1000) == ["old"]


def test_deleted_words_leave_the_file_in_steps_that_outlast_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(history_search, "_PAGES_FOR_EACH_STEP", 2)
    chance = random.Random(1)

    def stored():
        return b"".join(file.read_bytes() for file in tmp_path.iterdir())

    with closing(ConversationStore(tmp_path / "db")) as store:
        for name in ["zanzibarium", "quetzalcoatl", *map(str, range(30))]:
            add(store, name, f"{name} rye {chance.randbytes(3000).hex(' ', 4)}")
        store.delete("zanzibarium")
        assert store.sweep_index()
        assert b"anzibarium" in stored()
    with closing(ConversationStore(tmp_path / "db")) as store:
        assert store.sweep_index()
        add(store, "meanwhile", "rye")
        store.delete("quetzalcoatl")
        while store.sweep_index():
            pass
        assert (b"anzibarium" in stored(), b"uetzalcoatl" in stored()) == (False, False)
        assert len(found(store, "rye")) == 31


@pytest.mark.parametrize("fixture", ["conversations.sql", "conversations-2.sql"])
def test_the_stored_format_opens(tmp_path, fixture):
    with closing(sqlite3.connect(tmp_path / "db")) as connection:
        connection.executescript((FIXTURES / fixture).read_text(encoding="utf-8"))
    with closing(ConversationStore(tmp_path / "db")) as store:
        (hit,) = store.search("寺庙")
        record = hit.record
        assert (record.title, record.setup.text, hit.turn_id) == ("Kyoto", "A draft", "1")
        (turn,) = store.turns(record.id)
        assert (turn.answer, turn.end.outcome) == ("寺庙 open at nine.", "completed")
        assert [item.label for item in turn.request.attachments] == ["Kyoto.md"]
        assert [step.title for step in turn.steps] == ["Read Kyoto.md"]
        assert [item.request.text for item in store.queue(record.id)] == ["Add prices"]
        assert store.session(record.id, "codex") == NativeSession("thread-1", "/notes", 1)
        assert store.next_turn_id() == "2"
