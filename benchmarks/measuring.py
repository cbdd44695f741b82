"""What the benchmarks share: the vault to measure, timing and table rows."""

import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

ECHOINK = [sys.executable, "-m", "echoink_tui"]
EXAMPLE = Path(__file__).resolve().parents[1] / "examples/vault"
LINKED_NAME = re.compile(r"\[\[(?!#)(?:[^\]|#]*/)?")


def chosen_vault(default=EXAMPLE):
    named = os.environ.get("ECHOINK_BENCH_VAULT")
    return Path(named).resolve() if named else default


def ten_times(hub, folder):
    """Ten copies, each with note names of its own, so that links stay inside a copy."""
    notes = [
        (file.relative_to(hub), file.read_text(errors="replace")) for file in hub.rglob("*.md")
    ]
    for copy in "abcdefghij":
        for path, text in notes:
            file = folder / copy / path.with_name(copy + path.name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(LINKED_NAME.sub(rf"\g<0>{copy}", text))
    return len(notes) * 10


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def milliseconds(work, *arguments, **options):
    return 1000 * seconds(work, *arguments, **options)


def process_seconds(*command, **options):
    return seconds(subprocess.run, command, check=True, capture_output=True, **options)


def p95(times):
    """Of times in milliseconds."""
    return f"{statistics.quantiles(times, n=20, method='inclusive')[-1]:.1f} ms"


def p95_of(work, inputs):
    return p95([milliseconds(work, value) for value in inputs])


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
