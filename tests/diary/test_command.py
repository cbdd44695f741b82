import json

import pytest

from echoink_tui.diary.diary import HEADER
from tests.diary.support import PASSPHRASE, file_of, files_with, opened, write
from tests.support.cli import echoink, echoink_json


@pytest.fixture
def access(vault, tmp_path):
    (tmp_path / "passphrase").write_text(f"\ufeff{PASSPHRASE}\r\n")
    return ("--vault", vault, "--passphrase-file", tmp_path / "passphrase")


def test_an_entry_from_the_command_line_is_in_no_file(vault, home, access):
    assert echoink_json("diary", "init", *access)["entries"] == []
    assert json.loads((vault / HEADER).read_text())["encryption"]["n"] >= 2**17
    options = ("--title", "MARK title", "--mood", "Happy", "--tag", "MARKtag")
    echoink_json("diary", "add", *access, *options, stdin="\ufeffMARK 你好\r\nagain\r\n")
    [entry] = echoink_json("diary", "list", "你好", *access)["entries"]
    assert (entry["title"], entry["mood"], entry["text"]) == (
        "MARK title",
        "happy",
        "MARK 你好\nagain",
    )
    assert files_with("MARK", vault, home) == []


def test_damage_and_a_wrong_passphrase_are_told_apart(vault, access):
    diary = opened(vault)
    write(diary, "fine")
    file_of(vault, bad := write(diary, "bad")).write_bytes(b"junk")
    listed = echoink("diary", "list", *access)
    assert ("fine" in listed.stdout, f"{bad.id}.entry was altered" in listed.stderr) == (True, True)
    access[-1].write_text("other")
    refused = echoink("diary", "list", *access, "--json")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "not the diary's passphrase" in refused.stderr


def test_a_plain_diary_must_be_asked_for_and_can_be_encrypted_later(vault, home, access):
    assert "--passphrase-file" in echoink("diary", "init", "--vault", vault).stderr
    assert not (vault / ".echoink").exists()
    echoink_json("diary", "init", "--vault", vault, "--no-passphrase")
    assert "not encrypted" in echoink("diary", "add", *access, stdin="MARK").stderr
    echoink_json("diary", "call", "--vault", vault, stdin='{"action": "write", "text": "MARK"}')
    echoink(
        "diary", "passphrase", "--vault", vault, "--new-passphrase-file", access[-1], check=True
    )
    assert files_with("MARK", vault, home) == []
    assert echoink("diary", "export", *access).stdout.endswith("\n\nMARK\n")
