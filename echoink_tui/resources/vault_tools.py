"""The vault as tools for an agent. They only read, and an excluded note does not exist for them."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.tools import Tool, reading_tool
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.settings import Settings
from echoink_tui.vault.layout import WikiSettings
from echoink_tui.vault.links import split_target
from echoink_tui.vault.names import is_canvas, is_note
from echoink_tui.vault.vault import Vault

if TYPE_CHECKING:
    from echoink_tui.vault.findings import Finding

_MOST_HITS = 50
_PASSAGE_CHARACTERS = 700


class VaultTools:
    def __init__(
        self,
        vault: Vault,
        settings: Callable[[], Settings],
        findings: Callable[[], Iterable["Finding"]],
    ) -> None:
        """`findings` are those that features add to the health."""
        self._findings = findings
        self._vault = vault
        self._settings = settings

    def tools(self) -> list[Tool]:
        return [
            reading_tool(
                "search_notes",
                "Ranked search of the user's notes, in any language. Use it instead of grep. "
                'Takes keywords or a question, and also "a phrase", tag:name and path:folder.',
                self.search_notes,
                "query",
                limit="integer",
            ),
            reading_tool(
                "read_note",
                "Read a note by its path or wikilink name. `Note#Heading` reads one section.",
                self.read_note,
                "path",
            ),
            reading_tool(
                "backlinks", "List the notes that link to a note.", self.backlinks, "path"
            ),
            reading_tool(
                "health",
                "The vault's health score, with broken links, orphans and undigested sources.",
                self.health,
            ),
            reading_tool(
                "outline",
                "A note's headings and block ids, which are what a link can point to.",
                self.outline,
                "path",
            ),
        ]

    def search_notes(self, query: str, limit: int = 8) -> str:
        self._vault.catch_up()
        hits = self._vault.search(query, min(max(limit, 1), _MOST_HITS), privacy=self._privacy)
        found = (
            f"## {hit.path}, line {hit.line}\n"
            + (hit.passage.strip() if len(hit.passage) <= _PASSAGE_CHARACTERS else hit.snippet)
            for hit in hits
        )
        return "\n\n".join(found) or "No note matches."

    def read_note(self, path: str) -> str:
        found = self._find(path)
        if not (is_note(found) or is_canvas(found) or found.lower().endswith((".txt", ".base"))):
            raise EchoInkError(f"{found} is an attachment, not a note.")
        anchor = "" if found == path else split_target(path.strip("[]"))[1].partition("|")[0]
        if not anchor:
            return self._vault.read_text(found).removeprefix("\ufeff") or "(The note is empty.)"
        if (section := self._vault.read(found).excerpt(anchor)) is None:
            raise EchoInkError(f"{found} has no {anchor}.", "Read the whole note, or its outline.")
        return section

    def backlinks(self, path: str) -> str:
        links, privacy = self._vault.backlinks(self._find(path)), self._privacy
        hidden = {p for p in {link.path for link in links} if self._vault.is_excluded(p, privacy)}
        lines = (f"{link.path}, line {link.line}" for link in links if link.path not in hidden)
        return "\n".join(dict.fromkeys(lines)) or "No note links to it."

    def outline(self, path: str) -> str:
        note = self._vault.read(self._find(path))
        lines = [
            (heading.line, f"{'#' * heading.level} {heading.text}") for heading in note.headings
        ]
        lines += [(block.line, f"^{block.id}") for block in note.blocks]
        return "\n".join(f"line {line}: {text}" for line, text in sorted(lines)) or "No headings."

    def health(self) -> str:
        from echoink_tui.vault.health import check_health

        hidden = self._vault.excluded(self._privacy)
        health = check_health(self._vault, self._settings().get(WikiSettings), self._findings())
        lines = [f"Score {health.score} of 100, {health.grade}; {health.notes} notes."]
        lines += [f"{part.label}: {len(part.findings)}, -{part.points}" for part in health.parts]
        lines += [
            f"{found.kind} {found.path}:{found.line} {found.target}".rstrip()
            for found in health.findings
            if found.path not in hidden and found.target not in hidden
        ]
        return "\n".join(lines)

    @property
    def _privacy(self) -> PrivacySettings:
        return self._settings().get(PrivacySettings)

    def _find(self, asked: str) -> str:
        """One answer for a note that is missing, hidden, outside or excluded, so none is told."""
        self._vault.catch_up()
        name = asked.removeprefix(f"{self._vault.root}/")
        if name.startswith("[["):
            name = name.strip("[]").partition("|")[0]
        for path in (name, self._vault.resolve(name)):
            if path and self._is_served(path):
                return path
        raise EchoInkError(f"There is no note {asked} that you may read.", "Try `search_notes`.")

    def _is_served(self, path: str) -> bool:
        try:
            file = self._vault.locate(path)
            if not file.is_file():
                return False
        except (EchoInkError, OSError):
            return False
        root, names = self._vault.root, [path]
        if file.is_relative_to(root):  # a link may give an excluded note another name and ending
            names.append(file.relative_to(root).as_posix())
        return not any(self._vault.is_excluded(name, self._privacy) for name in names)
