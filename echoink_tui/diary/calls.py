"""What can be asked of the `echo_note` tool, its JSON Schema, and what it replies."""
# ruff: noqa: RUF009 (`_about` makes a dataclass field)

from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from echoink_tui.diary.entry import Entry
from echoink_tui.diary.errors import DiaryError
from echoink_tui.diary.moods import MOODS
from echoink_tui.diary.reminders import Reminder, Repeat, Weekday
from echoink_tui.diary.statistics import Statistics
from echoink_tui.diary.templates import Template
from echoink_tui.i18n import _

if TYPE_CHECKING:
    from pydantic import TypeAdapter

TOOL = "echo_note"
PAGE = 20
_EXCERPT_CHARACTERS = 400
_DESCRIPTION = (
    "The user's private diary. status: its state and the writing guidance. templates: prompts by"
    " mood. write: a new entry. read: one entry, whole. list, search: entries, newest first."
    " update: change an entry; the old text is kept as a revision. delete: move it to the trash."
    " statistics: counts and streak. reminders, set_reminder, delete_reminder. Only the user can"
    " unlock the diary, in the EchoInk app."
)

Action = Literal[
    "status",
    "templates",
    "write",
    "read",
    "list",
    "search",
    "update",
    "delete",
    "statistics",
    "reminders",
    "set_reminder",
    "delete_reminder",
]
ENTRY_WRITES: tuple[Action, ...] = ("write", "update", "delete")


def _about(description: str) -> Any:
    return field(default=None, metadata={"description": description})


@dataclass(frozen=True)
class Call:
    """None stands for an argument that was not given."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}

    action: Action
    id: str | None = _about("The entry to read, update or delete; the reminder to change.")
    text: str | None = _about("The entry in Markdown. With update it replaces the text.")
    append: str | None = _about("update: a paragraph to add at the end.")
    title: str | None = _about("A few words.")
    mood: str | None = _about(f"{', '.join(MOODS)}, or the user's own word. Also a filter.")
    tags: tuple[str, ...] | None = _about("As a filter, entries with all of them.")
    template: str | None = _about("A template's name. Also a filter.")
    pinned: bool | None = _about("Pinned entries are listed first. Also a filter.")
    trashed: bool | None = _about("list: show the trash. update: false restores the entry.")
    day: date | None = _about("write: the day that it belongs to; today by default.")
    revision: int | None = _about("update: go back to this revision; the oldest is 1.")
    query: str | None = _about("Words that must all occur in the title, tags or text.")
    since: date | None = _about("The first day to include.")
    until: date | None = _about("The last day to include.")
    limit: int | None = _about(f"Entries to list; {PAGE} by default.")
    offset: int | None = _about("Entries to skip.")
    language: Literal["en", "zh"] | None = _about("Of the built-in templates.")
    repeat: Repeat | None = _about("How a reminder repeats.")
    at: str | None = _about("Local time as HH:MM; for once, also YYYY-MM-DD HH:MM.")
    days: tuple[Weekday, ...] | None = _about("For a weekly reminder.")
    minutes: int | None = _about("For an interval reminder.")
    prompt: str | None = _about("What a reminder asks the user to write about.")
    wake_agent: bool | None = _about("The reminder also starts a talk with the agent.")
    enabled: bool | None = _about("False pauses a reminder.")


@dataclass(frozen=True)
class Status:
    state: str
    encrypted: bool
    today: str
    guidance: str


@dataclass(frozen=True)
class Reply:
    """Each action fills in its own part."""

    status: Status | None = None
    entries: tuple[Entry, ...] | None = None
    total: int | None = None
    """Of a listing, of which `entries` is one page."""
    damaged: tuple[str, ...] = ()
    templates: tuple[Template, ...] | None = None
    statistics: Statistics | None = None
    reminders: tuple[Reminder, ...] | None = None

    @property
    def entry(self) -> Entry:
        assert self.entries
        return self.entries[0]

    def as_json(self, now: datetime, *, excerpts: bool = False) -> dict[str, Any]:
        """With `excerpts`, a listing gives only the start of each text."""
        reply: dict[str, Any] = asdict(self.status) if self.status else {}
        is_listing = self.total is not None
        if self.entries is not None:
            reply["entries"] = [entry.as_json(revisions=not is_listing) for entry in self.entries]
            for item in reply["entries"] if is_listing and excerpts else ():
                if len(item["text"]) > _EXCERPT_CHARACTERS:
                    item["excerpt"] = item.pop("text")[:_EXCERPT_CHARACTERS]
        if is_listing:
            reply |= {"total": self.total, "damaged": self.damaged}
        if self.templates is not None:
            reply["templates"] = [*map(asdict, self.templates)]
        if self.statistics:
            reply["statistics"] = asdict(self.statistics)
        if self.reminders is not None:
            reply["reminders"] = [_reminder_json(reminder, now) for reminder in self.reminders]
        return reply


def parse_call(arguments: object) -> Call:
    from pydantic import ValidationError

    try:
        return _adapter().validate_python(arguments)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or TOOL
        # Not chained: pydantic's own message quotes the input, which may be diary text.
        raise DiaryError(
            _("{argument} is wrong: {problem}.").format(argument=where, problem=first["msg"]),
            _("Follow the tool's schema, which `echoink diary tool` prints."),
        ) from None


@cache
def tool_definition() -> dict[str, Any]:
    """As MCP lists it. The schema is flat and without unions, which some models refuse."""
    properties = {}
    for name, schema in _adapter().json_schema()["properties"].items():
        merged = schema | schema.get("anyOf", [{}])[0]
        properties[name] = {
            k: v for k, v in merged.items() if k not in ("anyOf", "default", "title")
        }
    schema = {
        "type": "object",
        "properties": properties,
        "required": ["action"],
        "additionalProperties": False,
    }
    return {"name": TOOL, "description": _DESCRIPTION, "inputSchema": schema}


@cache
def _adapter() -> "TypeAdapter[Call]":
    from pydantic import TypeAdapter

    return TypeAdapter(Call)


def _reminder_json(reminder: Reminder, now: datetime) -> dict[str, Any]:
    coming = reminder.slots(now)[1] if reminder.enabled else None
    return asdict(reminder) | {"next": coming and coming.isoformat(timespec="minutes")}
