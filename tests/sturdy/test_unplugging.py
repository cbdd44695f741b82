"""The vault's disk is pulled out at each step of an undo, and put back."""

import os
from contextlib import closing, suppress
from itertools import count

import pytest

from echoink_tui.changes.history import History
from echoink_tui.changes.undo import revert, whole_turns
from echoink_tui.changes.writing import Write, WriteError
from echoink_tui.store.home import find_home
from tests.changes.support import texts
from tests.support.notes import write_notes

BEFORE = {"a.md": "a", "b.md": "b", "gone.md": "g"}
AFTER = {"a.md": "A", "b.md": "B", "new.md": "n"}
WRITES = [
    Write("a.md", b"A", b"a"),
    Write("b.md", b"B", b"b"),
    Write("gone.md", None, b"g"),
    Write("new.md", b"n", None),
]


def unplugged_undo(history, record, vault, calls, leaves_a_folder):
    """Whether the undo said that it was done, or None if it ended before the disk was pulled."""
    away, left, was_acknowledged = vault.with_name("away"), count(calls, -1), False

    def pulling(real):
        def call(*args, **options):
            real(*args, **options)
            if next(left) == 0:
                vault.rename(away)
                if leaves_a_folder:
                    vault.mkdir()

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(WriteError):
        for name in ("fsync", "replace", "unlink"):
            patch.setattr(os, name, pulling(getattr(os, name)))
        revert(history, whole_turns([record]))
        was_acknowledged = True
    if not away.exists():
        return None
    history.settle_writes()  # a command that runs meanwhile
    away.rename(vault)
    return was_acknowledged


@pytest.mark.parametrize("leaves_a_folder", [False, True])
def test_it_is_all_or_nothing_and_never_falsely_acknowledged(tmp_path, leaves_a_folder):
    outcomes = set()
    for calls in count():
        (vault := tmp_path.resolve() / str(calls) / "vault").mkdir(parents=True)
        write_notes(vault, BEFORE)
        with closing(History(find_home(vault))) as history:
            history.apply(WRITES, label="Tidy", turn="1")
            record = history.require("1")
            was_acknowledged = unplugged_undo(history, record, vault, calls, leaves_a_folder)
            if was_acknowledged is None:
                break
            history.settle_writes()
            is_undone = history.require(record.turn).is_undone
        assert texts(vault) == (BEFORE if is_undone else AFTER)
        assert is_undone or not was_acknowledged
        outcomes.add(is_undone)
    assert outcomes == {True, False}
