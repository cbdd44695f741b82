"""A run that is killed at any step of its commit leaves the vault whole: all of it, or none."""

import random
import subprocess
import sys

import pytest

from tests.knowledge.support import BREAD, DIGEST, KETTLES, STARTER, make_wiki, page, tree, write
from tests.support.cli import echoink, echoink_json

# Counts the calls that change the disk from the start of the commit, and dies at one of them.
DYING = """
import os, signal, sys
from echoink_tui.changes.history import History
from echoink_tui.cli.main import main

left, apply = [-1], History.apply
step = int(sys.argv.pop(1))

def armed(*args, **options):
    left[0] = step if left[0] < 0 else left[0]
    return apply(*args, **options)

def count(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if left[0] >= 0 and (writes or event in ("os.rename", "os.remove", "os.mkdir", "os.link")):
        left[0] -= 1
        if left[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)

History.apply = armed
sys.addaudithook(count)
main()
"""
STEPS = 44
WRITTEN = {"wiki/Kettles.md", "wiki/kitchen/Bread.md", "wiki/index.md"}


@pytest.mark.parametrize("step", sorted(random.Random(5).sample(range(STEPS), 6)))
def test_a_kill_during_the_commit_leaves_all_or_nothing(vault, agent, step):
    before = tree(make_wiki(vault, {"raw/bread.md": BREAD}))
    bread = write("wiki/kitchen/Bread.md", page(STARTER, "raw/bread"))
    agent.on(DIGEST, write("wiki/Kettles.md", KETTLES + page()), bread)
    maintain = ["run", "/maintain", "--vault", str(vault), "--agent-command", agent.command]
    killed = subprocess.run(
        [sys.executable, "-c", DYING, str(step), *maintain], capture_output=True
    )
    assert killed.returncode == -9, killed.stderr

    pending = echoink_json("status", "--vault", vault)["raw_pending"]
    changed = {path for path, data in tree(vault).items() if before.get(path) != data}
    if pending:
        assert (pending, tree(vault)) == (["raw/bread.md", "raw/tea.md"], before)
        assert echoink(*maintain).returncode == 0
    else:
        assert (len(changed), changed > WRITTEN) == (len(WRITTEN) + 3, True)
    echoink_json("undo", "--vault", vault)
    assert tree(vault) == before
