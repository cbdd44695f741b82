"""Recall from 10,000 and 100,000 records, and the tools of `echoink mcp` as a client sees them.

ECHOINK_BENCH_VAULT names the vault to search, which is only read; by default, the example vault.
"""

import json
import random
import subprocess

from benchmarks.measuring import ECHOINK, chosen_vault, milliseconds, p95_of, row
from benchmarks.vault import QUERIES
from echoink_tui.memory.briefing import briefing
from echoink_tui.memory.files import changing
from echoink_tui.memory.records import KINDS, Proposal
from echoink_tui.memory.store import MemoryStore, new_record
from echoink_tui.store.home import find_home
from tests.support.home import scratch_home


def once(call, *args):
    return f"{milliseconds(call, *args):,.0f} ms"


def sentences(count, seed):
    """Words as frequent as in real text, by Zipf's law; every fifth sentence is Chinese."""
    making, chance = random.Random(0), random.Random(seed)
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


def filled(folder, count):
    folder.mkdir()
    home, kinds = find_home(folder), [*KINDS]
    with changing(home) as index:
        for number, text in enumerate(sentences(count, 1)):
            record = new_record(Proposal(kinds[number % len(kinds)], text, "benchmark"))
            index.memories.append(record | {"createdAt": number, "updatedAt": number})
        index.note("imported")
    return MemoryStore(home)


class Client:
    def __init__(self, vault):
        command = [*ECHOINK, "mcp", "--vault", vault]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def request(self, method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.process.stdin.write(f"{json.dumps(message)}\n".encode())
        self.process.stdin.flush()
        result = json.loads(self.process.stdout.readline())["result"]
        assert not result.get("isError"), result

    def tool(self, name):
        return lambda query: self.request(
            "tools/call", {"name": name, "arguments": {"query": query}}
        )


def recall(work, count):
    store, label = filled(work / str(count), count), f"{count:,} records"
    questions = [*sentences(200, 2)]

    def brief(question):
        assert store.recalling(lambda memories: briefing(memories, question))

    row(f"First recall after a start, {label}", once(brief, questions[0]))
    row(f"Recall for a turn, {label}, p95", p95_of(brief, questions))
    row(f"Remember one more, {label}", once(store.remember, "The cat is Miso"))
    row(f"First recall after that, {label}", once(brief, questions[0]))
    return store.home.root, questions


def main():
    vault = chosen_vault()
    with scratch_home() as work:
        row("Work", "Time")
        row("---", "---:")
        remembering, questions = recall(work, 10_000)
        recall(work, 100_000)
        for folder, tool, queries, label in [
            (remembering, "recall", questions, "10,000 records"),
            (vault, "search_notes", QUERIES * 15, f"`{vault.name}`"),
        ]:
            subprocess.run([*ECHOINK, "status", "--vault", folder], check=True, capture_output=True)
            client = Client(folder)
            with client.process:
                row(
                    f"`echoink mcp` from start to tool list, {label}",
                    once(client.request, "tools/list", {}),
                )
                row(f"First `{tool}` over MCP, {label}", once(client.tool(tool), queries[0]))
                row(f"`{tool}` over MCP, {label}, p95", p95_of(client.tool(tool), queries))
