"""Writes until it is killed, and prints a number after each write that is complete."""

import sys
from itertools import count
from pathlib import Path

from echoink_tui.changes.history import History
from echoink_tui.changes.undo import restore, revert, whole_turns
from echoink_tui.changes.writing import read_file, write_text
from echoink_tui.store.home import find_home

work, home = sys.argv[1], find_home(Path(sys.argv[2]))
history = History(home)
for number in count():
    if work == "save":
        write_text(home, "a.md", f"{number}\n" * 5000, seen=read_file(home, "a.md"))
    else:
        (record,) = history.ledger.latest(1)
        (restore if record.is_undone else revert)(history, whole_turns([record]))
    print(number, flush=True)
