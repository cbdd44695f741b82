"""The chat screen in a 120 x 40 pty, beside Toad and the Codex and OpenCode terminal apps.

A peer is measured when its option or environment variable names its program. Toad comes from
`benchmarks/ttybench/install-toad DIR`; for Codex, name the native program, not its Node launcher.
Every client gets a fresh home, a mock agent or model, and a network with only loopback. Linux only.
"""

import argparse
import json
import os
import socket
import sys
from collections import defaultdict
from pathlib import Path
from time import monotonic as now

from benchmarks.ttybench.client import (
    FAILED,
    HERE,
    OVER,
    ClientError,
    Job,
    OverLimitError,
    Row,
    Value,
)
from benchmarks.ttybench.isolation import adopt_orphans, isolate
from benchmarks.ttybench.scenarios import SCENARIOS, middle

OURS = "EchoInk"
PEERS = ("Toad", "Codex", "OpenCode")
FIGURES = {
    "start.launch_s": "First launch to first echoed key, s",
    "start.relaunch_s": "Later launch to first echoed key, s",
    "start.answer_s": "Launch to the answer of a message sent at once, s",
    "start.rss_mb": "Memory after a short turn, MB",
    "idle.echo_p95_ms": "Key echo p95 when idle, ms",
    "idle.cpu_percent": "CPU when idle, %",
    "flood.wall_s": "100 KB answer, flat out, until its end shows, s",
    "flood.cpu_s": "100 KB answer: CPU, s",
    "paced.cpu_50_s": "CPU while streaming 50 chunks a second, s",
    "paced.cpu_200_s": "CPU while streaming 200 chunks a second, s",
    "typing.echo_p95_ms": "Key echo p95 during a stream, ms",
    "tools.wall_s": "A turn with 500 tool calls, s",
    "long.turns_done": "Many turns: turns done",
    "long.endings_lost": "Many turns: endings lost",
    "long.cpu_s": "Many turns: CPU, s",
    "long.rss_mb": "Many turns: memory, MB",
    "long.resize_ms": "Many turns: resize, ms",
    "reopen.short_s": "Reopening a conversation of one empty turn, s",
    "reopen.long_s": "Reopening a long conversation, s",
}
_COUNTS = ("long.turns_done", "long.endings_lost")
# In these scenarios a client launches several times, or runs many turns.
_LIMIT_FACTORS = {"paced": 1.5, "long": 2.5, "reopen": 6}
Samples = dict[str, dict[str, list[Value]]]
"""By client, then by figure."""


def commands(options: argparse.Namespace) -> dict[str, list[str]]:
    echoink = str(Path(sys.executable).with_name("echoink"))
    found = {OURS: [echoink, "{dir}", "--agent-command", "{agent}"]}
    for peer in PEERS:
        if program := getattr(options, peer.lower()):
            program = os.path.abspath(program)
            native = [str(HERE / "run-native"), peer.lower(), program, "{model}"]
            found[peer] = [program, "acp", "{agent}", "{dir}"] if peer == "Toad" else native
    return found


def attempt(scenario: str, job: Job) -> Row:
    row: Row = {}
    missing = "n/a"
    try:
        SCENARIOS[scenario](job, row)
    except OverLimitError:
        missing = OVER
    except ClientError as error:
        missing = FAILED
        print(error, file=sys.stderr)
    keys = [key for key in FIGURES if key.startswith(f"{scenario}.")]
    return {key: row.get(key.partition(".")[2], missing) for key in keys}


def measure(options: argparse.Namespace) -> Samples:
    clients = commands(options)
    samples: Samples = {name: defaultdict(list) for name in clients}
    print(f"| Work | {' | '.join(samples)} | Best peer / {OURS} |")
    print("|---|" + "--:|" * (len(samples) + 1), flush=True)
    with socket.socket() as refusing:  # Bound but never listening, so it refuses.
        refusing.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        # Not counted: it leaves the bytecode that an installer would have written.
        attempt("start", Job(clients[OURS], options, proxy, now() + options.limit))
        for scenario in options.only:
            limit = options.limit * _LIMIT_FACTORS.get(scenario, 1)
            for name, command in list(clients.items()) * options.rounds:
                began = now()
                for key, value in attempt(
                    scenario, Job(command, options, proxy, began + limit)
                ).items():
                    samples[name][key].append(value)
            print_rows(samples, scenario)
    return samples


def print_rows(samples: Samples, scenario: str) -> None:
    """As soon as they are known, so that a run which is cut short still gives its figures."""
    for key in (key for key in samples[OURS] if key.startswith(f"{scenario}.")):
        ours, *peers = values = [middle(figures[key]) for figures in samples.values()]
        best = min((value for value in peers if not isinstance(value, str)), default=None)
        is_comparable = best is not None and ours and not isinstance(ours, str)
        ratio = f"{best / ours:.1f}x" if is_comparable and key not in _COUNTS else ""
        cells = [
            v if isinstance(v, str) else f"{v:.0f}" if v >= 100 else f"{v:.3g}" for v in values
        ]
        print(f"| {FIGURES[key]} | {' | '.join(cells)} | {ratio} |", flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks terminal", description=__doc__)
    add = parser.add_argument
    for peer in PEERS:
        variable = f"BENCH_{peer.upper()}"
        add(f"--{peer.lower()}", default=os.environ.get(variable), help=f"or ${variable}")
    add("--only", default=",".join(SCENARIOS), help="some of: %(default)s")
    add("--quick", action="store_true", help="streams of 3 s, not 10; a twentieth of the turns")
    add("--rounds", type=int, default=1, help="repeat, taking turns, and report the median")
    add("--limit", type=float, default=30, help="seconds for a client in a short scenario")
    add("--seed", type=int, default=1, help="changes the text of the answers")
    add("--json", type=Path, metavar="FILE", help="also write every sample to this file")
    add("--screens", action="store_true", help="print the last screen of each run")
    options = parser.parse_args()
    options.only = options.only.split(",")
    if unknown := set(options.only) - set(SCENARIOS):
        parser.error(f"unknown scenario: {', '.join(sorted(unknown))}")
    if options.rounds < 1 or options.limit <= 0:
        parser.error("--rounds and --limit must be above zero")
    return options


def main() -> None:
    options = parse_options()
    try:
        isolate()
    except OSError as error:
        sys.exit(f"Cannot make a private network for the clients: {error}")
    adopt_orphans()
    samples = measure(options)
    seconds, turns, reopened = (3, 5, 50) if options.quick else (10, 100, 1000)
    print(
        f"\nStreams last {seconds} s. Many turns are {turns} of 3 KB; "
        f"a long conversation has {reopened}."
    )
    if options.json:
        options.json.write_text(json.dumps(samples, indent=2) + "\n")
    if any(FAILED in values for figures in samples.values() for values in figures.values()):
        sys.exit("A client failed.")
