"""An encrypted diary of 10,000 entries (or ECHOINK_DIARY_ENTRIES), in a fresh home.

No peer does the same job, so the yardstick is reading the entries' bytes.
"""

import gc
import os
import random
import statistics
import subprocess
import time
from datetime import timedelta
from functools import partial

import anyio
from textual import events

from benchmarks.measuring import ECHOINK, McpClient, require_all, row, seconds, seed, subcommands
from benchmarks.ranking import against_reading
from echoink_tui.diary.calls import Call
from echoink_tui.diary.diary import ENTRIES, HEADER, Diary, new_id
from echoink_tui.diary.dispatcher import Dispatcher
from echoink_tui.diary.entry import Entry, dump_entry
from echoink_tui.diary.keys import Header
from echoink_tui.diary.moods import MOODS
from echoink_tui.diary.settings import DiarySettings
from echoink_tui.harness.recurrence import local_now
from echoink_tui.store.home import find_home
from tests.support.app import running_app, see
from tests.support.home import scratch_home
from tests.support.turns import until

PASSPHRASE = "a benchmark's passphrase"
RUNS = 5
WORDS = (
    "today I walked by the river and thought about work, sleep, rain, an old friend. "
    "今天 天气 很好， 下班 以后 去 河边 散步。"
)


def fill(diary, size):
    """Entries of 50 to 400 words, in English and Chinese; every fifth has a revision."""
    chance, now, words = random.Random(seed()), local_now(), WORDS.split()
    diary.create(PASSPHRASE)
    keyring, folder = diary.keyring(), diary.home.root / ENTRIES
    folder.mkdir()
    for number in range(size):
        at = now - timedelta(hours=8 * number)
        text = " ".join(chance.choices(words, k=chance.randint(50, 400)))
        parts = (f"Day {number}", chance.choice([*MOODS]), (f"tag{number % 40}", "life"), text)
        past = () if number % 5 else (Entry("", at, at, *parts).as_revision(),)
        entry = Entry(new_id(), at, at, *parts, revisions=past)
        sealed = keyring.seal(entry.id, dump_entry(entry, padded=True))
        (folder / f"{entry.id}.entry").write_bytes(sealed)


class Table:
    def __init__(self, files):
        self.reading = seconds(lambda: [file.read_bytes() for file in files])
        print(f"| {len(files):,} entries | Time | CPU |\n|---|---:|---:|")
        row("read the files, and nothing else", f"{1000 * self.reading:,.0f} ms", "")

    def measure(self, label, work, runs=RUNS):
        walls, cpus = [], []
        for _run in range(runs):
            wall, cpu = time.perf_counter(), cpu_seconds()
            work()
            walls.append(time.perf_counter() - wall)
            cpus.append(cpu_seconds() - cpu)
        self.add(label, statistics.median(walls), statistics.median(cpus))

    def add(self, label, wall, cpu):
        row(label, f"{1000 * wall:,.0f} ms", f"{1000 * cpu:,.0f} ms")
        against_reading(f"diary: {label}", wall, self.reading, "the entries")


class Commands:
    def __init__(self, table, vault):
        self.table, self.names = table, set()
        self.secret, self.place = vault.with_name("passphrase"), ("--vault", vault)
        self.secret.write_text(PASSPHRASE)

    def time(self, name, *arguments, text=b"", runs=1):
        command = [*ECHOINK, "diary", name, *arguments]
        started = partial(subprocess.run, command, input=text, check=True, capture_output=True)
        self.table.measure(f"`echoink diary {name}`", started, runs)
        self.names.add(f"diary {name}")

    def on_the_entries(self, entry):
        key = ("--passphrase-file", self.secret)
        (empty := self.secret.with_name("empty")).mkdir()
        self.time("init", "--vault", empty, *key)
        self.time("tool")
        self.time("list", "volcano", *self.place, *key, runs=3)
        self.time("add", *self.place, *key, text=b"Text", runs=3)
        self.time("read", entry, *self.place, *key)
        for name in ("export", "stats"):
            self.time(name, *self.place, *key)
        self.time("call", *self.place, *key, text=b'{"action": "status"}')
        self.time("passphrase", *self.place, *key, "--new-passphrase-file", self.secret)

    def beside_the_app(self):
        self.time("api", *self.place)
        client = McpClient("diary", "mcp", *self.place)
        with client.process:
            [tool] = client.tool_names()
            search = partial(client.call, tool, action="search", query="river 散步")
            self.table.measure(f"`{tool}` over MCP: a search", search)
        self.names.add("diary mcp")


def cpu_seconds():
    return time.process_time() + os.times().children_user + os.times().children_system


async def on_the_screen(vault, size, commands):
    """From the key to the changed screen, in the running app without a terminal."""
    async with running_app(vault) as (app, pilot):

        async def press(label, key, listed):
            wall, cpu = time.perf_counter(), cpu_seconds()
            app.post_message(events.Key(key, key if len(key) == 1 else None))
            await until(lambda: getattr(app.tabs.current.widget.view, "total", None) == listed)
            await pilot.pause()
            commands.table.add(label, time.perf_counter() - wall, cpu_seconds() - cpu)

        gc.freeze()  # as the launcher does
        await pilot.press("alt+j")
        await see(app, "locked")
        await anyio.sleep(2)  # as long as typing it takes
        app.focused.value = PASSPHRASE
        await press("in the app: unlock and list, scrypt included", "enter", size)
        await pilot.press("slash")
        await press("in the app: a search key that empties the list", "q", 0)
        await app.workspace.update_settings(DiarySettings, outside_clients=True)
        await anyio.sleep(1)
        await anyio.to_thread.run_sync(commands.beside_the_app)


def run(vault, size):
    home = find_home(vault)
    fill(Diary(home), size)
    header = Header.parse((vault / HEADER).read_bytes(), HEADER)
    files = [*(vault / ENTRIES).iterdir()]
    dispatcher = Dispatcher(Diary(home))

    def unlock():
        dispatcher.diary.lock()
        dispatcher.unlock(PASSPHRASE)
        assert dispatcher.run(Call("list")).total == size

    table = Table(files)
    measure, commands = table.measure, Commands(table, vault)
    measure("scrypt alone", partial(header.open, PASSPHRASE))
    measure("unlock and list, scrypt included", unlock)
    anyio.run(on_the_screen, vault, size, commands)
    calls = {
        "filter by mood": Call("list", mood="calm"),
        "filter by a tag that all have": Call("list", tags=("life",)),
        "filter by time": Call("list", since=local_now().date() - timedelta(days=365)),
        "search for two common words": Call("search", query="river 散步"),
        "search for a word that none has": Call("search", query="volcano"),
        "statistics": Call("statistics"),
    }
    for label, call in calls.items():
        measure(label, partial(dispatcher.run, call))
    saving = (Call("write", text=WORDS), Call("list"))
    measure("save an entry and list again", lambda: [*map(dispatcher.run, saving)])
    commands.on_the_entries(files[0].stem)
    require_all((name for name in subcommands() if name.startswith("diary ")), commands.names)


def main():
    size = int(os.environ.get("ECHOINK_DIARY_ENTRIES", 10_000))
    with scratch_home() as folder:
        (vault := folder / "vault").mkdir()
        run(vault, size)
