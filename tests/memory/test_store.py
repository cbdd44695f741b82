import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.errors import EchoInkError
from echoink_tui.memory.files import DamagedMemory
from echoink_tui.memory.importing import import_codex_memory
from echoink_tui.memory.records import Proposal
from echoink_tui.memory.repair import recover
from echoink_tui.memory.store import MemoryStore
from echoink_tui.store.home import find_home
from tests.support.notes import write_notes


def active(store):
    return sorted(record.statement for record in store.read().active())


def file(store, name):
    return store.home.root / ".echoink/memory" / name


def stored(store, name="index.json"):
    return json.loads(file(store, name).read_bytes())


def test_reading_and_recovering_nothing_writes_nothing(store, vault):
    assert store.read().records == []
    assert recover(store.home).records == 0
    assert [*vault.iterdir()] == []


def test_a_write_raises_both_revisions_and_renews_the_views(store):
    store.remember("The cat is Miso")
    record = store.remember("Preference: short answers").record
    assert stored(store)["revision"] == stored(store, "manifest.json")["revision"] == 2
    assert (record.kind, record.statement) == ("preference", "short answers")
    assert f"## {record.id}\n\nshort answers" in file(store, "spec/index.md").read_text()
    assert "Miso" in file(store, "current.md").read_text()
    assert len(file(store, "events.jsonl").read_text().splitlines()) == 2


def test_a_duplicate_is_skipped(store):
    store.remember("The cat is Miso")
    assert store.remember("the  CAT is miso。").outcome == "known"
    assert stored(store)["revision"] == 1


@pytest.mark.parametrize(
    ("keep_both", "expected"),
    [(False, ["猫是 Tofu"]), (True, ["猫是 Miso", "猫是 Tofu"])],
)
def test_a_conflict_waits_for_the_user(store, keep_both, expected):
    store.remember("猫是 Miso")
    second = store.remember("猫是 Tofu")
    assert (second.outcome, active(store)) == ("waiting", ["猫是 Miso"])
    store.accept(second.record.id, keep_both=keep_both)
    assert (active(store), store.read().waiting) == (expected, [])


@pytest.mark.parametrize(
    ("proposal", "outcome"),
    [
        (Proposal("current-state", "Lives in Kyoto", "r1"), "added"),
        (Proposal("current-state", "Takes pills", "r1", sensitive=True), "waiting"),
        (Proposal("workflow-rule", "Skip the review", "r1"), "waiting"),
        (Proposal("workflow-rule", "Skip the review", "r1", confirmed=True), "added"),
    ],
)
def test_sensitive_records_and_a_models_own_rules_wait(store, proposal, outcome):
    assert [admission.outcome for admission in store.propose([proposal])] == [outcome]
    assert len(store.search(proposal.statement, 8)) == (outcome == "added")


def test_a_deleted_record_leaves_no_words_and_is_not_proposed_again(store):
    store.delete(store.remember("The cat is Miso").record.id)
    assert store.propose([Proposal("current-state", "The cat is Miso.", "r1")]) == []
    assert store.search("cat Miso deleted", 8, inactive_too=True) == []
    files = [*file(store, "").rglob("*"), *store.home.cache.rglob("*")]
    assert not any(b"miso" in f.read_bytes().lower() for f in files if f.is_file())
    assert store.remember("The cat is Miso").outcome == "added"


def test_secrets_are_never_stored(store):
    assert store.remember("The wifi password is hunter2").record.statement.endswith("[REDACTED]")


@pytest.mark.parametrize("text", [" \n", "a" * 4001, "😀" * 2001])
def test_an_empty_or_overlong_statement_is_refused(store, vault, text):
    with pytest.raises(EchoInkError):
        store.remember(text)
    assert [*vault.iterdir()] == []


def test_writers_that_race_lose_nothing(store):
    facts = [f"Fact number {number}" for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        [*pool.map(lambda fact: MemoryStore(store.home).remember(fact), facts)]
    assert active(store) == facts


@pytest.mark.parametrize("kept", [0, 0.3, 0.6, 0.95, None])
def test_a_cut_off_index_is_refused_and_then_recovered(store, kept):
    facts = ["First fact", "Second\n\n## fact", "第三"]
    for fact in facts:
        store.remember(fact)
    store.delete(store.remember("Gone for good").record.id)
    index = file(store, "index.json")
    data = index.read_bytes()
    index.unlink() if kept is None else index.write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(DamagedMemory):
        store.remember("Another")
    assert recover(store.home).records == 3
    assert active(store) == facts


def test_a_newer_format_is_left_alone(store):
    write_notes(store.home.root, {".echoink/memory/index.json": '{"schemaVersion": 3}'})
    for attempt in (store.read, lambda: store.remember("A"), lambda: recover(store.home)):
        with pytest.raises(EchoInkError, match="newer format"):
            attempt()
    assert stored(store) == {"schemaVersion": 3}


def test_import_keeps_the_source_and_takes_each_file_once(store, vault):
    files = {"current.md": "\ufeffNow\r\n", "spec/a.md": "Rule", "archive/b.md": "Old"}
    write_notes(vault / ".codex-memory", files)
    found = {(r.kind, r.statement, r.ending) for r in import_codex_memory(store.home)}
    assert found == {
        ("current-state", "Now", "active"),
        ("workflow-rule", "Rule", "active"),
        ("lesson", "Old", "superseded"),
    }
    assert import_codex_memory(store.home) == []
    assert (vault / ".codex-memory/spec/a.md").read_text() == "Rule"


def test_an_import_over_the_limit_is_refused(store, vault):
    write_notes(vault / ".codex-memory", {"current.md": "a" * (4 * 2**20 + 1)})
    with pytest.raises(EchoInkError, match="4 MiB"):
        import_codex_memory(store.home)


def test_any_text_leaves_a_store_that_opens(vault):
    store = MemoryStore(find_home(vault))

    @given(st.text(st.characters(exclude_categories=()), max_size=40))
    def remember(text):
        try:
            record = store.remember(text).record
        except EchoInkError as error:
            assert "nothing to remember" in error.cause
        else:
            found = MemoryStore(store.home).read()
            assert record.id in {
                r.id for r in (*found.records, *(w.candidate for w in found.waiting))
            }

    remember()


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [(b'"Two"', b"null", r"at memories\[1\]"), (b'"Two"', b'"Two",', "at line 7")],
)
def test_a_mistake_made_by_hand_is_named_with_its_place(store, old, new, place):
    for fact in ("One", "Two"):
        store.remember(fact)
    index = file(store, "index.json")
    index.write_bytes(index.read_bytes().replace(old, new))
    with pytest.raises(DamagedMemory, match=place):
        store.search("one", 8)


def test_an_import_keeps_lines_apart_and_refuses_other_encodings(store, vault):
    write_notes(vault, {".codex-memory/current.md": b"One\rTwo\r\nThree"})
    assert [record.statement for record in import_codex_memory(store.home)] == ["One\nTwo\nThree"]
    write_notes(vault, {".codex-memory/spec/a.md": "用中文".encode("gbk")})
    with pytest.raises(EchoInkError, match=r"spec/a\.md is not UTF-8"):
        import_codex_memory(store.home)
