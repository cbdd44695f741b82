"""What each client is put through. A scenario fills a row with its figures as it gets them."""

import math
import statistics
import tempfile
from collections.abc import Callable
from time import monotonic as now

from benchmarks.ttybench.client import LOST, Client, Job, Row, Value, launch
from benchmarks.ttybench.load_agent import marker


def answer(client: Client, size: int, rate: int, tools: int) -> tuple[Value, float]:
    """Run one turn; return the seconds until its end marker and the CPU until rest."""
    cpu = client.cpu()
    pressed = client.send(size, rate, tools, 1)
    shown = client.ending(1)
    client.settle(most=2)
    return LOST if shown is None else shown - pressed, client.cpu() - cpu


def run_start(job: Job, row: Row) -> None:
    with tempfile.TemporaryDirectory(prefix="ttybench-") as root:
        with launch(job, warm=False, root=root) as client:
            row["launch_s"] = client.first_echo()
            client.warm_up()
            row["rss_mb"] = client.usage()[1]
        with launch(job, warm=False, root=root) as client:
            row["relaunch_s"] = client.first_echo()
            # An echo can come before a client is ready, so also time a message sent right then.
            client.send(300, 0, 0, 1, pause=True)  # The same pause for every client.
            shown = client.ending(1)
            row["answer_s"] = LOST if shown is None else shown - client.launched_at


def run_idle(job: Job, row: Row) -> None:
    with launch(job) as client:
        began, cpu = now(), client.cpu()
        client.pause(job.size(3, 5))
        row["cpu_percent"] = 100 * (client.cpu() - cpu) / (now() - began)
        row["echo_p95_ms"] = client.echo_p95(job.size(40, 60))


def run_flood(job: Job, row: Row) -> None:
    with launch(job) as client:
        row["wall_s"], row["cpu_s"] = answer(client, 100_000, 0, 0)


def run_paced(job: Job, row: Row) -> None:
    for rate in (50, 200):
        with launch(job) as client:
            row[f"cpu_{rate}_s"] = answer(client, 20 * rate * job.size(3, 10), rate, 0)[1]


def run_typing(job: Job, row: Row) -> None:
    with launch(job) as client:
        client.send(60_000, 200, 0, 1)  # 15 seconds, which outlasts the typing.
        client.pause(job.size(1, 4))
        row["echo_p95_ms"] = client.echo_p95(job.size(40, 60))


def run_tools(job: Job, row: Row) -> None:
    if not job.has_own_agent:
        with launch(job) as client:
            row["wall_s"], row["cpu_s"] = answer(client, 2000, 0, 500)


def run_long(job: Job, row: Row) -> None:
    with launch(job) as client:
        cpu, lost = client.cpu(), 0
        for number in range(1, job.size(5, 100) + 1):
            client.send(3000, 0, 2, number)
            lost += client.ending(number) is None
            row["turns_done"], row["endings_lost"] = number, lost
            client.pause(0.05)  # The reply that ends the turn comes after the marker.
        client.settle()
        total, row["rss_mb"] = client.usage()
        row["cpu_s"] = total - cpu
        row["resize_ms"] = middle([client.resize_ms(columns) for columns in (100, 130, 110)])


def run_reopen(job: Job, row: Row) -> None:
    """From launch until the end of the last answer shows, with 1 turn and with 1,000."""
    if not job.is_ours:
        return
    with tempfile.TemporaryDirectory(prefix="ttybench-") as root:
        for key, numbers in (
            ("short_s", range(1, 2)),
            ("long_s", range(2, job.size(50, 1000) + 1)),
        ):
            with launch(job, warm=False, root=root) as client:
                client.first_echo()
                for number in numbers:
                    client.send(3000 if number > 1 else 0, 0, 2, number)
                    client.ending(number)
                client.pause(1.5)  # It is killed, and promises all but its last second.
            times: list[Value] = []
            for _ in range(3):
                with launch(job, warm=False, root=root) as client:
                    client.see(marker(numbers[-1]))
                    times.append(client.terminal.changed_at - client.launched_at)
            row[key] = middle(times)


SCENARIOS: dict[str, Callable[[Job, Row], None]] = {
    "start": run_start,
    "idle": run_idle,
    "flood": run_flood,
    "paced": run_paced,
    "typing": run_typing,
    "tools": run_tools,
    "long": run_long,
    "reopen": run_reopen,
}


def middle(values: list[Value]) -> Value:
    """The median, with words such as ">limit" ranked worse than any number."""
    ranked = sorted(values, key=lambda value: math.inf if isinstance(value, str) else value)
    upper = ranked[len(ranked) // 2]
    if isinstance(upper, str):
        return upper
    return round(statistics.mean([float(ranked[(len(ranked) - 1) // 2]), upper]), 3)
