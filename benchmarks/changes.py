"""What snapshots cost a turn, the first snapshot beside Git, and how soon a long review opens.

ECHOINK_BENCH_VAULT names a vault to copy and time; the default is a generated one of 6,500 notes.
ECHOINK_BENCH_NOTES is the size of the large generated vault: 65,000 by default, 0 for none.
"""

import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager, closing, contextmanager

import anyio
from textual import events

from benchmarks.measuring import chosen_vault, row, seconds, seed
from benchmarks.ranking import against_peer, against_reading
from echoink_tui.changes.history import History
from echoink_tui.changes.undo import revert, whole_turns
from echoink_tui.store.home import find_home
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.notes import Notes
from tests.changes.support import Turn
from tests.support.agent import ScriptedAgent
from tests.support.app import WIDE, running_app, see
from tests.support.home import scratch_home
from tests.support.turns import chatting, run_turn, until
from tests.support.vaults import generate_vault

TURNS = 15


@contextmanager
def empty_repository(vault):
    with tempfile.TemporaryDirectory() as repository:

        def git(*words):
            command = ["git", "--git-dir", repository, "--work-tree", ".", *words]
            subprocess.run(command, cwd=vault, check=True)

        git("init", "-q")
        yield git


def first_snapshot(vault, name, runs):
    ours, theirs = [], []
    for _run in range(runs):
        home = find_home(vault)
        for stale in home.data.glob("changes.sqlite*"):
            stale.unlink()
        with closing(History(home)) as history:
            ours.append(seconds(history.snapshots.take, ""))
        with empty_repository(vault) as git:
            theirs.append(seconds(git, "add", "-A"))
    our, their = statistics.median(ours), statistics.median(theirs)
    against_peer(f"first snapshot, {name}", our, their, "git add -A")
    row(
        f"first snapshot, {name}", f"{our:.2f} s", f"`git add -A` {their:.2f} s: {their / our:.1f}x"
    )


async def turns(workspace, conversation, agent, name):
    """Each edits a note, and through the shell rewrites another with its size and time kept."""
    hooks, costs = workspace.harness.turn_hooks, []
    snapshots = hooks[0]

    @asynccontextmanager
    async def timing(run):
        start = time.perf_counter()
        async with snapshots(run):
            before = time.perf_counter() - start
            yield
            start = time.perf_counter()
        costs.append(1000 * (before + time.perf_counter() - start))

    hooks[0], workspace.harness.full_confirmed = timing, True
    conversation.configure(permission="full")
    missed = 0
    for number in range(TURNS + 1):
        quietly = f"echo {number:03} > quiet.md; touch -t 202001010000 quiet.md"
        agent.on("go", {"write": "plain.md", "text": f"{name} {number}\n"}, {"shell": quietly})
        turn = await run_turn(conversation, "go")
        missed += len({"plain.md", "quiet.md"} - {file.path for file in turn.files})
    assert not missed
    against_reading(f"snapshots added to a turn, {name}", statistics.median(costs) / 1000)
    worst = f"first {costs[0]:.0f} ms, slowest of the rest {max(costs[1:]):.0f} ms"
    row(
        f"added to a turn, {name}",
        f"{statistics.median(costs):.0f} ms",
        f"{worst}; none missed",
    )


async def turns_in_app(vault, agent, name):
    async with running_app(vault, agent) as (app, _pilot):
        workspace = app.workspace
        notes, snapshots = workspace.part(Notes), workspace.part(VaultChanges).history.snapshots
        await until(lambda: not notes.is_indexing, 600)
        await anyio.to_thread.run_sync(snapshots.take, "")
        await turns(workspace, app.chats.current.conversation, agent, f"{name}, in the app")


async def turns_without_watcher(vault, agent, name):
    async with chatting(vault, agent) as (workspace, conversation):
        await turns(workspace, conversation, agent, f"{name}, as in `echoink run`")


def large_undo(vault, name):
    folder = max((path for path in vault.iterdir() if path.is_dir()), key=_size)
    with closing(History(find_home(vault))) as history:
        turn = Turn(history)
        with turn.tool(command="rm"):
            shutil.rmtree(folder)
        record = turn.finish()
        os.sync()
        took = seconds(revert, history, whole_turns([record]))
    theirs = _restore_with_git(vault, folder)
    against_peer(f"undo of `rm -r`, {name}", took, theirs, "git restore, and sync")
    row(
        f"undo of `rm -r`, {name}",
        f"{took:.2f} s",
        f"{len(record.files):,} files; `git restore` and `sync` take {theirs:.2f} s",
    )


def _restore_with_git(vault, folder):
    with empty_repository(vault) as git:
        git("add", folder)
        shutil.rmtree(folder)
        os.sync()
        return seconds(git, "restore", folder) + seconds(os.sync)


def _size(folder):
    return sum(1 for _path in folder.rglob("*"))


async def long_review(vault, agent, megabytes):
    chance = random.Random(seed())
    words = ["tea", "kettle", "morning", "leaves", "water", "茶叶", "quiet", "cup", "the", "of"]
    lines = [" ".join(chance.choices(words, k=35)) + "\n" for _ in range(5000 * megabytes)]
    vault.mkdir()
    (vault / "long.md").write_bytes("".join(lines).encode())
    lines[::5] = [line.replace(" ", " changed ", 1) for line in lines[::5]]
    (vault.parent / "changed.md").write_bytes("".join(lines).encode())
    agent.on("go", {"shell": "cp ../changed.md long.md"})
    async with running_app(vault, agent, size=WIDE) as (app, _pilot):
        app.workspace.harness.full_confirmed = True
        app.chats.current.conversation.configure(permission="full")
        await run_turn(app.chats.current.conversation, "go")
        await anyio.to_thread.run_sync(app.workspace.part(Notes).vault.catch_up)
        waits = []
        for key, shown in (("ctrl+r", f"1/{1000 * megabytes} line"), ("r", "↶ reverted")):
            start = time.perf_counter()
            app.post_message(events.Key(key, None))
            await see(app, shown)
            waits.append(time.perf_counter() - start)
    work = f"open a review of {megabytes} MB with {1000 * megabytes:,} changes"
    against_reading(work, waits[0], seconds((vault / "long.md").read_bytes), "the note")
    row(work, f"{waits[0]:.2f} s", f"reverting one of them {waits[1]:.2f} s")


def main():
    print("| Work | EchoInk | Notes |\n|---|---:|---|")
    with scratch_home() as folder:
        (folder / "agent").mkdir()
        agent = ScriptedAgent(folder / "agent")
        for megabytes in (1, 10):
            anyio.run(long_review, folder / f"long-{megabytes}", agent, megabytes)

        vault, name = folder / "vault", "6,500 generated notes"
        if given := chosen_vault(default=None):
            shutil.copytree(given, vault, ignore=shutil.ignore_patterns(".git"))
            name = f"`{given.name}`"
        else:
            generate_vault(vault, seed=seed())
        first_snapshot(vault, name, runs=3)
        anyio.run(turns_in_app, vault, agent, name)
        anyio.run(turns_without_watcher, vault, agent, name)
        large_undo(vault, name)

        if notes := int(os.environ.get("ECHOINK_BENCH_NOTES", "65000")):
            generate_vault(folder / "large", notes, seed())
            first_snapshot(folder / "large", f"{notes:,} notes", runs=1)
            anyio.run(turns_in_app, folder / "large", agent, f"{notes:,} notes")
