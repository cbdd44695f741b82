"""Typing in a large note, our share of a writing action's wait, and renaming.

ECHOINK_BENCH_VAULT names the vault to rename in; it is copied first.
"""

import os
import random
import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import anyio

from benchmarks.measuring import chosen_vault, p95, row, seed
from benchmarks.ranking import against_reading
from echoink_tui.tui.editor.assist import AssistBar
from echoink_tui.workspace.editing import Editing
from echoink_tui.workspace.workspace import open_workspace
from echoink_tui.writing.settings import WritingSettings
from tests.support.agent import ScriptedAgent
from tests.support.home import scratch_home
from tests.support.keyboard import ENTER, ctrl
from tests.tui.editor.driving import NOTE, editing, result
from tests.tui.launch.pty_app import pty_app

WORDS = {
    "English": "the temple opens early and a **garden** lies beyond [[Nara]] in spring",
    "Chinese": "京都的 春天很短， 花期 只有一周。 寺院 清晨 [[奈良]]",
}
KEYS = 60


def report(work, *seconds):
    median = statistics.median(seconds)
    row(work, f"{median * 1000:.1f} ms", p95(1000 * s for s in seconds) if seconds[1:] else "")
    against_reading(f"editor: {work}", median)


def prose(language, size):
    chance, paragraphs = random.Random(seed()), ["START"]
    space = " " * (language == "English")
    while size > 0:
        paragraphs.append(
            space.join(chance.choices(WORDS[language].split(), k=chance.randint(5, 90)))
        )
        size -= len(paragraphs[-1].encode()) + 2
    return "\n\n".join(paragraphs)


def new_vault(work, text):
    vault = Path(tempfile.mkdtemp(dir=work))
    (vault / NOTE).write_text(text, encoding="utf-8")
    return vault


def typing(work, language, megabytes):
    """The real command in a pty: from a key's bytes to the output that shows it."""
    label = f"{megabytes:g} MB of {language}"
    with pty_app(new_vault(work, prose(language, megabytes * 1e6)), "--agent", "builtin") as app:

        def wait_for(keys, shown):
            start = time.monotonic()
            app.type(keys)
            app.see(shown)
            return app.terminal.changed_at - start

        def rest(seconds):
            end = time.monotonic() + seconds
            app.until(lambda: time.monotonic() > end)

        app.see("F1 help")
        rest(1 + megabytes / 2)
        wait_for(ctrl("n"), "New note")
        wait_for(NOTE, NOTE)
        report(f"open {label}", wait_for(ENTER, "START"))
        letters, new_lines = [], []
        for number in range(KEYS):
            rest(0.06)
            letters.append(wait_for("x", "x" * (number % 10 + 1) + "START"))
            if number % 10 == 9:
                rest(0.06)
                new_lines.append(wait_for(ENTER, " START"))
        report(f"a letter in {label}", *letters)
        report(f"a new line in {label}", *new_lines)
        report(f"save {label}", wait_for(ctrl("s"), " Saved "))


def on_answer(answered, message):
    if isinstance(message, AssistBar.Answered):
        answered.set()


async def actions(work, megabytes):
    """From Enter to the painted candidate, with an agent that answers at once."""
    agent = ScriptedAgent(Path(tempfile.mkdtemp(dir=work)))
    agent.on("<result>", result("the garden opens late " * 12))
    agent.on("Describe the quoted note", {"say": "<theme>Temples</theme>"})
    vault = new_vault(work, prose("English", megabytes * 1e6))
    async with editing(vault, agent=agent) as (pilot, pane):
        await pilot.press("down", "down")
        for mode in ("fast", "quality", "strict"):
            await pilot.app.workspace.update_settings(WritingSettings, mode=mode)
            seconds = []
            for _run in range(9):
                await pilot.press("alt+e")
                await anyio.sleep(0.1)
                answered, painted, start = anyio.Event(), anyio.Event(), time.perf_counter()
                pane.assist.message_signal.subscribe(pane, partial(on_answer, answered), True)
                pane.assist.on_input_submitted()
                await answered.wait()
                pane.area.call_after_refresh(painted.set)
                await painted.wait()
                seconds.append(time.perf_counter() - start)
                pane.assist.message_signal.unsubscribe(pane)
                await pilot.press("escape")
            report(f"a {mode} action in {megabytes:g} MB, model aside", *seconds[1:])


async def renaming(work):
    source = chosen_vault()
    async with open_workspace(shutil.copytree(source, work / "renaming")) as workspace:
        notes = workspace.part(Editing)
        vault = notes.vault
        vault.catch_up()
        paths = [path for path in vault.files() if path.endswith(".md")]
        linked = vault.rows(
            "SELECT path FROM links JOIN files ON id = destination WHERE kind = 'note' "
            "GROUP BY path ORDER BY count(*) DESC, path"
        )
        (typical,) = linked[len(linked) // 2]
        for kind, path in (("a usual", typical), ("the most linked", linked[0][0])):
            seconds = []
            for number in range(2):
                start, old, path = time.perf_counter(), path, f"Renamed/{kind} {number}.md"
                plan = await notes.rename(old, path)
                seconds.append(time.perf_counter() - start)
            reach = f"{plan.links:,} links in {len(plan.writes) - 2:,} of {len(paths):,} notes"
            report(f"rename {kind} note of {source.name}: {reach}", *seconds)


def main():
    with scratch_home() as work:
        os.environ["LANGUAGE"] = "en"
        print("| Work | Median | 95th percentile |\n|---|---:|---:|")
        for language, megabytes in (
            ("English", 0.01),
            ("English", 1),
            ("Chinese", 1),
            ("English", 10),
        ):
            typing(work, language, megabytes)
        for megabytes in (0.01, 1):
            anyio.run(actions, work, megabytes)
        anyio.run(renaming, work)
