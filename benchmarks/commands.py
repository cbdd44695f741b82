"""Each subcommand as a whole process, on a small vault, the chosen one, and ten times that.

No peer has most of them, so the yardsticks are an empty Python and reading every note once.
"""

import shutil
import statistics
import sys

from benchmarks.measuring import (
    ECHOINK,
    EXAMPLE,
    chosen_vault,
    process_seconds,
    row,
    ten_times,
)
from tests.support.home import scratch_home

RUNS = 3
READ_ALL = "import sys, pathlib; [p.read_bytes() for p in pathlib.Path(sys.argv[1]).rglob('*.md')]"
BUILTIN = ("run", "--agent", "builtin", "--permission", "edit")
COMMANDS = {
    "search": ("search", "daily notes"),
    "status": ("status",),
    "check": ("check",),
    "run QUESTION": (*BUILTIN, "How do I link notes?"),
    "run EDIT": (*BUILTIN, "Add one more line to [[Benchmark]]"),
    "changes": ("changes",),
    "undo": ("undo",),
    "history": ("history", "link"),
    "memory search": ("memory", "search", "units"),
    "due": ("due",),
}


def median(*command):
    return f"{1000 * statistics.median(process_seconds(*command) for _run in range(RUNS)):,.0f}"


def main():
    with scratch_home() as work:
        small = shutil.copytree(EXAMPLE, work / "small")
        chosen = shutil.copytree(chosen_vault(), work / "chosen")
        ten_times(chosen, work / "large")
        vaults = (small, chosen, work / "large")
        row("Whole process, ms", *(f"{len([*v.rglob('*.md')]):,} notes" for v in vaults))
        row("---", *["---:"] * len(vaults))
        for vault in vaults:
            (vault / "Benchmark.md").write_text("A note.\n")
            for first in (("status",), (*BUILTIN, "hello"), ("memory", "add", "Metric units")):
                process_seconds(*ECHOINK, *first, "--vault", vault)
        row("an empty Python", *(median(sys.executable, "-c", "") for _vault in vaults))
        row("reading every note", *(median(sys.executable, "-c", READ_ALL, v) for v in vaults))
        for name, words in COMMANDS.items():
            row(f"`{name}`", *(median(*ECHOINK, *words, "--vault", vault) for vault in vaults))
