"""Whether a text that the index does not hold, such as an old version, is kept from agents."""

from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.canvas import canvas_as_markdown
from echoink_tui.vault.names import is_canvas, is_note
from echoink_tui.vault.note import parse_note


def is_private(path: str, text: str | None, privacy: PrivacySettings) -> bool:
    if not text or not (is_note(path) or is_canvas(path)):
        return False
    try:
        note = parse_note(canvas_as_markdown(text) if is_canvas(path) else text)
    except ValueError:
        return True
    return privacy.excludes(note.possible_tags)
