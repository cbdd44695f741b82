"""Finds text on the screen, to click it as a person would."""

from rich.cells import cell_len

from tests.support.app import screen_text, see


def place_of(app, text):
    """The first cell of its last occurrence."""
    rows = [(y, row) for y, row in enumerate(screen_text(app).split("\n")) if text in row]
    assert rows, f"{text!r} is not on the screen:\n{screen_text(app)}"
    y, row = rows[-1]
    return cell_len(row[: row.index(text)]), y


async def click_on(pilot, text, **options):
    await see(pilot.app, text)
    await pilot.click(offset=place_of(pilot.app, text), **options)
