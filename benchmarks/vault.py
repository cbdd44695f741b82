"""Indexing and search: speed beside qmd, ranking quality, and agreement with Obsidian.

ECHOINK_BENCH_VAULT names a vault to copy and time; the default is the example vault.
ECHOINK_BENCH_SEARCH names a folder with `score.py`, its judged sets and `obsidian-cache`.
qmd is measured when it is on PATH: `npm install --ignore-scripts @tobilu/qmd@2.8.3`, Node 22.
"""

import gzip
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from itertools import takewhile
from pathlib import Path

import anyio
from textual import events

from benchmarks.measuring import (
    ECHOINK,
    EXAMPLE,
    QUERIES,
    chosen_vault,
    p95,
    p95_of,
    percentile_95,
    process_seconds,
    row,
    seconds,
    ten_times,
    time_and_memory,
)
from benchmarks.ranking import against_peer, against_reading
from echoink_tui.store.home import find_home
from echoink_tui.vault.index import discard_index
from echoink_tui.vault.note import parse_note
from echoink_tui.vault.resolve import Resolver
from echoink_tui.vault.vault import Vault
from echoink_tui.workspace.notes import Notes
from tests.support.app import WIDE, running_app, screen_text
from tests.support.home import scratch_home
from tests.support.turns import until

QMD_QUERIES = """
const [entry, dbPath, ...queries] = process.argv.slice(1)
const store = await (await import(entry)).createStore({ dbPath })
for (const query of queries) {
  const start = performance.now()
  await store.searchLex(query, { limit: 10 })
  console.log(performance.now() - start)
}
await store.close()
"""


def qmd_queries():
    """Through its library, in one warm process."""
    if not (program := shutil.which("qmd")):
        return None
    entry = Path(program).resolve().parents[1] / "dist/index.js"
    database = Path.home() / ".cache/qmd/index.sqlite"
    command = ["node", "--input-type=module", "-e", QMD_QUERIES, entry, database, *QUERIES * 5]
    return percentile_95(map(float, subprocess.check_output(command).split())) / 1000


def beside_qmd(work, ours, theirs):
    row(work, *(f"{1000 * took:.1f} ms" if took else "" for took in (ours, theirs)))
    if theirs:
        against_peer(work, ours, theirs, "qmd")


def waited(work, start):
    took = time.perf_counter() - start
    row(work, f"{took * 1000:.0f} ms", "")
    against_reading(work, took)


def whole_processes(hub):
    def figures(index, search):
        cold, shown = time_and_memory(*index)
        return cold, shown, statistics.median(process_seconds(*search, q) for q in QUERIES[:7])

    search = [*ECHOINK, "search", "--vault", hub]
    ours, theirs = figures([*search, "kanban"], search), (None, "not installed", None)
    if shutil.which("qmd"):
        theirs = figures(["qmd", "collection", "add", hub], ["qmd", "search"])
        against_peer(f"index {hub.name} cold", ours[0], theirs[0], "qmd")
    row(f"index {hub.name} cold", ours[1], theirs[1])
    beside_qmd(f"search on {hub.name}, whole process, median", ours[2], theirs[2])
    with next(hub.rglob("*.md")).open("a") as note:
        note.write("\nOne more line.\n")
    row("the same after an edit", f"{process_seconds(*search, 'kanban') * 1000:.0f} ms", "")


def inside_the_app(folder, name, theirs=None):
    discard_index(home := find_home(folder))
    anyio.run(open_home, folder, name)
    vault = Vault(home)
    ours = percentile_95(seconds(vault.search, query) for query in QUERIES * 5)
    beside_qmd(f"query on {name}, p95", ours, theirs)
    vault.prepare_to_find()
    typed = [query[:size] for query in ("dlynt", *QUERIES) for size in range(1, len(query) + 1)]
    row(f"a keystroke of @ or quick open on {name}, p95", p95_of(vault.find, typed), "")
    vault.live.start()
    vault.catch_up()
    time.sleep(2)
    vault.catch_up()
    assert not vault.search("quokkafied")
    time.sleep(0.02)  # the worst moment: the watcher has just begun its rest
    (folder / "Saved.md").write_text("quokkafied")
    start = time.perf_counter()
    while not vault.search("quokkafied"):
        time.sleep(0.005)
    waited(f"saved note searchable on {name}", start)
    vault.close()
    (folder / "Saved.md").unlink()


async def type_while_indexing(app, notes, name):
    waits, composer = [], app.focused
    while notes.is_indexing or len(waits) < 2:
        due, size = time.perf_counter() + 0.1, len(composer.text)
        await anyio.sleep(0.1)
        app.post_message(events.Key("a", "a"))
        for _poll in takewhile(lambda _n, size=size: len(composer.text) == size, range(60_000)):
            await anyio.sleep(0.001)
        waits.append((time.perf_counter() - due) * 1000)
    figures = f"{p95(waits)}, {max(waits):.0f} ms"
    row(f"a key reaches the draft during a cold index of {name}, p95 and worst", figures, "")


async def open_home(folder, name):
    """In the running app without a terminal, from the key to the frame."""
    async with running_app(folder, size=WIDE) as (app, _pilot):
        notes = app.workspace.part(Notes)
        await type_while_indexing(app, notes, name)
        await anyio.sleep(2)
        await anyio.to_thread.run_sync(notes.vault.catch_up)
        start = time.perf_counter()
        app.post_message(events.Key("alt+h", None))
        home = await until(lambda: app.tabs.get("home").widget)
        for part, ready in (("cards", lambda: home.cards.cards), ("all", lambda: home.health)):
            await until(ready)
            screen_text(app)
            waited(f"Home on {name}, {part}", start)


def ranking(sets):
    for name in ("cranfield", "stard"):
        command = [sys.executable, sets / "score.py", sets / name]
        output = subprocess.check_output([*command, "--command", " ".join(ECHOINK)], text=True)
        row(f"nDCG@10 on {name}", output.split()[-1], "")


def agreement(sets):
    with gzip.open(sets / "obsidian-cache/notes.jsonl.gz", "rt") as lines:
        notes = [json.loads(line) for line in lines]
    paths = {note["filePath"] for note in notes}
    resolver = Resolver(
        paths.union(*(filter(None, n["resolveLinkToPath"].values()) for n in notes))
    )
    differing = []
    for expected in notes:
        note, cache = parse_note(expected["fileContents"]), expected["cachedMetadata"]

        def placed(key, *fields, cache=cache):
            items = cache.get(key, [])
            return [
                (*map(item.get, fields), item["position"]["start"]["line"] + 1) for item in items
            ]

        in_body = [link for link in note.links if not link.in_property]
        same = {
            "links": [(k.target, k.line) for k in in_body if not k.embed]
            == placed("links", "link"),
            "embeds": [(k.target, k.line) for k in in_body if k.embed] == placed("embeds", "link"),
            "headings": [(h.text, h.level, h.line) for h in note.headings]
            == placed("headings", "heading", "level"),
            "property links": [link.target for link in note.links if link.in_property]
            == [link["link"] for link in cache.get("frontmatterLinks", [])],
            "tags": {f"#{tag}" for tag in note.tags} == set(expected["getAllTags"]),
            "blocks": {block.id.lower() for block in note.blocks} == set(cache.get("blocks", {})),
            "resolution": all(
                resolver.resolve(target, expected["filePath"]) == path
                for target, path in expected["resolveLinkToPath"].items()
            ),
        }
        if kinds := [kind for kind, agrees in same.items() if not agrees]:
            differing.append(f"{expected['filePath']} ({', '.join(kinds)})")
    agreed = f"{len(notes) - len(differing)} of {len(notes)}"
    row("notes read as Obsidian does", "; ".join([agreed, *differing]), "")


def main():
    source = chosen_vault()
    with scratch_home() as work:
        process_seconds(
            *ECHOINK, "search", "--vault", shutil.copytree(EXAMPLE, work / "warm"), "tea"
        )
        row("Work", "EchoInk", "qmd")
        row("---", "---:", "---:")
        if sets := os.environ.get("ECHOINK_BENCH_SEARCH"):
            agreement(Path(sets))
            ranking(Path(sets))
        folder, large = shutil.copytree(source, work / "one" / source.name), work / "ten"
        whole_processes(folder)
        inside_the_app(folder, source.name, qmd_queries())
        inside_the_app(large, f"{ten_times(folder, large):,} notes")
