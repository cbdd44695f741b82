"""Runs the real command in a child process."""

import ctypes
import json
import os
import subprocess
import sys

ECHOINK = [sys.executable, "-m", "echoink_tui"]


def echoink(*args, stdin="", **options):
    command = [*ECHOINK, *map(str, args)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **options)


def echoink_json(*args, **options):
    """The last JSON line of a command that must succeed."""
    done = echoink(*args, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def obey_permissions():
    """Root ignores them, unless it gives up the capability to (PR_CAPBSET_DROP, DAC_OVERRIDE)."""
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)
