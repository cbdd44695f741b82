"""Kills the real app at a seeded moment of a scene, and checks what the next start finds."""

import random
import sqlite3
import threading
import time
from contextlib import closing, suppress

import psutil

from echoink_tui.changes.journal import is_open
from echoink_tui.changes.scope import SCRATCH_PREFIX
from echoink_tui.store.home import find_home
from tests.sturdy.scenes import SCENES
from tests.support.cli import echoink_json
from tests.support.processes import is_alive, wait_until
from tests.tui.launch.pty_app import AppEnded, pty_app


def kill_once(kind, seed, vault, agent):
    """Returns whether the kill cut a write into the vault short."""
    chance, scene = random.Random(f"{kind} {seed}"), SCENES[kind](vault, agent)
    agent.ignore_the_end_of_input()
    with pty_app(vault, "--agent-command", agent.command) as app:
        started = _play_until_killed(scene, app, chance)
    for pid in {message["pid"] for message in agent.received}:
        with suppress(psutil.NoSuchProcess):
            started.append(psutil.Process(pid))
    wait_until(lambda: not any(map(is_alive, started)))

    home = find_home(vault)
    was_writing = is_open(home)
    if chance.random() < 0.5:
        echoink_json("status", "--vault", vault)
    else:
        with pty_app(vault, "--agent-command", agent.command) as app:
            app.see("F1 help")
            app.until(lambda: not is_open(home))
    assert [*vault.rglob(f"{SCRATCH_PREFIX}*")] == []
    _check_databases(home)
    scene.check()
    return was_writing


def _play_until_killed(scene, app, chance):
    """The last round is cut short, at a share of the time that the one before it took."""
    armed_at = []
    scene.enter(app)
    for number in range(chance.randint(1, 3)):
        scene.round(app, number, lambda: armed_at.append(time.monotonic()))
        scene.acknowledged += 1
    delay = (time.monotonic() - armed_at[-1]) * chance.uniform(0, 1.1)
    started = psutil.Process(app.process.pid).children(recursive=True)
    with suppress(AppEnded):
        scene.round(app, scene.acknowledged, threading.Timer(delay, app.process.kill).start)
        scene.acknowledged += 1
    assert app.exit_code() == -9
    return started


def _check_databases(home):
    files = (file for folder in (home.data, home.cache) for file in folder.rglob("*"))
    found = [file for file in files if file.is_file() and file.read_bytes()[:6] == b"SQLite"]
    assert found
    for file in found:
        with closing(sqlite3.connect(file)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], file
