"""What the benchmarks share: the vault to measure, timing and table rows."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil

from echoink_tui.cli.main import main as command_line

ECHOINK = [sys.executable, "-m", "echoink_tui"]
EXAMPLE = Path(__file__).resolve().parents[1] / "examples/vault"
QUERIES = [
    "kanban board",
    "daily notes template",
    "dataview",
    "sync with git",
    "how do I publish my vault as a website",
    "dark theme with high contrast",
    "spaced repetition flashcards",
    "export to pdf",
    "zettelkasten for beginners",
    "calendar",
    '"graph view" colours',
    "plugin tag:seedling",
]
LINKED_NAME = re.compile(r"\[\[(?!#)(?:[^\]|#]*/)?")


def chosen_vault(default=EXAMPLE):
    named = os.environ.get("ECHOINK_BENCH_VAULT")
    return Path(named).resolve() if named else default


def seed():
    """Of all generated input: `--seed N`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_known_args()[0].seed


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


def time_and_memory(*command):
    """The memory is the peak sum over the process and its children, sampled."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    assert process.returncode == 0, command
    took = time.perf_counter() - start
    return took, f"{took:.1f} s, {peak / 2**20:.0f} MB"


def percentile_95(times):
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def p95(times):
    """Of times in milliseconds."""
    return f"{percentile_95(times):.1f} ms"


def p95_of(work, inputs):
    return p95([milliseconds(work, value) for value in inputs])


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def subcommands():
    """The names of all, such as `search` and `memory add`."""
    context = click.Context(command_line)
    for name in command_line.list_commands(context):
        inner = getattr(command_line.get_command(context, name), "commands", [""])
        yield from (f"{name} {word}".strip() for word in inner)


def require_all(offered, timed):
    """So that a new subcommand or tool cannot go unmeasured."""
    if missing := set(offered) - set(timed):
        sys.exit(f"No benchmark times {', '.join(sorted(missing))}.")


class McpClient:
    """Use its `process` as a context, which ends the server."""

    def __init__(self, *arguments):
        command = [*ECHOINK, *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def tool_names(self):
        return [tool["name"] for tool in self._request("tools/list", {})["tools"]]

    def call(self, tool, /, **arguments):
        return self._request("tools/call", {"name": tool, "arguments": arguments})

    def _request(self, method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.process.stdin.write(f"{json.dumps(message)}\n".encode())
        self.process.stdin.flush()
        result = json.loads(self.process.stdout.readline())["result"]
        assert not result.get("isError"), result
        return result
