"""What is wrong with a vault's notes and links, found by code alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from echoink_tui.i18n import N_, _
from echoink_tui.vault.index import LinkState
from echoink_tui.vault.layout import INDEX_NAMES
from echoink_tui.vault.links import split_target
from echoink_tui.vault.names import fold, is_canvas
from echoink_tui.vault.vault import Vault

_MESSAGES = {
    "broken_link": N_("Links to {target}, which does not exist."),
    "broken_heading": N_("Links to {target}, but that note has no such heading."),
    "broken_block": N_("Links to {target}, but that note has no such block."),
    "orphan": N_("No other note links here."),
    "numbered_twin": N_("Looks like a numbered copy of {target}."),
    "bad_frontmatter": N_("The properties are not valid YAML: {target}."),
    "bad_encoding": N_("Not valid UTF-8. Save it again as UTF-8."),
    "bad_canvas": N_("Not a valid canvas: {target}."),
    "bad_name": N_("The file's name is not valid UTF-8, so it is not indexed. Rename it."),
    "too_large": N_("Over the limit of 20 MiB for a note, so it is not indexed."),
    "unreadable": N_("Cannot be read: {target}."),
    "outside_link": N_("Leads out of the vault, to {target}. Not read until you approve it."),
    "draft": N_("Still marked as {target}."),
    "stale_page": N_("Cites {target}, which has changed or gone since it was digested."),
    "bad_quote": N_("This quote is not in {target}."),
    "uncited": N_("This paragraph cites no source."),
    "raw_pending": N_("Not digested yet."),
    "raw_changed": N_("Changed since it was digested."),
    "raw_failed": N_("Its last digest failed."),
    "raw_calibration": N_("May have been digested, but nothing proves it. Run /calibrate raw."),
    "missing_structure": N_("Missing. /init confirm creates it."),
    "bad_registry": N_("{target}"),
    "failed_run": N_("The last run, on {target}, failed."),
    "inbox": N_("Waiting in the inbox."),
}
_TWIN = re.compile(r"(.*) \d+(\.md)", re.IGNORECASE)
# Notes that are reached by their folder or their date, not by links.
_UNLINKED_BY_NATURE = re.compile(
    r"(?:raw|journal|outputs|inbox|templates|archive|01-日记)/|(?:.*/)?\d{4}-\d\d-\d\d[^/]{0,4}\.md"
    r"|(?:agents|claude|gemini)\.md|wiki/log\.md",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    path: str
    line: int = 0
    """0 when it concerns the whole file."""
    target: str = ""
    hint: str = ""
    """Already translated. It is the whole message for a kind that is not known here."""

    def message(self) -> str:
        target = _(self.target) if self.kind == "unreadable" else self.target
        text = _(_MESSAGES.get(self.kind, "")).format(target=target)
        return f"{text} {self.hint}".strip()


def link_findings(vault: Vault) -> Iterator[Finding]:
    rows = vault.rows(
        "SELECT path, line, target, state FROM links JOIN files ON id = file "
        "WHERE state != 1 AND state > 1 ORDER BY path, line, links.rowid"
    )

    @cache
    def note_with_alias(name: str) -> str | None:
        aliased = "SELECT min(path) FROM aliases JOIN files ON id = file WHERE aliases.folded = ?"
        return vault.rows(aliased, fold(name))[0][0] or None

    for path, line, target, state in rows:
        name, anchor = split_target(target)
        line = 0 if is_canvas(path) else line
        if state == LinkState.NO_ANCHOR:
            yield Finding(
                "broken_block" if anchor[0] == "^" else "broken_heading", path, line, target
            )
        elif meant := note_with_alias(name):
            hint = _("It is an alias of {path}; link to that note's name.").format(path=meant)
            yield Finding("broken_link", path, line, target, hint)
        else:
            yield Finding("broken_link", path, line, target)


def file_findings(vault: Vault) -> Iterator[Finding]:
    problems = (
        "SELECT problems.kind, path, line, detail FROM problems CROSS JOIN files ON id = file"
    )
    return (Finding(*row) for row in vault.rows(f"{problems} ORDER BY path"))


def orphans(vault: Vault) -> Iterator[Finding]:
    for path, name in vault.rows(
        "SELECT path, name FROM files WHERE kind = 'note' AND NOT EXISTS "
        "(SELECT 1 FROM links WHERE destination = files.id AND file != files.id) ORDER BY path"
    ):
        if name not in INDEX_NAMES and not _UNLINKED_BY_NATURE.match(path):
            yield Finding("orphan", path)


def numbered_twins(vault: Vault) -> Iterator[Finding]:
    """`Title 2.md` beside `Title.md`, as sync conflicts and careless agents leave them."""
    for path, original in vault.rows(
        "SELECT twin.path, original.path FROM files AS twin CROSS JOIN files AS original "
        "ON original.name = rtrim(rtrim(twin.name, '0123456789')) "
        "WHERE twin.name GLOB '* [0-9]*' AND twin.kind = 'note' ORDER BY twin.path"
    ):
        twin = _TWIN.fullmatch(path)
        if twin and fold(twin[1] + twin[2]) == fold(original) and not path.startswith("raw/"):
            yield Finding("numbered_twin", path, 0, original)


def drafts(vault: Vault) -> Iterator[Finding]:
    for path, status in vault.rows(
        "SELECT path, status FROM files WHERE status IN ('draft', 'todo', 'stale', 'outdated', "
        "'草稿', '过时') AND (path GLOB 'wiki/*' OR path GLOB 'projects/*') ORDER BY path"
    ):
        yield Finding("draft", path, 0, status)
