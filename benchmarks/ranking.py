"""Collects figures from every benchmark's process, to rank them by distance at the end.

Work that a peer also does is compared with the best peer. Other work is compared with reading its
bytes, but with no less than one frame, since nobody waits for less.
"""

import json
import os

from benchmarks.measuring import row

FILE_VARIABLE = "ECHOINK_BENCH_FIGURES"
FRAME_SECONDS = 1 / 60
_SHOWN = 40


def against_peer(work, ours, theirs, peer):
    """Times are in seconds."""
    _keep([work, ours, theirs, peer, True])


def against_reading(work, ours, reading=0.0, what=""):
    floor = (reading, f"reading {what}") if reading > FRAME_SECONDS else (FRAME_SECONDS, "a frame")
    _keep([work, ours, *floor, False])


def _keep(figure):
    if path := os.environ.get(FILE_VARIABLE):
        with open(path, "a", encoding="utf-8") as file:
            print(json.dumps(figure), file=file)


def print_ranking(file):
    figures = sorted(map(json.loads, file), key=lambda figure: -figure[1] / figure[2])
    for title, has_peer in (("the best peer", True), ("reading the bytes", False)):
        if chosen := [figure for figure in figures if figure[4] == has_peer]:
            shown = f"{min(_SHOWN, len(chosen))} of {len(chosen)}"
            print(f"\n## Furthest from {title}: {shown}\n")
            row("Work", "EchoInk, ms", "Yardstick", "ms", "EchoInk / yardstick")
            row("---", "---:", "---", "---:", "---:")
            for work, ours, theirs, name, _has_peer in chosen[:_SHOWN]:
                row(
                    work,
                    f"{1000 * ours:,.1f}",
                    name,
                    f"{1000 * theirs:,.1f}",
                    f"{ours / theirs:.2f}",
                )
