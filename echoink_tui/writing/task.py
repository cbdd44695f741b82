"""A writing action on one stretch of a note, and the candidate that comes of it."""

import re
from dataclasses import dataclass
from typing import Literal

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.vault.properties import body_start
from echoink_tui.writing.facts import Flag

Kind = Literal["rewrite", "expand", "continue", "translate", "instruct"]

MAX_CHARACTERS = 4_000
_PARAGRAPH_EDGE = re.compile(r"\s*$|#{1,6} |```|~~~")
_NO_SPACE_AFTER = re.compile(r"[\s(\[“\u2e80-\ua4cf\uff00-\uffef]|\A\Z")
_NO_SPACE_BEFORE = re.compile(r"[\s.,;:!?)\]”\u2e80-\ua4cf\uff00-\uffef]|\A\Z")


@dataclass(frozen=True)
class Task:
    kind: Kind
    note: str
    """The whole text when the action began. A candidate is for this text and no other."""
    start: int
    end: int
    instruction: str = ""
    refinements: tuple[str, ...] = ()
    """What the user has asked of the candidates so far."""

    @property
    def original(self) -> str:
        return self.note[self.start : self.end]

    def fitted(self, text: str) -> str:
        """`text` with the spaces that its place needs."""
        if original := self.original:
            lead = original[: len(original) - len(original.lstrip())]
            return lead + text.strip() + original[len(original.rstrip()) :]
        before, after = self.note[: self.start][-1:], self.note[self.end : self.end + 1]
        starts_paragraph = text.startswith("\n\n") and before not in ("", "\n")
        text = "\n\n" * starts_paragraph + text.strip()
        return _space(before, text[0]) + text + _space(text[-1], after)


@dataclass(frozen=True)
class Candidate:
    task: Task
    text: str
    flags: tuple[Flag, ...] = ()


def task_at(kind: Kind, note: str, start: int, end: int, instruction: str = "") -> Task:
    start, end = stretch_for(kind, note, start, end)
    task = Task(kind, note, start, end, instruction)
    has_material = note[:start].strip() if kind == "continue" else task.original.strip()
    if not has_material and kind != "instruct":
        raise EchoInkError(
            _("There is no text here to work on."), _("Select some, or type an instruction.")
        )
    check_length(task.original)
    return task


def stretch_for(kind: Kind, note: str, start: int, end: int) -> tuple[int, int]:
    """The selection. With none, the paragraph at the cursor, or the place to write at."""
    if kind == "continue":
        return end, end
    return _paragraph(note, start) if start == end else (start, end)


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise EchoInkError(
            _("The text has {count:,} characters; the limit is {limit:,}.").format(
                count=len(text), limit=MAX_CHARACTERS
            ),
            _("Take a smaller part of it."),
        )


def _paragraph(note: str, cursor: int) -> tuple[int, int]:
    def line_at(offset: int) -> tuple[int, int]:
        end = note.find("\n", offset)
        return note.rfind("\n", 0, offset) + 1, len(note) if end < 0 else end

    def is_prose(line: tuple[int, int]) -> bool:
        return line[0] >= body and not _PARAGRAPH_EDGE.match(note[line[0] : line[1]])

    body = body_start(note)
    start, end = line_at(cursor)
    if not is_prose((start, end)):
        return (start, end) if note[start:end].strip() else (cursor, cursor)
    while start > 0 and is_prose(line := line_at(start - 1)):
        start = line[0]
    while end < len(note) and is_prose(line := line_at(end + 1)):
        end = line[1]
    return start, end


def _space(left: str, right: str) -> str:
    return "" if _NO_SPACE_AFTER.match(left) or _NO_SPACE_BEFORE.match(right) else " "
