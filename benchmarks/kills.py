"""`kill -9` for the real app, at seeded random moments of chat, undo, digests, saves and the diary.

Most are aimed at a random step of a write, and the rest at any moment.

After each kill and the next start: every file is its old or its new version, no temporary file is
left, the databases are sound, nothing that the screen acknowledged is lost, and no agent runs.
"""

import argparse
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.sturdy.killing import kill_once
from tests.sturdy.scenes import SCENES
from tests.support.agent import ScriptedAgent
from tests.support.home import scratch_home


def attempt(kind: str, seed: int) -> str:
    with scratch_home() as folder:
        (folder / "vault").mkdir()
        try:
            return kill_once(kind, seed, folder / "vault", ScriptedAgent(folder)) or "between"
        except Exception:
            print(f"--only {kind} --seed {seed}\n{traceback.format_exc()}", file=sys.stderr)
            return "failed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20, help="the full run takes 200")
    parser.add_argument("--only", choices=SCENES, action="append")
    parser.add_argument("--seed", type=int, default=1, help="of the first kill")
    parser.add_argument("--jobs", type=int, default=2, help="apps at a time")
    options = parser.parse_args()
    chosen = options.only or [*SCENES]
    kinds = [chosen[number % len(chosen)] for number in range(options.kills)]
    with ProcessPoolExecutor(options.jobs) as pool:
        seeds = range(options.seed, options.seed + options.kills)
        results = Counter(zip(kinds, pool.map(attempt, kinds, seeds), strict=True))
    print("| Killed during | Kills | Inside a vault write | Inside a transaction | Failed |")
    print("|---|--:|--:|--:|--:|")
    for kind in chosen:
        counts = kinds.count(kind), *(results[kind, it] for it in ("vault", "database", "failed"))
        print(f"| {kind} |", *(f"{count} |" for count in counts))
    if any(outcome == "failed" for _kind, outcome in results):
        sys.exit("Some kills did damage.")
