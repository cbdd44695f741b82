"""Every feature on the command line, over MCP and on the screen, at three sizes of vault.

The vaults are the example, the one that ECHOINK_BENCH_VAULT names, and ten times that. The
diary's own work does not depend on the vault, and is in `diary`.
"""

import shutil
import statistics

from benchmarks.interfaces import commands, screens, tools
from benchmarks.interfaces.furnishing import CONVERSATIONS, RECORDS, furnish, with_agent
from benchmarks.measuring import (
    ECHOINK,
    EXAMPLE,
    chosen_vault,
    row,
    seconds,
    ten_times,
    time_and_memory,
)
from benchmarks.ranking import against_reading
from tests.capture.site import running_site
from tests.support.home import scratch_home


def table(title, columns):
    """`columns` has the `Timings` of each vault, by its size."""
    print()
    row(f"{title}, median ms", *columns)
    row("---", *["---:"] * len(columns))
    for work in next(iter(columns.values())).taken:
        medians = [statistics.median(timings.taken[work]) for timings in columns.values()]
        row(work, *(f"{1000 * median:,.{int(median < 0.02)}f}" for median in medians))
        for (size, timings), median in zip(columns.items(), medians, strict=True):
            if yardstick := timings.yardsticks.get(work):
                against_reading(f"{title}: {work}, {size}", median, *yardstick)


def index_cold(folder, size):
    took, shown = time_and_memory(*ECHOINK, "status", "--vault", folder)
    print(f"Indexing {size} cold: {shown}.", flush=True)
    reading = seconds(lambda: [note.read_bytes() for note in folder.rglob("*.md")])
    against_reading(f"index {size} cold", took, reading, "the notes")


def main():
    with scratch_home() as work, running_site() as site:
        folders = [shutil.copytree(EXAMPLE, work / "example"), work / "ten"]
        if chosen_vault() != EXAMPLE:
            folders.insert(1, shutil.copytree(chosen_vault(), work / "chosen"))
        ten_times(folders[-2], folders[-1])
        print(f"Each vault has {CONVERSATIONS:,} conversations and {RECORDS:,} memory records.")
        tables = {"Command": {}, "MCP": {}, "Screen": {}}
        for folder in folders:
            size = f"{len([*folder.rglob('*.md')]):,} notes"
            index_cold(folder, size)
            furnish(folder)
            vault = with_agent(folder, site)
            tables["Command"][size] = commands.measure(vault)
            tables["MCP"][size] = tools.measure(vault)
            tables["Screen"][size] = screens.measure(folder)
        for title, columns in tables.items():
            table(title, columns)
