"""Ends all that an agent started. As a program, it runs when EchoInk has died without doing so."""

import sys
import time
from contextlib import suppress

from echoink_tui.system import kill_group

GRACE_SECONDS = 2.5
"""Agents exit by themselves within this time of their stdin closing."""


def reap(leader: int, mark: str) -> None:
    """Commands often leave the agent's process group, but they inherit its marked environment."""
    import psutil

    marked = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if mark in process.environ():
                marked += [process, *process.children(recursive=True)]
    kill_group(leader)
    for process in marked:
        with suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    from echoink_tui.store.scratch import remove_abandoned_scratch

    time.sleep(1)  # for the agent to save its session
    reap(int(sys.argv[1]), sys.argv[2])
    remove_abandoned_scratch()
