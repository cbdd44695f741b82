"""Commands when the disk with EchoInk's own data is full, read-only or damaged."""

import json
import resource

import pytest

from echoink_tui.store.home import find_home
from tests.diary.support import PASSPHRASE, opened, write
from tests.knowledge.support import DIGEST, make_wiki, page, tree
from tests.support.cli import echoink, echoink_json, obey_permissions


def fill_the_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def test_on_a_full_disk_the_diary_and_memory_can_still_be_read(vault, tmp_path):
    write(opened(vault), "A heron.")
    echoink_json("memory", "add", "I watch herons", "--vault", vault)
    (tmp_path / "passphrase").write_text(PASSPHRASE)
    (vault / "new.md").write_text("Since the last command.")
    key = "--passphrase-file", tmp_path / "passphrase"
    [entry] = echoink_json("diary", "list", *key, "--vault", vault, preexec_fn=fill_the_disk)[
        "entries"
    ]
    [record] = echoink_json("memory", "list", "--vault", vault, preexec_fn=fill_the_disk)["records"]
    assert (entry["text"], record["text"]) == ("A heron.", "I watch herons")


@pytest.mark.parametrize("command", ["search heron", "memory add cranes", "run hi --agent builtin"])
def test_read_only_data_is_named_and_the_vault_left_alone(vault, home, command):
    (vault / "a.md").write_text("A heron.")
    echoink_json("memory", "add", "I watch herons", "--vault", vault)
    before = tree(vault)
    modes = {path: path.stat().st_mode for path in home.rglob("*")}
    for path, mode in modes.items():
        path.chmod(mode & 0o555)
    done = echoink(*command.split(), "--vault", vault, "--json", preexec_fn=obey_permissions)
    for path, mode in modes.items():
        path.chmod(mode)
    assert (done.returncode, done.stderr.startswith("Error: ")) == (1, True), done.stderr
    assert (str(home) in done.stderr, tree(vault)) == (True, before)
    if command.startswith("run"):
        assert json.loads(done.stdout)["outcome"] == "failed"


def test_a_damaged_history_of_checks_is_named_but_fails_no_digest(vault, agent):
    agent.on(DIGEST, {"write": "wiki/Tea.md", "text": page()})
    (find_home(make_wiki(vault)).data / "checks.db").write_bytes(b"not a database" * 100)
    done = echoink("run", "/maintain", "--vault", vault, "--agent-command", agent.command)
    assert (done.returncode, "checks.db cannot be used" in done.stderr) == (0, True)
    assert (vault / "wiki/Tea.md").read_text() == page()
