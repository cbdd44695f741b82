"""Recall from 10,000 and 100,000 records, in a turn and over MCP."""

import random

from benchmarks.measuring import McpClient, percentile_95, row, seconds, seed
from benchmarks.ranking import against_reading
from echoink_tui.memory.briefing import briefing
from echoink_tui.memory.files import changing
from echoink_tui.memory.records import KINDS, Proposal
from echoink_tui.memory.settings import INDEX
from echoink_tui.memory.store import MemoryStore, new_record
from echoink_tui.store.home import find_home
from tests.support.home import scratch_home


def sentences(count, purpose):
    """Words as frequent as in real text, by Zipf's law; every fifth sentence is Chinese."""
    making, chance = random.Random(seed()), random.Random(f"{seed()} {purpose}")
    words = [
        "".join(making.choices("abcdeghilmnoprstu", k=making.randint(3, 9))) for _ in range(9000)
    ]
    characters = [chr(0x4E00 + number) for number in range(len(words))]
    total, weights = 0, []
    for rank in range(len(words)):
        weights.append(total := total + 1 / (rank + 1))
    for number in range(count):
        pool, joint = (words, " ") if number % 5 else (characters, "")
        yield joint.join(chance.choices(pool, cum_weights=weights, k=chance.randint(6, 30)))


def remember_many(home, count):
    kinds = [*KINDS]
    with changing(home) as index:
        for number, text in enumerate(sentences(count, "records")):
            record = new_record(Proposal(kinds[number % len(kinds)], text, "benchmark"))
            index.memories.append(record | {"createdAt": number, "updatedAt": number})
        index.note("imported")


def brief(store, question):
    assert store.recalling(lambda memories: briefing(memories, question))


def measure(folder, count):
    folder.mkdir()
    remember_many(home := find_home(folder), count)
    store, questions = MemoryStore(home), [*sentences(200, "questions")]
    first = questions[0]
    figures = {
        "the first recall on a device": seconds(brief, store, first),
        "the first after a start": seconds(brief, MemoryStore(home), first),
        "recall for a turn, p95": percentile_95([seconds(brief, store, q) for q in questions]),
        "remember one more": seconds(store.remember, "The cat is Miso"),
        "the first recall after that": seconds(brief, store, first),
    }
    index = folder / INDEX
    index.write_bytes(index.read_bytes().replace(b"Miso", b"Tofu"))
    figures["the first after a sync changed a record"] = seconds(brief, store, first)
    client = McpClient("mcp", "--vault", folder)
    with client.process:
        client.tool_names()
        times = [seconds(client.call, "recall", query=question) for question in questions]
    figures |= {"the first over MCP": times[0], "over MCP, p95": percentile_95(times[1:])}
    reading = seconds(index.read_bytes)
    for work, took in figures.items():
        against_reading(f"memory of {count:,} records: {work}", took, reading, "its index")
    return figures


def main():
    with scratch_home() as work:
        small, large = (measure(work / str(count), count) for count in (10_000, 100_000))
    row("Work, ms", "10,000 records", "100,000")
    row("---", "---:", "---:")
    for work in small:
        row(work, *(f"{1000 * figures[work]:,.1f}" for figures in (small, large)))
