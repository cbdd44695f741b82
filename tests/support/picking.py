"""Answers the app's dialogs."""

from tests.support.app import see, send
from tests.support.turns import until


async def pick(pilot, shown, words):
    """Once a dialog shows that text, type `words` into it and press Enter."""
    await see(pilot.app, shown)
    await until(lambda: len(pilot.app.screen_stack) > 1)
    await pilot.pause()
    await send(pilot, words)
