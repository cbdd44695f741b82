"""An entry, and the JSON that its file holds."""

import json
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any

from echoink_tui.diary.keys import FORMAT
from echoink_tui.diary.moods import searchable
from echoink_tui.plaintext import one_line

_PADDING = 256
_OPENING = 600


@dataclass(frozen=True, slots=True)
class Revision:
    """The entry as it was before a change."""

    at: datetime
    title: str
    mood: str
    tags: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Entry:
    id: str
    created: datetime
    """With the writer's offset from UTC, so that its day is the same on every device."""
    updated: datetime
    title: str = ""
    mood: str = ""
    tags: tuple[str, ...] = ()
    text: str = ""
    template: str = ""
    pinned: bool = False
    trashed: bool = False
    revisions: tuple[Revision, ...] = ()
    """Oldest first."""

    @cached_property
    def words(self) -> str:
        """What a search looks through."""
        return searchable("\n".join([self.title, self.mood, *self.tags, self.text]))

    @property
    def day(self) -> date:
        return self.created.date()

    @property
    def heading(self) -> str:
        """The title, or else the first words that are not a template's question."""
        if self.title:
            return self.title
        lines = [line for line in self.text[:_OPENING].split("\n") if line.strip("# ")]
        own = [line for line in lines if not (self.template and line.startswith("#"))]
        return one_line(next(iter(own or lines), "").lstrip("# "))[:80]

    def as_revision(self) -> Revision:
        return Revision(self.updated, self.title, self.mood, self.tags, self.text)

    def as_json(self, *, revisions: bool = True) -> dict[str, Any]:
        return {
            "id": self.id,
            "created": self.created.isoformat(),
            "updated": self.updated.isoformat(),
            **_content(self),
            "template": self.template,
            "pinned": self.pinned,
            "trashed": self.trashed,
        } | (
            {"revisions": [{"at": old.at.isoformat(), **_content(old)} for old in self.revisions]}
            if revisions
            else {}
        )


def dump_entry(entry: Entry, *, padded: bool) -> bytes:
    """Padding keeps the size of a sealed file from giving away a short entry's mood."""
    stored = {"format": FORMAT, **entry.as_json()}
    data = json.dumps(stored, ensure_ascii=False, indent=None if padded else 2).encode() + b"\n"
    return data + b" " * (-len(data) % _PADDING if padded else 0)


def parse_entry(entry_id: str, data: bytes) -> Entry | None:
    """None for anything but an entry in a format that we know."""
    try:
        stored = json.loads(data)
        if stored["format"] != FORMAT:
            return None
        return Entry(
            entry_id,
            _moment(stored["created"]),
            _moment(stored["updated"]),
            *_parse_content(stored),
            str(stored["template"]),
            bool(stored["pinned"]),
            bool(stored["trashed"]),
            tuple(
                Revision(_moment(old["at"]), *_parse_content(old)) for old in stored["revisions"]
            ),
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _content(item: Entry | Revision) -> dict[str, Any]:
    return {"title": item.title, "mood": item.mood, "tags": [*item.tags], "text": item.text}


def _parse_content(stored: dict[str, Any]) -> tuple[str, str, tuple[str, ...], str]:
    tags = tuple(map(str, stored["tags"]))
    return str(stored["title"]), str(stored["mood"]), tags, str(stored["text"])


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.astimezone()
