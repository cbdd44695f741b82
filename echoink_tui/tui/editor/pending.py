"""Actions run as tasks, which can overtake keys that a widget has not taken in yet."""

import anyio
from textual.widget import Widget


async def keys_handled(widget: Widget) -> None:
    """Returns once the widget has dealt with every key pressed so far."""
    done = anyio.Event()
    if widget.call_later(done.set):
        with anyio.move_on_after(1):  # it may be removed before its turn
            await done.wait()
