import pytest

from echoink_tui.memory.briefing import BUDGET, briefing
from echoink_tui.memory.cues import cued
from echoink_tui.memory.recall import Recall
from echoink_tui.memory.records import Proposal, Record
from echoink_tui.memory.store import MemoryStore, new_record


def memories(*statements, **fields):
    records = [
        new_record(Proposal(kind or "current-state", text, "r1")) | {"updatedAt": 1} | fields
        for kind, _colon, text in (statement.rpartition(":") for statement in statements)
    ]
    found = Recall(None)
    found.update(b"", map(Record.of, records))
    return found


def recalled(found, question):
    return [record.statement for record in found.for_turn(question)]


def test_recall_needs_a_shared_word_except_for_standing_rules():
    found = memories("My cats sleep a lot", "The trip is in April", "preference:Be brief")
    assert recalled(found, "What is the name of the CAT?") == ["My cats sleep a lot", "Be brief"]


def test_chinese_is_recalled_by_its_words():
    found = memories("我的猫叫味噌", "我们四月去京都旅行")
    assert recalled(found, "我什么时候去京都？") == ["我们四月去京都旅行"]
    assert recalled(found, "猫的名字") == ["我的猫叫味噌"]


def test_a_rare_word_outranks_a_common_one():
    found = memories(*(f"Project note {n}" for n in range(20)), "Zebra crossing")
    assert recalled(found, "project zebra")[0] == "Zebra crossing"


@pytest.mark.parametrize("field", ["expiresAt", "expiredAt", "supersededAt", "deletedAt"])
def test_an_ended_record_is_not_recalled(field):
    assert recalled(memories("cat", "preference:cat too", **{field: 5}), "cat") == []


def test_the_briefing_keeps_to_its_budget():
    text = briefing(memories(*(f"cat {n} " + "long " * 790 for n in range(30))), "cat").text
    *lines, catalogue = text.splitlines()
    assert len(lines) == 8
    assert len("\n".join(lines)) <= BUDGET
    assert catalogue.startswith("Records shown: 8 of 30.")


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("Remember that I live in Kyoto", ["I live in Kyoto"]),
        ("Thanks. Please keep in mind: no emoji", ["no emoji"]),
        ("请记住我住在京都", ["我住在京都"]),
        ("/ask 偏好：中文回答", ["偏好：中文回答"]),
        ("Do you remember my cat?", []),
        ("Remember when we met?", []),
        ("I cannot remember it", []),
    ],
)
def test_only_an_explicit_cue_captures(message, said):
    assert cued(message) == said


def found_by(store, query):
    return [record.statement for record in store.search(query, 8)]


def test_recall_follows_an_index_that_a_sync_tool_replaces(store):
    index = store.home.root / ".echoink/memory/index.json"
    cat = store.remember("The cat is Miso").record
    earlier = index.read_bytes()
    store.edit(cat.id, "The dog is Rex")
    assert found_by(store, "cat dog") == ["The dog is Rex"]
    index.write_bytes(earlier.replace(b"Miso", b"Miso \\ud83d"))
    for reader in (store, MemoryStore(store.home)):
        assert reader.search("cat dog", 8) == [cat._replace(statement="The cat is Miso \ud83d")]


def test_a_damaged_cache_loses_nothing(store):
    store.remember("The cat is Miso")
    for file in store.home.cache.glob("memory*"):
        file.unlink()
        file.write_bytes(b"junk" * 2000)
    for _start in range(2):
        assert found_by(MemoryStore(store.home), "cat") == ["The cat is Miso"]
