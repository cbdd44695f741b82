"""Drives the running app."""

from contextlib import asynccontextmanager

from textual import events

from echoink_tui.tui.app import EchoInkApp, Start
from echoink_tui.workspace.workspace import open_workspace
from tests.support.turns import until

NARROW, WIDE = (80, 24), (140, 40)


@asynccontextmanager
async def running_app(vault, agent="builtin", *, size=NARROW, demo=False, notifications=False):
    """Yields the app and its pilot. `agent` is a `ScriptedAgent`, a name, or "" for none."""
    command = getattr(agent, "command", None)
    async with open_workspace(vault, agent_command=command, load_features=False) as workspace:
        app = EchoInkApp(workspace, Start("custom" if command else agent, demo))
        async with app.run_test(size=size, notifications=notifications) as pilot:
            await until(app.loaded.is_set)
            await pilot.pause()
            yield app, pilot


def screen_text(app):
    """What the terminal shows, dialogs included."""
    with app._context():
        update = app.screen._compositor.render_update(
            full=True, screen_stack=app._background_screens
        )
        return "\n".join("".join(strip.text for strip in row) for row in update.strips)


async def see(app, text, seconds=60):
    """Wait until the screen shows `text`."""
    try:
        await until(lambda: text in screen_text(app), seconds)
    except TimeoutError:
        raise AssertionError(f"{text!r} is not on the screen:\n{screen_text(app)}") from None


async def paste(pilot, text, *keys):
    """Into the focused widget. Then press `keys`."""
    pilot.app.post_message(events.Paste(text))
    await pilot.pause()
    if keys:
        await pilot.press(*keys)


async def send(pilot, text):
    await paste(pilot, text, "enter")
