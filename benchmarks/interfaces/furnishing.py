"""Gives a vault what each feature needs, and the history of years of use."""

import shutil
import tempfile
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from benchmarks.history import fill
from benchmarks.measuring import ECHOINK, process_seconds
from benchmarks.memory import remember_many
from echoink_tui.store.conversations import FILE_NAME, ConversationStore
from echoink_tui.store.home import VaultHome, find_home
from tests.capture.pages import PROSE, article
from tests.capture.site import Site
from tests.support.agent import ScriptedAgent
from tests.support.notes import write_notes

CONVERSATIONS, RECORDS = 10_000, 10_000
NOTE, SKILL = "Quokkas.md", "marsupial-care"
FILES = {
    NOTE: "# Quokkas\n\nThey smile at visitors.\n\n## Food\n\nLeaves and stems.\n",
    ".obsidian/daily-notes.json": '{"folder": "days"}',
    "Rottnest.md": "The island of the [[Quokkas]].\n",
    f".echoink/resources/skills/{SKILL}/SKILL.md": "---\ndescription: Feeding\n---\nGive leaves.\n",
}


@dataclass
class Timings:
    taken: dict = field(default_factory=lambda: defaultdict(list))
    """The seconds of each run, by work."""
    yardsticks: dict = field(default_factory=dict)
    """The seconds that reading its bytes takes, and what those are."""

    def add(self, work, seconds, yardstick=(0.0, "")):
        self.taken[work].append(seconds)
        self.yardsticks[work] = yardstick


@dataclass
class Furnished:
    root: Path
    home: VaultHome
    agent: ScriptedAgent
    site: Site
    numbers: count
    """For sources, pages and days that must be new."""

    def new_page(self):
        number = next(self.numbers)
        text = "".join(f"<p>{number}, {part}: {PROSE}</p>" for part in range(50))
        return self.site.serve(f"/{number}", article(text))


def furnish(folder):
    write_notes(folder, FILES)
    home, conversations = find_home(folder), folder.with_name(FILE_NAME)
    if not conversations.exists():
        with closing(ConversationStore(conversations)) as store:
            fill(store, folder, CONVERSATIONS, turns=1)
    shutil.copy(conversations, home.data)
    remember_many(home, RECORDS)
    for first in (
        ("run", "--agent", "builtin", "/init confirm"),
        ("memory", "add", "Metric units"),
    ):
        process_seconds(*ECHOINK, *first, "--vault", folder)


def with_agent(folder, site, first_number=0):
    agent = ScriptedAgent(Path(tempfile.mkdtemp(dir=folder.parent)))
    return Furnished(folder, find_home(folder), agent, site, count(first_number))
