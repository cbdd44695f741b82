"""Random turns, typing, undos and redos, with crashes. Every line written is unique."""

import os
import random
from collections import Counter
from itertools import count

import pytest

from echoink_tui.changes.folding import compare
from echoink_tui.changes.records import WHOLE
from echoink_tui.changes.undo import redo, restore, revert, whole_turns
from tests.changes.support import Turn, dying_after, texts, tree
from tests.support.notes import write_notes

NAMES = ["a.md", "b.md", "d/c.md", "d/e/f.md"]


def lines_in(vault):
    return Counter(line for text in texts(vault).values() for line in text.splitlines())


def lines_of(history, versions):
    return {line for v in versions if v for line in history.contents.read(v).decode().splitlines()}


class Play:
    def __init__(self, history, seed):
        self.history, self.vault = history, history.home.root
        self.random, self.numbers = random.Random(seed), count()
        self.turns = []

    def scribble(self, author):
        name, files = self.random.choice(NAMES), texts(self.vault)
        lines = files.get(name, "").splitlines(keepends=True)
        action = self.random.random()
        if name in files and action < 0.1:
            (self.vault / name).unlink()
        elif name in files and action < 0.25:
            os.renames(self.vault / name, self.vault / self.random.choice(NAMES))
            self.vault.mkdir(exist_ok=True)
        else:
            at = self.random.randint(0, len(lines))
            fresh = [f"{author} {next(self.numbers)}\n" for _ in range(self.random.randint(0, 4))]
            lines[at : at + self.random.randint(0, 1)] = fresh
            write_notes(self.vault, {name: "".join(lines)})

    def typing(self):
        self.scribble("user")

    def turn(self):
        before = tree(self.vault)
        turn = Turn(self.history)
        with turn.tool(command="./work"):
            for _step in range(self.random.randint(1, 3)):
                self.scribble("agent")
        if self.random.random() < 0.3:
            turn.die()
            self.history.settle()
        else:
            turn.finish()
        record = self.history.ledger.get(turn.id)
        assert (record is None) == (tree(self.vault) == before)
        if record:
            self.turns.append(record)
            if self.random.random() < 0.3:
                assert not revert(self.history, whole_turns([record])).conflicts
                assert tree(self.vault) == before

    def undo(self):
        if not self.turns:
            return
        record = self.random.choice(self.turns)
        change = self.random.choice(record.files)
        hunks = [frozenset({e.old_start}) for e in compare(self.history.contents, change).edits]
        picks = self.random.choice(
            [whole_turns([record]), [(change, self.random.choice([WHOLE, *hunks]))]]
        )
        shift = self.random.choice([revert, revert, restore])
        self.attempt(lambda prefer: shift(self.history, picks, prefer), record)

    def redo(self):
        if undo := self.history.ledger.latest_redoable(""):
            self.attempt(lambda prefer: redo(self.history, undo, prefer), undo)

    def attempt(self, action, subject):
        history = self.history
        before, lines, records = tree(self.vault), lines_in(self.vault), history.ledger.find()
        prefer = self.random.choice([None, None, "theirs", "ours"])
        with dying_after(self.random.choice([1000, self.random.randint(0, 12)])):
            if action(prefer).conflicts:
                assert tree(self.vault) == before
        history.settle()
        if history.ledger.find() == records:
            assert tree(self.vault) == before
            return
        step = history.ledger.find(limit=1)[0]
        # The files are exactly as the record says, and it holds all that it replaced.
        expected = dict(before)
        for change in step.changes:
            assert expected.pop(change.origin or change.path, None) == history.contents.entry(
                change.before
            )
        expected |= {c.path: history.contents.entry(c.after) for c in step.changes if c.after}
        assert files_of(tree(self.vault)) == files_of(expected)
        if prefer != "ours":
            touched = set()
            for change in subject.changes:
                old, new = lines_of(history, [change.before]), lines_of(history, [change.after])
                touched |= old ^ new
            assert set(lines) - set(lines_in(self.vault)) <= touched


def files_of(entries):
    return {path: entry for path, entry in entries.items() if not entry.is_folder}


@pytest.mark.parametrize("seed", range(int(os.environ.get("ECHOINK_TEST_SEEDS", 12))))
def test_no_line_is_lost(history, seed):
    play = Play(history, seed)
    write_notes(play.vault, {"anchor": ""})
    for _step in range(60):
        play.random.choice([play.turn, play.typing, play.undo, play.undo, play.redo])()
