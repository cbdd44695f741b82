"""Work that the real app is killed in. Each scene knows what the screen has acknowledged.

A `round` calls `arm` just before the part that writes, and returns once it is acknowledged.
"""

import re

from echoink_tui.diary.calls import Call
from echoink_tui.store.conversations import FILE_NAME, ConversationStore
from echoink_tui.store.home import find_home
from tests.diary.support import PASSPHRASE, files_with, opened, write
from tests.knowledge import support as wiki
from tests.knowledge.support import tree
from tests.support.cli import echoink_json
from tests.support.keyboard import ENTER, ESCAPE, alt, ctrl, pasted
from tests.support.notes import write_notes

PROSE = "A line that nobody touches.\n"


class Scene:
    AIMS = ("vault", "vault", "database", "any moment")
    """The kills take them in turn."""

    def __init__(self, vault, agent):
        self.vault, self.agent = vault, agent
        self.acknowledged = 0
        """How many rounds."""
        self.prepare()
        self.before = tree(vault)


class Chat(Scene):
    AIMS = ("database", "database", "any moment")

    def prepare(self):
        write_notes(self.vault, {"a.md": PROSE})
        self.shown = []

    def enter(self, app):
        app.see("F1 help")

    def round(self, app, number, arm):
        first, second = f"first {number}.", f"second {number}."
        answer = {"say": PROSE, "repeat": 20, "chunk": 60, "pause": 0.01}
        self.agent.on(first, answer, {"wait": number}, {"say": f"\nEnd of {first}"})
        arm()
        app.type(pasted(first) + ENTER + pasted(second) + ENTER)
        app.see("Queue (1)")
        self.shown += [first, second]
        self.agent.open(number)
        app.see(f"You said: {second}")
        app.until(lambda: "esc stop" not in app.text)

    def check(self):
        store = ConversationStore(find_home(self.vault).data / FILE_NAME)
        [conversation] = echoink_json("history", "--vault", self.vault)["conversations"]
        turns, queued = store.turns(conversation["id"]), store.queue(conversation["id"])
        store.close()
        texts = [item.request.text for item in (*turns, *queued)]
        assert texts[: len(self.shown)] == self.shown, texts
        assert len(set(texts)) == len(texts)
        assert len(self.agent.prompts) <= len(turns)
        for turn in turns[: 2 * self.acknowledged]:
            assert turn.end.outcome == "completed"
            assert turn.answer.endswith(turn.request.text)
        assert tree(self.vault) == self.before


class Undo(Scene):
    """Undoes and redoes one turn of many files."""

    def prepare(self):
        write_notes(self.vault, {f"old/{n}.md": f"{n}\n{PROSE * 50}" for n in range(20)})
        paths = [f"{folder}/{n}.md" for folder in ("old", "new/deep") for n in range(20)]
        self.agent.on("tidy", *({"write": path, "text": path, "asks": False} for path in paths))

    def enter(self, app):
        app.see("F1 help")
        app.type("tidy" + ENTER)
        app.see("±1")
        self.after = tree(self.vault)
        app.type(ctrl("r"))
        app.see("u undo")

    def round(self, app, number, arm):
        arm()
        app.type("u")
        app.see("u undo" if number % 2 else "u redo")

    def check(self):
        now = tree(self.vault)
        assert now in (self.before, self.after)
        command, other = ("redo", self.after) if now == self.before else ("undo", self.before)
        assert echoink_json(command, "--vault", self.vault)["conflicts"] == []
        assert tree(self.vault) == other


class Knowledge(Scene):
    """Digests one new source a round."""

    def prepare(self):
        wiki.make_wiki(self.vault).joinpath("raw/tea.md").unlink()
        self.pages = {}

    def enter(self, app):
        app.see("F1 help")
        app.type(alt("k"))
        app.see("An agent keeps the wiki")

    def round(self, app, number, arm):
        source, page = f"raw/source{number}", f"wiki/Page{number}.md"
        quote = f"Tea number {number} is picked in spring and dried in the shade"
        self.pages[f"{source}.md"] = page, wiki.page(quote, source, f"Page{number}")
        write_notes(self.vault, {f"{source}.md": f"# Source {number}\n\n{quote}.\n"})
        self.agent.on(wiki.DIGEST, wiki.write(*self.pages[f"{source}.md"]), {"wait": number})
        app.type(pasted("/maintain ") + ENTER)
        app.until(lambda: re.search("Working.*1 edit", app.text))
        arm()
        self.agent.open(number)
        app.see(f"Sources  {number + 2} done")
        app.until(lambda: "esc stop" not in app.text)

    def check(self):
        now, digested = tree(self.vault), wiki.registry(self.vault)
        pending = echoink_json("status", "--vault", self.vault)["raw_pending"]
        for number, (source, (page, text)) in enumerate(self.pages.items()):
            is_done = source in digested
            assert is_done or number >= self.acknowledged
            assert now.get(page) == (text.encode() if is_done else None)
            assert (f"Page{number}".encode() in now["wiki/index.md"]) == is_done
            assert (source in pending) != is_done
        others = (path for path in self.before if not path.startswith(("outputs/", "wiki/index")))
        assert [path for path in others if now[path] != self.before[path]] == []


class Editor(Scene):
    def prepare(self):
        write_notes(self.vault, {"Long.md": "\n" + PROSE * 20_000})

    def enter(self, app):
        app.see("F1 help")
        app.type(ctrl("n"))
        app.see("New note")
        app.type("Long.md" + ENTER)
        app.see("nobody touches")

    def round(self, app, number, arm):
        app.type("Q")
        app.see("● Unsaved")
        arm()
        app.type(ctrl("s"))
        app.see("Saved")

    def check(self):
        counts = self.acknowledged, self.acknowledged + 1
        assert tree(self.vault) in [{"Long.md": b"Q" * n + self.before["Long.md"]} for n in counts]


class Diary(Scene):
    """Adds a word to an encrypted entry."""

    AIMS = ("vault", "vault", "any moment")

    def prepare(self):
        write(opened(self.vault), "MARK")

    def enter(self, app):
        app.see("F1 help")
        app.type(alt("j"))
        app.see("Your diary is locked")
        app.type(pasted(PASSPHRASE) + ENTER)
        app.see("1 entry")

    def round(self, app, number, arm):
        app.type("e")
        app.see("saved, encrypted")
        app.type(f" w{number}")
        app.see(f" w{number}")
        arm()
        app.type(ESCAPE)
        app.until(lambda: "esc done" not in app.text and "1 entry" in app.text)

    def check(self):
        reply = opened(self.vault).run(Call("list"))
        [entry] = reply.entries
        counts = self.acknowledged, self.acknowledged + 1
        assert entry.text.split() in [["MARK", *(f"w{n}" for n in range(c))] for c in counts]
        assert (reply.damaged, tree(self.vault).keys()) == ((), self.before.keys())
        assert files_with("MARK", self.vault, find_home(self.vault).data) == []


SCENES = {scene.__name__.lower(): scene for scene in (Chat, Undo, Knowledge, Editor, Diary)}
