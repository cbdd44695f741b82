import json
import shutil
import subprocess
import sys
from base64 import b64decode

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from echoink_tui.changes.writing import recover
from echoink_tui.diary.calls import Call
from echoink_tui.diary.diary import ENTRIES, HEADER, Diary
from echoink_tui.diary.errors import Damaged, DiaryError, Locked, WrongPassphrase
from echoink_tui.errors import EchoInkError
from echoink_tui.store.home import find_home
from tests.diary.support import PASSPHRASE, file_of, files_with, opened, texts, write

CRASH = """
import os, pathlib, sys
from echoink_tui.diary import diary, keys
from echoink_tui.store.home import find_home

keys.COST = 16
opened = diary.Diary(find_home(pathlib.Path(sys.argv[1])))
left, replace = iter(range(int(sys.argv[3]))), os.replace
os.replace = lambda *paths: os._exit(9) if next(left, None) is None else replace(*paths)
opened.set_passphrase(sys.argv[2], "new one")
"""


def test_files_open_with_the_documented_recipe(vault):
    entry = write(opened(vault), "Rain all day.", title="Wet")
    lock = json.loads((vault / HEADER).read_text())["encryption"]
    wrapper = Scrypt(b64decode(lock["salt"]), 32, lock["n"], 8, 1).derive(PASSPHRASE.encode())
    keys, sealed = b64decode(lock["keys"]), file_of(vault, entry).read_bytes()
    key = AESGCM(wrapper).decrypt(keys[9:21], keys[21:], b"keys")
    stored = json.loads(AESGCM(key).decrypt(sealed[9:21], sealed[21:], entry.id.encode()))
    assert (len(key), stored["title"], stored["text"]) == (32, "Wet", "Rain all day.")


def test_nothing_of_an_entry_is_readable_and_every_save_has_its_own_nonce(vault, home):
    diary = opened(vault)
    entry = write(diary, "MARKtext", title="MARKtitle", mood="markmood", tags=("MARKtag",))
    nonces = {file_of(vault, entry).read_bytes()[9:21]}
    for number in range(3):
        diary.run(Call("update", id=entry.id, text=f"MARK{number}"))
        nonces.add(file_of(vault, entry).read_bytes()[9:21])
    assert len(nonces) == 4
    assert files_with("MARK", vault, home) + files_with("markmood", vault, home) == []


def test_a_wrong_passphrase_is_not_an_empty_diary(vault):
    opened(vault)
    with pytest.raises(WrongPassphrase):
        opened(vault, "wrong")
    assert texts(opened(vault)) == []


def test_the_passphrase_may_be_typed_in_another_unicode_form(vault):
    write(opened(vault, "caf\u00e9 １"), "kept")
    assert texts(opened(vault, "cafe\u0301 1 ")) == ["kept"]


@pytest.mark.parametrize("harm", ["flip", "cut", "empty", "swap", "plain"])
def test_one_bad_entry_is_named_and_hides_no_other(vault, harm):
    diary = opened(vault)
    good, bad = write(diary, "good"), write(diary, "bad")
    data = file_of(vault, bad).read_bytes()
    harmed = {
        "flip": data[:40] + bytes([data[40] ^ 1]) + data[41:],
        "cut": data[:12],
        "empty": b"",
        "swap": file_of(vault, good).read_bytes(),
        "plain": json.dumps({"format": 1, **bad.as_json()}).encode(),
    }
    file_of(vault, bad).write_bytes(harmed[harm])
    reply = opened(vault).run(Call("list"))
    assert (reply.entries, reply.damaged) == ((good,), (f"{ENTRIES}/{bad.id}.entry",))
    with pytest.raises(Damaged):
        diary.run(Call("update", id=bad.id, text="over it"))


@pytest.mark.parametrize(
    "header", [None, "", "[]", '{"format": 1, "encryption": null}', '{"format": 1}']
)
def test_a_lost_or_swapped_header_never_passes_for_a_new_or_plain_diary(vault, header):
    write(opened(vault), "secret")
    (vault / HEADER).unlink() if header is None else (vault / HEADER).write_text(header)
    diary = Diary(find_home(vault))
    for attempt in (diary.state, diary.state, diary.entries, lambda: diary.create("new")):
        with pytest.raises(Damaged):
            attempt()


def test_a_header_cannot_ask_for_all_memory_or_be_from_the_future(vault):
    opened(vault)
    stored = json.loads((vault / HEADER).read_text())
    stored["encryption"]["n"] = 2**40
    (vault / HEADER).write_text(json.dumps(stored))
    with pytest.raises(Damaged):
        opened(vault)
    (vault / HEADER).write_text('{"format": 2}')
    with pytest.raises(DiaryError, match="newer EchoInk"):
        opened(vault)


def test_locking_forgets_the_entries(vault):
    diary = opened(vault)
    write(diary, "text")
    diary.diary.lock()
    for action in ("list", "write", "statistics", "reminders"):
        with pytest.raises(Locked):
            diary.run(Call(action, text="x"))
    assert diary.run(Call("status")).status.state == "locked"


def test_after_a_change_the_old_passphrase_and_header_open_nothing(vault):
    diary, elsewhere = opened(vault), opened(vault)
    entry = write(diary, "kept")
    old_header, late = (vault / HEADER).read_bytes(), write(elsewhere, "synced late")
    unsynced = file_of(vault, late).read_bytes()
    diary.set_passphrase(PASSPHRASE, "new one")
    file_of(vault, late).write_bytes(unsynced)
    assert sorted(texts(opened(vault, "new one"))) == ["kept", "synced late"]
    with pytest.raises(Locked):
        write(elsewhere, "under the old key")
    (vault / HEADER).write_bytes(old_header)
    assert opened(vault).diary.damaged() == [f"{ENTRIES}/{entry.id}.entry"]


@pytest.mark.parametrize("before", [None, PASSPHRASE])
@pytest.mark.parametrize("renames", [0, 1, 3])
def test_a_crash_while_encrypting_loses_nothing(vault, home, before, renames):
    diary = opened(vault, before)
    written = sorted(write(diary, f"MARK{number}").text for number in range(3))
    diary.run(Call("set_reminder", at="21:00", prompt="MARK prompt"))
    header = (vault / HEADER).read_bytes()
    crashing = [sys.executable, "-c", CRASH, vault, before or "", str(renames)]
    assert subprocess.run(crashing).returncode == 9
    recover(find_home(vault))
    finished = (vault / HEADER).read_bytes() != header
    assert finished == (renames > 0)
    assert sorted(texts(opened(vault, "new one" if finished else before))) == written
    assert not [*vault.rglob(".echoink-write-*")]
    if finished:
        reopened = opened(vault, "new one")
        reopened.unlock("new one")
        assert reopened.run(Call("reminders")).reminders[0].prompt == "MARK prompt"
        assert files_with("MARK", vault, home) == []


def test_a_damaged_plain_entry_is_not_left_behind_unencrypted(vault):
    diary = opened(vault, None)
    file_of(vault, write(diary, "text")).write_text('{"text": "half')
    with pytest.raises(Damaged, match="stay unencrypted"):
        opened(vault, None).set_passphrase("", "new one")


def test_what_sync_brings_shows_up_and_a_conflicting_copy_is_an_entry(vault):
    here, there = opened(vault), opened(vault)
    assert texts(here) == []
    entry = write(there, "first")
    shutil.copy(file_of(vault, entry), vault / ENTRIES / f"{entry.id} (conflicted copy).entry")
    there.run(Call("update", id=entry.id, text="second"))
    assert sorted(texts(here)) == ["first", "second"]


def test_an_id_or_a_linked_folder_cannot_lead_out_of_the_diary(vault, tmp_path):
    diary = opened(vault)
    with pytest.raises(DiaryError, match="no entry"):
        diary.run(Call("read", id="../diary.json"))
    (tmp_path / "outside").mkdir()
    (vault / ENTRIES).symlink_to(tmp_path / "outside")
    with pytest.raises(EchoInkError, match="leads out"):
        write(diary, "text")
