"""Takes the manual's pictures from the running app, on the example vault: `make pictures`."""

import os
import tempfile
from pathlib import Path

import anyio

from echoink_tui.tui.intents import OpenNote
from echoink_tui.workspace.demo import scratch_vault
from tests.support.app import running_app, see, send
from tests.support.turns import next_approval, until

SIZE = (124, 33)


async def save(pilot, name):
    await pilot.pause(1)
    pilot.app.clear_notifications()
    with pilot.app._context():
        picture = pilot.app.export_screenshot(title="EchoInk", simplify=True)
    Path(__file__).with_name(f"{name}.svg").write_text(picture, encoding="utf-8")


async def turn(pilot, text, *, allow=False):
    conversation = pilot.app.chats.current.conversation
    before = len(conversation.turns)
    await send(pilot, text)
    if allow:
        conversation.answer((await next_approval(conversation)).id, "once")
    await until(lambda: len(conversation.turns) > before and not conversation.is_busy)


async def take(vault):
    async with running_app(vault, size=SIZE, demo=True) as (app, pilot):
        await turn(pilot, "What temperature for green tea?")
        await turn(pilot, "Add to [[Tea in Uji]]: - Brew gyokuro at 50 °C.", allow=True)
        await pilot.press("ctrl+r")
        await see(app, "revert")
        await save(pilot, "review")

        app.request(OpenNote("wiki/kitchen/Brewing tea.md"))
        await see(app, "backlinks")
        await save(pilot, "reader")

        app.attempt(app.side.action_close)
        await pilot.press("alt+h")
        await save(pilot, "home")

        await pilot.press("alt+k")
        await until(lambda: app.chats.current and app.chats.current.conversation.kind != "chat")
        await turn(pilot, "/maintain")
        await save(pilot, "knowledge")
        await pilot.press("ctrl+r")
        await save(pilot, "claims")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        for name in ("CONFIG", "DATA", "CACHE"):
            os.environ[f"XDG_{name}_HOME"] = f"{home}/{name}"
        os.environ.update(HOME=home, LANGUAGE="en")
        with scratch_vault() as vault:
            anyio.run(take, vault)
