"""Types as a terminal does: bytes in one burst, through Textual's own parser."""

from textual._xterm_parser import XTermParser

from tests.support.app import screen_text, see
from tests.support.turns import until

ENTER, TAB, BACKSPACE, ESCAPE = "\r", "\t", "\x7f", "\x1b[27u"
UP, DOWN, SHIFT_TAB = "\x1b[A", "\x1b[B", "\x1b[Z"
F1, F2, F3, F4 = "\x1bOP", "\x1bOQ", "\x1bOR", "\x1bOS"
F6, F7, F8, F9 = "\x1b[17~", "\x1b[18~", "\x1b[19~", "\x1b[20~"


def ctrl(letter):
    return chr(ord(letter) - ord("a") + 1)


def alt(letter):
    return f"\x1b{letter}"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def type_in(app, *keys):
    with app._context():
        parser = XTermParser()
        for event in [*parser.feed("".join(keys)), *parser.feed("")]:
            app.post_message(event)


async def answer_dialog(app, heading, *keys):
    """Wait for the dialog that shows `heading`, type into it, and wait until it is gone."""
    await see(app, heading)
    await until(lambda: len(app.screen_stack) > 1 and app.focused)
    dialog = app.screen
    type_in(app, *keys)
    await until(lambda: dialog not in app.screen_stack)


async def run_command(app, words):
    """Through the palette."""
    type_in(app, ctrl("p"))
    await answer_dialog(app, "─ Commands ─", words, ENTER)


async def say(app, text):
    """Send a message in the current chat, and wait until its turn has ended."""
    conversation = app.chats.current.conversation
    before = conversation.turns[-1].id if conversation.turns else None
    type_in(app, pasted(text), ENTER)
    await until(lambda: conversation.turns and conversation.turns[-1].id != before)
    await turn_ended(app, conversation)
    return conversation.turns[-1]


async def turn_ended(app, conversation=None):
    conversation = conversation or app.chats.current.conversation
    try:
        await until(lambda: not conversation.is_busy)
    except TimeoutError:
        raise AssertionError(f"The turn goes on:\n{screen_text(app)}") from None


async def see_no(app, text):
    await until(lambda: text not in screen_text(app))


async def told(app, text):
    """Wait for a toast that holds `text`."""
    try:
        await until(lambda: any(text in note.message for note in app._notifications))
    except TimeoutError:
        shown = [note.message for note in app._notifications]
        raise AssertionError(f"{text!r} is not among {shown}") from None
