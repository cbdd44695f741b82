"""A source's passage with its quote highlighted, and the way to it from a citation."""

import re

from anyio.to_thread import run_sync
from textual.content import Content

from echoink_tui.knowledge.claims import ORIGINS
from echoink_tui.knowledge.exhibits import Passage, cited_passage
from echoink_tui.knowledge.extraction import extension
from echoink_tui.plaintext import plain
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.reader.reading import Reading
from echoink_tui.tui.shell.dialog import ShowText
from echoink_tui.vault.names import is_note
from echoink_tui.workspace.notes import Notes

FOUND = "bold $text on $success 30%"
ALIKE = "underline $text on $warning 20%"


def highlighted(passage: Passage, style: str = FOUND) -> Content:
    before, words, after = (
        re.sub(r"\s+", " ", plain(text)) for text in (passage.before, passage.words, passage.after)
    )
    return Content.assemble(
        (before.lstrip(), "$text-muted"), (words, style), (after.rstrip(), "$text-muted")
    )


async def show_passage(app: EchoInkApp, source: str, passage: Passage) -> None:
    """The reader shows text files. Of a PDF, say, there is only the text that we extracted."""
    if is_note(source):
        await app.part(Reading).open(source, passage.line)
    elif extension(source) in ("txt", "markdown"):
        await app.part(Reading).open(source, passage.line + 1)  # the reader puts a fence above it
    else:
        await app.ask(ShowText(source, highlighted(passage)))


async def follow_citation(app: EchoInkApp, page: str, line: int, source: str) -> bool:
    if not source.startswith(ORIGINS):
        return False
    passage = await run_sync(cited_passage, app.workspace.part(Notes).vault, page, line, source)
    if passage:
        await show_passage(app, source, passage)
    return bool(passage)
