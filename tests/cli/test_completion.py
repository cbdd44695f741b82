import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("echoink hi", ["history"]),
        ("echoink --de", ["--demo"]),
        ("echoink run --permission e", ["edit"]),
        ("echoink run --agent c", ["codex", "claude", "copilot"]),
        ("echoink diary li", ["list"]),
    ],
)
def test_bash_completes(typed, offered):
    script = f"""
        eval "$(echoink completion bash)"
        COMP_WORDS=({typed}); COMP_CWORD={typed.count(" ")}
        _echoink_completion echoink; echo "${{COMPREPLY[@]}}"
    """
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True
    )
    assert done.stdout.decode().split() == offered
