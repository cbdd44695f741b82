"""A candidate as the user sees it: a word-level diff in its place in the note, and its flags."""

from collections.abc import Iterator

from textual.content import Content

from echoink_tui.changes.diff import diff_words
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.editor.document import NoteDocument, selection_in
from echoink_tui.tui.editor.highlight import Span
from echoink_tui.tui.editor.text import Preview
from echoink_tui.writing.task import Candidate


def preview_of(note: NoteDocument, candidate: Candidate) -> Preview:
    task, pieces = candidate.task, list(_pieces(candidate))
    start, end = selection_in(task.note, task.start, task.end)
    document = note.copy()
    document.replace_range(start, end, "".join(text for text, _style in pieces))
    row, column = start
    spans: dict[int, list[Span]] = {row: []}
    for text, style in pieces:
        for number, part in enumerate(text.split("\n")):
            if number:
                row, column = row + 1, 0
                spans[row] = []
            if style:
                spans[row].append((column, column + len(part), style))
            column += len(part)
    return Preview(document, spans)


def flags_of(candidate: Candidate) -> Content:
    if not candidate.flags:
        return Content.styled(_("✓ No number, link or name was found to differ."), "$text-success")
    lines = []
    for appeared, sentence in ((True, _("⚠ New: {items}")), (False, _("⚠ Gone: {items}"))):
        if items := [one_line(flag.text) for flag in candidate.flags if flag.appeared == appeared]:
            lines.append(sentence.format(items=" · ".join(items)))
    return Content.styled("\n".join(lines), "$text-warning")


def _pieces(candidate: Candidate) -> Iterator[tuple[str, str]]:
    old, new, kept_from = candidate.task.original, candidate.text, 0
    if candidate.task.kind == "translate" and old != new:  # shared words would only be in the way
        yield from ((old, "removed"), ("\n" if "\n" in old else " ", ""), (new, "added"))
        return
    for edit in diff_words(old, new):
        yield old[kept_from : edit.old_start], ""
        removed, added = old[edit.old_start : edit.old_end], new[edit.new_start : edit.new_end]
        gap = " " * bool(removed[-1:].strip() and added[:1].strip())  # or 3 to 4 would read as 34
        yield from ((removed, "removed"), (gap, ""), (added, "added"))
        kept_from = edit.old_end
    yield old[kept_from:], ""
