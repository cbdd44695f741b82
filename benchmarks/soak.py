"""Eight tabs of the real app stream and work through their queues, and nothing may grow.

Each turn thinks, reads a note, rewrites another and streams 3 KB of Markdown in about five seconds.
The first half of the run fills the caches. The last quarter is compared with the one before it.
"""

import argparse
import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import monotonic as now
from typing import NamedTuple

import psutil

from tests.support.agent import ScriptedAgent
from tests.support.home import scratch_home
from tests.support.keyboard import ENTER, F8, ctrl, pasted
from tests.support.processes import is_alive, wait_until
from tests.support.vaults import generate_vault
from tests.tui.launch.pty_app import PtyApp, pty_app

TABS, QUEUED, ROWS_SHOWN = 8, 2, 10
ANSWER = (
    "## Findings\n\nThe **heron** waits in [[Marsh]] while `tide` turns. 苍鹭在水边等待。\n\n"
    "- one point\n- another, with a [link](Marsh.md)\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"
    "```python\nprint('wings')\n```\n\n"
)


class Sample(NamedTuple):
    seconds: float
    turns: int
    memory_mb: float
    processes: int
    threads: int
    descriptors: int


# The allocator holds freed memory for a while, and idle worker threads come and go.
ALLOWED_GROWTH = {"memory_mb": 8, "processes": 0, "threads": 4, "descriptors": 4}


class Feeder:
    """Goes round the tabs, and tops up the queue of each."""

    def __init__(self, app: PtyApp, agent: ScriptedAgent) -> None:
        self.app, self.agent = app, agent
        self.typed: Counter[int] = Counter()
        self.started: Counter[int] = Counter()
        self._read = 0

    def open_tabs(self) -> None:
        self.app.see("│")
        for tab in range(TABS):
            self.app.type(ctrl("t") if tab else "")
            self._top_up(tab)
            self.app.until(lambda tab=tab: self._count_started()[tab])

    def go_round(self) -> None:
        """Starts and ends on the last tab."""
        for permanent in ("Largest folders", "An agent keeps the wiki"):
            self.app.type(F8)
            self.app.see(permanent)
        for tab in range(TABS):
            self.app.type(F8)
            self.app.until(lambda tab=tab: f"tab{tab} job" in self._queue_or_transcript())
            self._top_up(tab)
            shown_until = now() + 0.8
            self.app.until(lambda shown_until=shown_until: now() > shown_until)

    def _queue_or_transcript(self) -> str:
        return self.app.text.partition("\n")[2]

    def _top_up(self, tab: int) -> None:
        while self.typed[tab] <= self._count_started()[tab] + QUEUED:
            self.typed[tab] += 1
            self.app.type(pasted(f"tab{tab} job {self.typed[tab]}") + ENTER)

    def _count_started(self) -> Counter[int]:
        with suppress(FileNotFoundError), (self.agent.folder / "received.jsonl").open("rb") as log:
            log.seek(self._read)
            lines = log.read().rpartition(b"\n")[0]
            self._read += len(lines)
            for tab, job in re.findall(rb'tab(\d) job (\d+)"', lines):
                self.started[int(tab)] = max(self.started[int(tab)], int(job))
        return self.started


def script(agent: ScriptedAgent, vault: Path) -> None:
    (vault / "Marsh.md").write_text("# Marsh\n\nReeds and still water.\n" * 20)
    for tab in range(TABS):
        agent.on(
            f"tab{tab} job",
            {"think": "Looking at the marsh. " * 10},
            {"read": "Marsh.md"},
            {"shell": f"date > log{tab}.md", "asks": False},
            {"say": ANSWER, "repeat": 15, "chunk": 60, "pause": 0.1},
            {"say": f"That was tab{tab} job."},
        )


def measure(process: psutil.Process, seconds: float, turns: int) -> Sample:
    memory = process.memory_info().rss / 1e6
    processes = 1 + len(process.children())
    return Sample(seconds, turns, memory, processes, process.num_threads(), process.num_fds())


def soak(folder: Path, seconds: float) -> list[Sample]:
    vault, agent = folder / "vault", ScriptedAgent(folder)
    generate_vault(vault, 200)
    script(agent, vault)
    with pty_app(vault, "--agent-command", agent.command) as app:
        feeder, process, samples = Feeder(app, agent), psutil.Process(app.process.pid), []
        feeder.open_tabs()
        began = now()
        while now() - began < seconds or len(samples) < 4:
            feeder.go_round()
            samples.append(measure(process, now() - began, feeder.started.total()))
        children = process.children(recursive=True)
    wait_until(lambda: not any(map(is_alive, children)))
    return samples


def growth(samples: list[Sample], figure: str) -> float:
    """Of its floor, since work in progress adds to every figure for a moment."""
    values, quarter = [getattr(sample, figure) for sample in samples], len(samples) // 4
    third, last = values[-2 * quarter : -quarter], values[-quarter:]
    return min(last) - min(third)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2, help="the full run takes 20")
    minutes = parser.parse_known_args()[0].minutes
    with scratch_home() as folder:
        samples = soak(folder, minutes * 60)
    print("| Minutes | Turns | Memory, MB | Processes | Threads | Descriptors |")
    print("|--:|--:|--:|--:|--:|--:|")
    for seconds, turns, memory, *counts in samples[:: -max(len(samples) // ROWS_SHOWN, 1)][::-1]:
        print(f"| {seconds / 60:.1f} | {turns} | {memory:.1f} |", *(f"{n} |" for n in counts))
    grown = {figure: growth(samples, figure) for figure in ALLOWED_GROWTH}
    print("| Growth in the last quarter | |", *(f"{amount:+.1f} |" for amount in grown.values()))
    if failed := [figure for figure, most in ALLOWED_GROWTH.items() if grown[figure] > most]:
        sys.exit(f"Still growing: {', '.join(failed)}")
