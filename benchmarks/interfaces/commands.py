"""Each subcommand as a whole process. Its yardstick is a Python that only reads the bytes."""

import json
import statistics
import subprocess
import sys
import time
from contextlib import closing
from datetime import date, timedelta

from benchmarks.history import WORDS
from benchmarks.interfaces.furnishing import NOTE, Timings
from benchmarks.knowledge import add_source
from benchmarks.measuring import ECHOINK, process_seconds, require_all, subcommands
from echoink_tui.reports.journal_layout import journal_place
from echoink_tui.store.conversations import FILE_NAME
from echoink_tui.vault.vault import Vault
from tests.support.notes import write_notes

RUNS = 3
HELD = 3
READ = """
import os, sys
for top in sys.argv[1:]:
    for folder, _folders, names in os.walk(top) if os.path.isdir(top) else [("", [], [top])]:
        for name in names:
            if not folder or name.endswith(".md"):
                open(os.path.join(folder, name), "rb", 0).read()
"""
ELSEWHERE = {"open", "mcp"}
"""Timed by `terminal` and by `tools`."""


class Commands:
    def __init__(self, vault):
        self.vault, self.timings, self.names = vault, Timings(), set()
        self.yardsticks = {}
        for what, paths in {
            "nothing": [],
            "the notes": [vault.root],
            "the conversations": [vault.home.data / FILE_NAME],
            "the memory": [vault.root / ".echoink/memory/index.json"],
        }.items():
            times = [process_seconds(sys.executable, "-c", READ, *paths) for _run in range(RUNS)]
            self.timings.taken[f"a Python that reads {what}"] = times
            self.yardsticks[what] = (statistics.median(times), f"{what} in Python")

    def time(self, name, *arguments, reads="nothing", about="", code=0, plain=False):
        """Returns the last line of its JSON."""
        options = [] if plain else ["--vault", self.vault.root, "--json"]
        start = time.perf_counter()
        done = subprocess.run([*ECHOINK, *name.split(), *arguments, *options], capture_output=True)
        took = time.perf_counter() - start
        assert done.returncode == code, (name, arguments, done.stdout[-500:], done.stderr)
        self.timings.add(f"`{name}` {about}".strip(), took, self.yardsticks[reads])
        self.names.add(name)
        return None if plain else json.loads(done.stdout.splitlines()[-1])

    def turn(self, text, about, *options, builtin=False, code=0):
        agent = ("--agent", "builtin") if builtin else ("--agent-command", self.vault.agent.command)
        return self.time("run", text, *agent, *options, reads="the notes", about=about, code=code)

    def notes(self):
        self.time("search", "daily notes", reads="the notes")
        self.time("status", reads="the notes")
        self.time("check", reads="the notes")
        self.time("capture", self.vault.new_page(), about="a page")
        file = self.vault.root.with_name("Dropped.txt")
        file.write_text(f"Source {next(self.vault.numbers)}")
        self.time("capture", file, about="a file")

    def chat(self):
        self.turn("How do I link notes?", "a question, built-in agent", builtin=True)
        self.vault.agent.on("edit", {"write": NOTE + ".txt", "text": str(next(self.vault.numbers))})
        ended = self.turn("edit", "an edit", "--permission", "edit")
        for name in ("changes", "undo", "redo"):
            self.time(name)
        self.time("history", WORDS[20], reads="the conversations")
        self.time("export", ended["conversation"], "--vault", self.vault.root, plain=True)

    def knowledge(self):
        root, agent, numbers = self.vault.root, self.vault.agent, self.vault.numbers
        for about in ("/maintain, the first, which copies the vault", "/maintain"):
            self.turn(add_source(root, agent, next(numbers)), about)
        for decision in ("accept", "discard"):
            digest = add_source(root, agent, next(numbers))
            self.turn(digest, "/maintain, built-in agent", builtin=True, code=HELD)
            self.time(decision, reads="the notes")
        self.turn("/ask what was observed on a windy morning?", "/ask")
        for command in ("/check", "/week agent this"):
            self.turn(command, command)
        day = date(2020, 1, 1) + timedelta(next(numbers))
        with closing(Vault(self.vault.home)) as opened:
            entry = journal_place(opened.notes(), day, f"days/{day}.md").path
        agent.on("journal entry for", {"write": entry, "text": "- Ran\n"})
        self.turn(f"/journal {day}", "/journal")

    def memory(self):
        def memory(name, *arguments):
            return self.time(f"memory {name}", *arguments, reads="the memory")["records"]

        number = next(self.vault.numbers)
        memory("add", f"Cat {number} is Miso")
        [waiting] = memory("add", f"Cat {number} is Tofu")
        memory("confirm", waiting["id"])
        memory("edit", waiting["id"], f"Cat {number} is Mochi")
        assert memory("search", "Mochi")
        memory("delete", waiting["id"])
        write_notes(self.vault.root, {".codex-memory/current.md": f"Step {number} is done."})
        for name in ("import", "list", "sync", "recover"):
            memory(name)

    def setup(self):
        self.time("doctor", "--agent", "builtin")
        self.time("trust", reads="the notes")
        for name in ("skills", "due"):
            self.time(name)
        self.time("completion", "bash", plain=True)


def measure(vault):
    """Knowledge and memory get one round each, since the whole has to fit in minutes."""
    commands = Commands(vault)
    for _run in range(RUNS):
        commands.notes()
        commands.chat()
        commands.setup()
    commands.knowledge()
    commands.memory()
    outside_the_diary = {name for name in subcommands() if not name.startswith("diary ")}
    require_all(outside_the_diary - ELSEWHERE, commands.names)
    return commands.timings
