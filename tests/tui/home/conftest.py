import os
from contextlib import asynccontextmanager
from datetime import datetime

import pytest

from echoink_tui.tui.home import pane
from tests.support.app import WIDE, running_app, see
from tests.support.notes import indexed, write_notes
from tests.support.turns import until

NOW = datetime(2027, 3, 17, 12).timestamp()
HOUR = 3600


@pytest.fixture
def at_home(vault, monkeypatch):
    """Opens Home on files given as `path: (text, age in hours)`, at a fixed time."""
    monkeypatch.setattr(pane, "clock", lambda: NOW)
    monkeypatch.setenv("HOME", str(vault.parent))

    @asynccontextmanager
    async def opened(files, size=WIDE, **options):
        for path, (text, hours) in files.items():
            write_notes(vault, {path: text})
            os.utime(vault / path, (NOW, NOW - hours * HOUR))
        indexed(vault).close()
        async with running_app(vault, size=size, **options) as (app, pilot):
            await pilot.press("alt+h")
            home = await until(lambda: app.tabs.get("home").widget)
            await until(lambda: home.health)
            await see(app, "Health")
            yield app, pilot, home

    return opened
