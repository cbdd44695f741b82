"""Kills the real app at a seeded moment of a scene, and checks what the next start finds."""

import os
import random
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from unittest import mock

import psutil

from echoink_tui.changes.journal import is_open
from echoink_tui.changes.scope import SCRATCH_PREFIX
from echoink_tui.store.home import find_home
from tests.sturdy.scenes import SCENES
from tests.support.cli import echoink_json
from tests.support.processes import is_alive, wait_until
from tests.tui.launch.pty_app import AppEnded, pty_app


class Timer:
    """Aims at any moment."""

    def __init__(self, app):
        self._app = app

    def read(self):
        return time.monotonic()

    def set(self, length, chance):
        threading.Timer(length * chance.uniform(0, 1.1), self._app.process.kill).start()

    def finish(self):
        """Whether it cut a database transaction short, as far as is known."""
        return False


class Tripwire:
    """Aims at a step of a write into the `vault` or a `database`. See `tripwire/`."""

    def __init__(self, app, tally):
        self._app, self._tally, self._last = app, tally, 0

    def read(self):
        return self._tally.stat().st_size

    def set(self, length, chance):
        self._last = self.read() + chance.randint(1, max(length, 1))
        self._tally.with_suffix(".last").symlink_to(str(self._last))

    def finish(self):
        self._app.process.kill()  # this round may have had fewer steps
        return self._tally.stem == "database" and self.read() >= self._last


def kill_once(kind, seed, vault, agent, aim=None):
    """What the kill cut short: a write into the `vault`, one into a `database`, or neither."""
    chance, scene = random.Random(f"{kind} {seed}"), SCENES[kind](vault, agent)
    aim = aim or scene.AIMS[seed // len(SCENES) % len(scene.AIMS)]
    agent.ignore_the_end_of_input()
    wired = {"PYTHONPATH": str(Path(__file__).with_name("tripwire")), "TRIPWIRE": str(agent.folder)}
    with (
        mock.patch.dict(os.environ, wired),
        pty_app(vault, "--agent-command", agent.command) as app,
    ):
        trigger = (
            Timer(app) if aim == "any moment" else Tripwire(app, agent.folder / f"{aim}.steps")
        )
        started, in_transaction = _play_until_killed(scene, app, trigger, chance)
    for pid in {message["pid"] for message in agent.received}:
        with suppress(psutil.NoSuchProcess):
            started.append(psutil.Process(pid))
    home = find_home(vault)
    cut_short = "vault" if is_open(home) else "database" if in_transaction else None
    if chance.random() < 0.5:
        echoink_json("status", "--vault", vault)
    else:
        with pty_app(vault, "--agent-command", agent.command) as app:
            app.see("F1 help")
            app.until(lambda: not is_open(home))
    wait_until(lambda: not any(map(is_alive, started)))
    assert [*vault.rglob(f"{SCRATCH_PREFIX}*")] == []
    _check_databases(home)
    scene.check()
    return cut_short


def _play_until_killed(scene, app, trigger, chance):
    """The last round is cut short, at a share of the time or steps that the one before it took."""
    armed_at = []
    scene.enter(app)
    for number in range(chance.randint(1, 3)):
        scene.round(app, number, lambda: armed_at.append(trigger.read()))
        scene.acknowledged += 1
    length = trigger.read() - armed_at[-1]
    started = psutil.Process(app.process.pid).children(recursive=True)
    with suppress(AppEnded):
        scene.round(app, scene.acknowledged, lambda: trigger.set(length, chance))
        scene.acknowledged += 1
    in_transaction = trigger.finish()
    assert app.exit_code() == -9
    return started, in_transaction


def _check_databases(home):
    files = (file for folder in (home.data, home.cache) for file in folder.rglob("*"))
    found = [file for file in files if file.is_file() and file.read_bytes()[:6] == b"SQLite"]
    assert found
    for file in found:
        with closing(sqlite3.connect(file)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], file
