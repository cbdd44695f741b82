"""Installed outside the checkout, as a user would, with the newest dependencies that fit."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tui.launch import pty_app

ROOT = Path(__file__).parents[1]
OWN_ENVIRONMENT = dict(os.environ)

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900)]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_and_run_work(source, tmp_path, vault, monkeypatch):
    monkeypatch.chdir(tmp_path)
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
        (package,) = tmp_path.glob("*.whl")
    programs = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "pip", "install", "--quiet", package, env=OWN_ENVIRONMENT)

    (vault / "Herons.md").write_text("Herons wait for fish.\n")
    ask = (programs / "echoink", "run", "--vault", vault, "--agent", "builtin", "--json", "herons")
    assert "Herons wait for fish." in json.loads(run(*ask).splitlines()[-1])["answer"]

    monkeypatch.setattr(sys, "executable", str(programs / "python"))
    with pty_app.pty_app("--demo") as app:
        app.see("Welcome to EchoInk")
        app.type("What do my notes say about spaced repetition?\r")
        app.see("not a language model")
