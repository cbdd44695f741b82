"""Completes `[[links]]`, their headings, and `#tags`."""

import re
from collections.abc import Sequence
from itertools import islice

from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.tui.chat.completion import CompletionList
from echoink_tui.tui.editor.text import NoteText
from echoink_tui.tui.registry import Suggestion
from echoink_tui.vault.names import fold, folder_of, is_note, name_of, without_md
from echoink_tui.vault.vault import Vault
from echoink_tui.writing.session import EditSession

_MOST = 30


class NoteCompletions(CompletionList):
    TRIGGER = re.compile(r"\[\[[^\[\]|]*\Z|(?<!\S)#[\w/-]*\Z")

    def __init__(self, vault: Vault, session: EditSession, area: NoteText) -> None:
        super().__init__(self._find, self._insert, lambda: area.before_cursor)
        self._vault = vault
        self._session = session
        self._area = area
        self._tags: tuple[int, dict[str, int]] | None = None

    async def _find(self, trigger: str, typed: str) -> Sequence[Suggestion]:
        row, column = self._area.cursor_location
        if self._area.note.blocks.at(row) == "code":
            return []
        if trigger == "#":
            # Alone at the start of a line, it is the beginning of a heading.
            return await run_sync(self._tags_like, typed) if typed or column > 1 else []
        name, has_anchor, anchor = typed[1:].partition("#")
        if has_anchor:
            return await run_sync(self._headings_like, name, anchor)
        return await run_sync(self._notes_like, name)

    def _insert(self, suggestion: Suggestion, typed: str) -> None:
        row, column = self._area.cursor_location
        is_closed = typed.startswith("[") and self._area.note[row].startswith("]]", column)
        self._area.put(suggestion.insert, (row, column - len(typed)), (row, column + 2 * is_closed))

    def _notes_like(self, typed: str) -> list[Suggestion]:
        suggestions = []
        for match in self._vault.find(typed, _MOST):
            name = name_of(match.path)
            reaches = self._vault.resolve(name, self._session.path) == match.path
            target = name if reaches else without_md(match.path)
            link = f"[[{target}|{match.alias}]]" if match.alias else f"[[{target}]]"
            detail = without_md(match.path) if match.alias else folder_of(match.path)
            suggestions.append(Suggestion(match.alias or name, link, detail))
        return suggestions

    def _headings_like(self, name: str, typed: str) -> list[Suggestion]:
        path = self._vault.resolve(name, self._session.path)
        try:
            headings = self._vault.read(path).headings if path and is_note(path) else ()
        except EchoInkError:
            return []
        texts = (" ".join(re.sub(r"[#|^\[\]]", " ", heading.text).split()) for heading in headings)
        matching = (text for text in texts if fold(typed) in fold(text))
        return [Suggestion(text, f"[[{name}#{text}]]") for text in islice(matching, _MOST)]

    def _tags_like(self, typed: str) -> list[Suggestion]:
        version = self._vault.version()
        if not self._tags or self._tags[0] != version:
            self._tags = version, self._vault.tags()
        counts, wanted = self._tags[1], fold(typed)
        found = [tag for tag in counts if wanted in fold(tag)] if not typed.isdigit() else []
        found.sort(key=lambda tag: (fold(tag) != wanted, not fold(tag).startswith(wanted)))
        return [Suggestion(f"#{tag}", f"#{tag} ", str(counts[tag])) for tag in found[:_MOST]]
