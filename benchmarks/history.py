"""History with 10,000 conversations of five turns: the store alone, and from key to screen."""

import argparse
import random
import statistics
import time
from dataclasses import replace
from itertools import accumulate, pairwise

import anyio

from benchmarks.measuring import milliseconds, seed
from benchmarks.ranking import against_reading
from echoink_tui.protocol.events import TextArrived, TurnEnded, TurnStarted
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.turn import replay
from echoink_tui.store.conversations import FILE_NAME, ConversationRecord, ConversationStore
from echoink_tui.store.home import find_home
from tests.support.app import running_app
from tests.support.home import scratch_home
from tests.support.keyboard import ctrl, pasted, type_in

TURNS, RUNS = 5, 7
RANDOM = random.Random(seed())
WORDS = ["the", *("".join(RANDOM.choices("abcdefghiklmnoprstu", k=6)) for _ in range(30_000))]
CHARACTERS = ["的", *map(chr, range(0x4E00, 0x4E00 + 3_000))]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {
    "nothing typed": "",
    "one letter": "a",
    "three letters": WORDS[50][:3],
    "a word in every turn": "the",
    "a rare word": WORDS[-1],
    "two words": f"{WORDS[20]} {WORDS[300]}",
    "a Chinese word": "".join(CHARACTERS[:2]),
    "no match": "zzzz",
}


def text(words, chinese):
    if chinese:
        return "".join(RANDOM.choices(CHARACTERS, cum_weights=ZIPF[: len(CHARACTERS)], k=2 * words))
    return " ".join(RANDOM.choices(WORDS, cum_weights=ZIPF, k=words))


def fill(store, vault, conversations, turns=TURNS):
    setup = TurnRequest("", "builtin", str(vault))
    for number in range(conversations):
        chinese = number % 4 == 0
        store.add(ConversationRecord(str(number), "chat", text(4, chinese), setup, 0))
        for _turn in range(turns):
            at = time.time()
            started = TurnStarted(replace(setup, text=text(15, chinese)), at)
            events = [started, TextArrived(text(120, chinese)), TurnEnded("completed", at)]
            turn = replay(store.next_turn_id(), events)
            store.begin_turn(str(number), turn, [])
            store.end_turn(turn, events)


def sweep_steps(store):
    marks = [time.perf_counter()]
    while store.sweep_index():
        marks.append(time.perf_counter())
    return [1000 * (end - start) for start, end in pairwise([*marks, time.perf_counter()])]


async def until_listed(app, keys):
    """From the keys until the new list has been drawn."""
    before, start = getattr(app.screen, "shown", None), time.perf_counter()
    type_in(app, keys)
    while (shown := getattr(app.screen, "shown", None)) is before or shown is None:  # noqa: ASYNC110
        await anyio.sleep(0.001)
    drawn = anyio.Event()
    app.screen.call_after_refresh(drawn.set)
    await drawn.wait()
    return 1000 * (time.perf_counter() - start)


async def on_screen(vault):
    times = {query: [] for query in QUERIES.values()}
    async with running_app(vault, size=(120, 40)) as (app, pilot):
        type_in(app, ctrl("l"))
        await pilot.pause(1)
        for query in [*filter(None, times)] * RUNS:
            times[query].append(await until_listed(app, pasted(query)))
            times[""].append(await until_listed(app, ctrl("u")))
    return times


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--conversations", type=int, default=10_000)
    count = parser.parse_known_args()[0].conversations
    with scratch_home() as folder:
        vault = folder / "vault"
        vault.mkdir()
        file = find_home(vault).data / FILE_NAME
        store = ConversationStore(file)
        fill(store, vault, count)
        shown = anyio.run(on_screen, vault)
        print(f"{count:,} conversations of {TURNS} turns, {file.stat().st_size >> 20} MiB.\n")
        print("| Work | Store | Key to screen |\n|---|---:|---:|")
        for name, query in QUERIES.items():
            alone = statistics.median(
                milliseconds(store.search, query, limit=100) for _ in range(RUNS)
            )
            print(f"| search: {name} | {alone:.1f} ms | {statistics.median(shown[query]):.0f} ms |")
            against_reading(f"history: search, {name}", statistics.median(shown[query]) / 1000)
        reading, one = milliseconds(file.read_bytes), milliseconds(store.delete, "0")
        print(f"| delete one | {one:.0f} ms | |")
        against_reading("history: delete one", one / 1000, reading / 1000, "the conversations")
        steps = sweep_steps(store)
        print(f"| then, in the background: sweeping the index | {sum(steps):.0f} ms | |")
        print(f"| its longest step | {max(steps):.0f} ms | |")
        tenth = map(str, range(1, count // 10 + 1))
        print(f"| delete {count // 10:,} | {milliseconds(store.delete, *tenth):.0f} ms | |")
        store.close()
