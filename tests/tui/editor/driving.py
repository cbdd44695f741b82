"""Opens a note in the editor of the running app."""

from contextlib import asynccontextmanager

from echoink_tui.tui.editor.intents import EditNote
from echoink_tui.tui.editor.pane import EditorPane
from tests.support.app import paste, running_app, see
from tests.support.notes import write_notes
from tests.support.turns import until

NOTE = "Kyoto.md"


@asynccontextmanager
async def editing(vault, text=None, agent="builtin", **options):
    """Yields the pilot and the pane. Without `text`, the note is there already."""
    if text is not None:
        write_notes(vault, {NOTE: text})
    async with running_app(vault, agent, notifications=True, **options) as (app, pilot):
        app.request(EditNote(NOTE))
        yield pilot, await editor_of(app, NOTE)


async def editor_of(app, path):
    def is_open():
        pane = app.side.content
        return isinstance(pane, EditorPane) and pane.session.path == path and pane.area.has_focus

    await until(is_open)
    return app.side.content


async def save(pilot, pane):
    await pilot.press("ctrl+s")
    await until(lambda: not pane.is_unsaved)


async def choose_in_palette(pilot, title):
    await pilot.press("ctrl+p")
    await until(lambda: len(pilot.app.screen_stack) > 1 and pilot.app.focused)
    await paste(pilot, title)
    await pilot.press("enter")


async def answer(pilot, heading, text):
    """Replace what the dialog with that heading holds, and confirm."""
    await see(pilot.app, heading)
    await until(lambda: len(pilot.app.screen_stack) > 1 and pilot.app.focused)
    pilot.app.focused.clear()
    await paste(pilot, text)
    await pilot.press("enter")


def result(text):
    return {"say": f"<result>{text}</result>"}
