from contextlib import closing

import pytest

from echoink_tui.changes.history import History
from echoink_tui.store.home import find_home


@pytest.fixture
def history(vault):
    with closing(History(find_home(vault))) as history:
        yield history
