"""From the keys to the screen that answers them, in the running app without a terminal.

Each is timed once, as it first opens, which is its slowest. Streams are in `terminal`, the editor
is in `writing`, and the diary in `diary`.
"""

import gc
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import anyio

from benchmarks.interfaces.furnishing import NOTE, SKILL, Timings, with_agent
from benchmarks.knowledge import add_source
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.notes import Notes
from tests.capture.site import running_site
from tests.support.app import WIDE, running_app, screen_text, see
from tests.support.keyboard import ENTER, ESCAPE, F1, F9, alt, ctrl, pasted, type_in
from tests.support.turns import until


def steps(vault):
    """The work, or nothing for a step on the way; its keys; and what it brings to the screen."""
    vault.agent.on("tidy", {"write": NOTE, "text": "Eucalyptus\n"}, {"say": "All in order"})
    new_chat = ("", ctrl("t"), "@ for notes")
    yield "`@` completes a note", "@Rottn", "Rottnest"
    yield new_chat
    yield "a turn with an edit", pasted("tidy") + ENTER, f"{NOTE} +1"
    yield "review", ctrl("r"), "They smile"
    yield "undo", "u", "reverted"
    yield "quick open", ctrl("o") + "Rottn", "Rottnest"
    yield "the reader", ENTER, "The island of"
    yield "search", ctrl("f") + "smile visitors", "They smile at"
    yield "", ESCAPE, ""
    yield "the files", alt("t"), "outputs"
    yield "", ESCAPE, ""
    yield "Home", alt("h"), "Orphan notes"
    yield new_chat
    yield "history", ctrl("l"), "How do I link notes?"
    yield "", ESCAPE, ""
    yield "memory", alt("m"), "is done"
    yield "", "/", ""
    yield "a search of memory", pasted("imperial metric"), "Added by you"
    yield "", ESCAPE + ESCAPE, ""
    yield "skills", alt("s"), SKILL
    yield "", ESCAPE, ""
    yield "settings", F9, "chat."
    yield "", ESCAPE, ""
    yield "the palette", ctrl("p"), "Choose the agent"
    yield "", ESCAPE, ""
    yield "help", F1, "Help"
    yield "", ESCAPE, ""
    yield "", alt("c"), "apture"
    yield "capture a page", pasted(vault.new_page()) + ENTER, "raw/articles/web"
    yield "", ESCAPE, ""
    yield "Knowledge", alt("k"), "Reasons for the score"
    number = next(vault.numbers)
    yield "/maintain", pasted(add_source(vault.root, vault.agent, number)) + ENTER, f"P{number}.md"
    yield "the daily note", alt("d"), "save"


def measure(folder):
    """In a new process, so that each vault's screens pay for their own imports."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_in_this_process, folder).result()


def _in_this_process(folder):
    with running_site() as site:
        return anyio.run(_walk_through, with_agent(folder, site, first_number=1000))


async def _walk_through(vault):
    timings = Timings()
    async with running_app(vault.root, vault.agent, size=WIDE) as (app, pilot):
        workspace = app.workspace
        await until(lambda: not workspace.part(Notes).is_indexing, 600)
        await workspace.part(VaultChanges).call(lambda history: history.snapshots.take(""))
        await anyio.to_thread.run_sync(workspace.part(Notes).vault.catch_up)
        gc.freeze()  # as the launcher does
        for work, keys, shown in steps(vault):
            assert not work or shown not in screen_text(app), (work, screen_text(app))
            if chat := app.chats.current:
                chat.conversation.configure(agent="custom", permission="edit")
            start = time.perf_counter()
            type_in(app, keys)
            await see(app, shown)
            if work:
                timings.add(work, time.perf_counter() - start)
            await pilot.pause(0.2)
    return timings
