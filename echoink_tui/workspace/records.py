"""The stored conversations of a vault, for commands that only read them."""

from contextlib import closing
from pathlib import Path

from echoink_tui.changes.writing import recover
from echoink_tui.store.conversations import FILE_NAME, ConversationStore
from echoink_tui.store.home import find_home


def open_records(vault: Path) -> closing[ConversationStore]:
    home = find_home(vault)
    recover(home)
    return closing(ConversationStore(home.data / FILE_NAME))
