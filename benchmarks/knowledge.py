"""What a Knowledge run costs beyond the agent's own time.

ECHOINK_BENCH_VAULT names a vault to copy; the default is the example vault. A scripted agent
writes an honest digest at once. The command line is in `interfaces`.
"""

import shutil
import statistics
import time
from pathlib import Path

import anyio

from benchmarks.measuring import chosen_vault, seconds
from benchmarks.ranking import against_reading
from echoink_tui.knowledge.matching import SourceText
from echoink_tui.workspace.knowledge import knowledge_of
from tests.knowledge.support import DIGEST, channel, page, write
from tests.support.agent import ScriptedAgent
from tests.support.home import scratch_home
from tests.support.notes import write_notes
from tests.support.turns import run_turn

RUNS = 5


def add_source(vault: Path, agent: ScriptedAgent, number: int) -> str:
    """Returns the command that digests it."""
    sentence = f"Observation {number} was made on a cold and windy morning."
    filler = "Other sentences stand around it, and say nothing of note.\n" * 150
    write_notes(vault, {f"raw/bench/s{number}.md": f"{filler}\n{sentence}\n"})
    agent.on(DIGEST, write(f"wiki/bench/P{number}.md", page(sentence, f"raw/bench/s{number}")))
    return f"/maintain raw/bench/s{number}.md"


async def in_the_app(vault: Path, agent: ScriptedAgent) -> dict[str, float]:
    async with channel(vault, agent) as (workspace, conversation):

        async def timed(text: str) -> float:
            start = time.perf_counter()
            turn = await run_turn(conversation, text)
            assert turn.end.outcome == "completed", turn.end
            return time.perf_counter() - start

        await timed("/init confirm")
        workspace.start_services()
        await workspace.part(knowledge_of).catch_up()
        first, *later = [await timed(add_source(vault, agent, n)) for n in range(RUNS + 1)]
        asked = [await timed("/ask what was observed on a windy morning?") for _ in range(RUNS)]
        checked = [await timed("/check") for _ in range(RUNS)]
    return {
        "App: the first `/maintain`, which copies the vault": first,
        "App: a later `/maintain`, from Enter to the end of the turn": statistics.median(later),
        "App: `/ask`": statistics.median(asked),
        "App: `/check`": statistics.median(checked),
    }


def finding_quotes(megabytes: int) -> dict[str, float]:
    line = "Sentence {} has **some** markup, 一些汉字 and a [link](https://a.example).\n"
    lines = [line.format(number) for number in range(megabytes * 2**20 // 85)]
    start, source = time.perf_counter(), SourceText("".join(lines))
    assert all(source.find(quote) for quote in lines[:: len(lines) // 20])
    return {f"Finding 20 quotes in a source of {megabytes} MB": time.perf_counter() - start}


def main() -> None:
    original = chosen_vault()
    with scratch_home() as folder:
        vault = shutil.copytree(original, folder / "vault", copy_function=shutil.copyfile)
        (folder / "agent").mkdir()
        agent = ScriptedAgent(folder / "agent")
        notes = len([*vault.rglob("*.md")])
        reading = seconds(lambda: [note.read_bytes() for note in vault.rglob("*.md")])
        figures = anyio.run(in_the_app, vault, agent)
    print(f"| {original.name}, {notes:,} notes; medians of {RUNS} | ms |\n|---|---:|")
    for name, took in figures.items():
        against_reading(name, took, reading, "the notes")
    for name, took in (figures | finding_quotes(1) | finding_quotes(10)).items():
        print(f"| {name} | {took * 1000:,.0f} |")
