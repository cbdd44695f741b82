"""A process that writes entries and changes the passphrase is killed at a random moment."""

import random
import signal
import subprocess
import sys

import pytest

from echoink_tui.changes.writing import recover
from echoink_tui.diary.calls import Call
from echoink_tui.diary.errors import WrongPassphrase
from echoink_tui.store.home import find_home
from tests.diary.support import files_with, opened, write

WRITER = """
import itertools, os, pathlib, signal, sys, threading
from echoink_tui.diary import keys
from echoink_tui.diary.calls import Call
from tests.diary.support import opened, write

keys.COST = 16
vault, key, name, delay = pathlib.Path(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:]
diary = opened(vault, f"key {key}")
entry = write(diary, "MARK")
threading.Timer(float(delay), os.kill, (os.getpid(), signal.SIGKILL)).start()
for step in itertools.count():
    text = f"MARK-{name}-{step}."
    if step % 3 == 0:
        entry = write(diary, text)
    elif step % 3 == 1:
        diary.run(Call("update", id=entry.id, append=text))
    else:
        diary.set_passphrase(f"key {key}", f"key {key + 1}")
        key += 1
        text = f"key{key}"
    os.write(1, f"{text}\\n".encode())
"""


def kill_and_check(vault, home, seed, rounds):
    chance, key, promised = random.Random(seed), 0, []
    write(opened(vault, "key 0"), "MARK")
    for name in range(rounds):
        command = [sys.executable, "-c", WRITER, vault, key, name, chance.uniform(0, 0.08)]
        done = subprocess.run([*map(str, command)], capture_output=True, text=True)
        assert done.returncode == -signal.SIGKILL, done.stderr
        assert files_with("MARK", vault, home) == []
        promised += [line for line in done.stdout.split() if line.startswith("MARK")]
        key += done.stdout.count("key")
        recover(find_home(vault))
        try:
            diary = opened(vault, f"key {key}")
        except WrongPassphrase:  # the change was committed, but not yet acknowledged
            key += 1
            diary = opened(vault, f"key {key}")
        reply = diary.run(Call("list", limit=10**6))
        kept = " ".join(entry.text for entry in reply.entries)
        assert ([text for text in promised if text not in kept], reply.damaged) == ([], ())
        assert not [*vault.rglob(".echoink-write-*"), *vault.rglob("*recovered*")]
    return len(promised), key


@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_acknowledged_is_lost_and_nothing_is_left_readable(vault, home, seed):
    kill_and_check(vault, home, seed, rounds=6)
