import pytest

from echoink_tui.memory.store import MemoryStore
from echoink_tui.store.home import find_home


@pytest.fixture
def store(vault):
    return MemoryStore(find_home(vault))
